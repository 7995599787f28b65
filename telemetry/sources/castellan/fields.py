"""Castellan publishes no schema, so its fields are read one by one, and a field of another type is unknown."""

import math
from typing import Any

from telemetry.errors import BadRecordError
from telemetry.sources.values import MAX_COUNT, MAX_USD, decoder, to_nano

AGENT = "castellan"

decode_object = decoder(dict[str, Any])


def section(fields: dict[str, Any], key: str) -> dict[str, Any]:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def number(value: Any) -> float | None:
    """A finite number, which may be written as a string."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        return float(value) if math.isfinite(float(value)) else None
    except ValueError, OverflowError:
        return None


def first_nano(*candidates: Any) -> int | None:
    return to_nano(_first_amount(candidates, MAX_USD))


def first_count(*candidates: Any) -> int | None:
    amount = _first_amount(candidates, MAX_COUNT)
    return None if amount is None else round(amount)


def _first_amount(candidates: tuple[Any, ...], limit: int) -> float | None:
    for amount in map(number, candidates):
        if amount is not None and amount >= 0:
            if amount > limit:
                raise BadRecordError(f"an amount is above the limit of {limit:,}")
            return amount
    return None
