"""Rounds exact amounts to cents that add up."""

import re
from collections.abc import Sequence
from decimal import Decimal

from telemetry.errors import TelemetryError

_AMOUNT = re.compile(r"\$?((?:\d{1,12}|\d{1,3}(?:,\d{3}){1,3})(?:\.\d\d?0*)?)", re.ASCII)


def apportion(amounts: Sequence[int | None], per_cent: int, target: int | None = None) -> list[int | None]:
    """Cents by largest remainder, the earlier amount winning a tie. An unknown amount stays unknown.

    They add up to `target`, by default the rounded sum of the amounts.
    """
    parts = {index: divmod(amount, per_cent) for index, amount in enumerate(amounts) if amount is not None}
    if target is None:
        target = (2 * sum(filter(None, amounts)) + per_cent) // (2 * per_cent)
    spare = target - sum(floor for floor, _ in parts.values())
    raised = set(sorted(parts, key=lambda index: -parts[index][1])[:spare])
    return [parts[index][0] + (index in raised) if index in parts else None for index in range(len(amounts))]


def to_dollars(cents: int | None) -> Decimal | None:
    return None if cents is None else Decimal(cents).scaleb(-2)


def parse_invoice(total: str | float | Decimal | None) -> int | None:
    """The cents of a bill, written as `1204.5` or `$1,204.50`."""
    if total is None:
        return None
    found = _AMOUNT.fullmatch(str(total).strip())
    if not found:
        raise TelemetryError(
            f"--invoice-total: {str(total)!r} is not an amount. Give dollars and cents, as in 1204.50."
        )
    return int(Decimal(found[1].replace(",", "")) * 100)
