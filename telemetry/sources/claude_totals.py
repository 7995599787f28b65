"""A Claude Code session's running total, as results, transcripts and the status line report it."""

import re

import msgspec
from msgspec import Struct

from telemetry.facts import Rollup
from telemetry.sources.values import Count, Dollars, to_nano

_ROUNDING_NANO = 1000


class ModelUsage(Struct, rename="camel"):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cost_usd: Dollars | None = msgspec.field(default=None, name="costUSD")


def split_by_model(whole: Rollup, by_model: dict[str, ModelUsage | None] | None) -> list[Rollup]:
    """The parts of a reading: one for each model, and one for the cost that no model accounts for.

    A reading of nothing has no parts. A crash can zero the total, which must not pass for a restart.
    """
    parts: dict[str, Rollup] = {}
    for name, usage in (by_model or {}).items():
        if usage is not None:
            model = as_in_replies(name)
            _add(parts.setdefault(model, msgspec.structs.replace(whole, model=model or None, cost_nano=None)), usage)
    found = list(parts.values())
    rest = (whole.cost_nano or 0) - sum(part.cost_nano or 0 for part in found)
    if rest > (_ROUNDING_NANO if found else 0):
        found.append(msgspec.structs.replace(whole, cost_nano=rest))
    return found if any(part.cost_nano or total_tokens(part) for part in found) else []


def as_in_replies(model: str) -> str:
    """Replies name a model without its context size."""
    return model.removesuffix("[1m]")


def token_counts(part: Rollup) -> tuple[int | None, ...]:
    return part.input_tokens, part.output_tokens, part.cache_read_tokens, part.cache_write_tokens


def total_tokens(part: Rollup) -> int:
    return sum(filter(None, token_counts(part)))


def survives_clear(version: str | None) -> bool:
    """Whether this version of Claude Code lets its total run on into the session that `/clear` starts."""
    return () < tuple(map(int, re.findall(r"\d{1,9}", version or ""))) < (2, 1, 211)


def _add(part: Rollup, usage: ModelUsage) -> None:
    part.cost_nano = _sum(part.cost_nano, to_nano(usage.cost_usd))
    part.input_tokens = _sum(part.input_tokens, usage.input_tokens)
    part.output_tokens = _sum(part.output_tokens, usage.output_tokens)
    part.cache_read_tokens = _sum(part.cache_read_tokens, usage.cache_read_input_tokens)
    part.cache_write_tokens = _sum(part.cache_write_tokens, usage.cache_creation_input_tokens)


def _sum(known: int | None, more: int | None) -> int | None:
    return known if more is None else (known or 0) + more
