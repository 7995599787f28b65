"""Claude Code's cost and token metrics: a session's total, stored point by point as it was observed."""

import re
from typing import Any

from msgspec import ValidationError, convert

from telemetry.errors import BadRecordError
from telemetry.facts import Event, Fact, Rollup, Seen, SessionMark
from telemetry.sources.otlp.attributes import Attributes, attributes_of, nanos_to_micros, word
from telemetry.sources.otlp.sender import CLAUDE, Sender
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import Count, Dollars, fingerprint, to_nano

PREFIX = "claude_code."
ACCOUNT = "otel-metrics"
_COST, _TOKENS = "claude_code.cost.usage", "claude_code.token.usage"
_TOKEN_FIELDS = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cacheRead": "cache_read_tokens",
    "cacheCreation": "cache_write_tokens",
}
# The names are what generic protobuf tools write.
_IS_CUMULATIVE = {
    "1": False,
    "2": True,
    "AGGREGATION_TEMPORALITY_DELTA": False,
    "AGGREGATION_TEMPORALITY_CUMULATIVE": True,
}
_NO_RECORDED_VALUE = 1
_FIRST_EXACT_VERSION = (2, 1, 214)  # before it, a gateway's repeated usage frames inflate both metrics


def read_point(point: Any, metric: Any, sender: Sender) -> list[Fact]:
    if (point.flags or 0) & _NO_RECORDED_VALUE:
        return []
    own = attributes_of(point)
    context, at_us = sender.context(own, CLAUDE), nanos_to_micros(point.time_unix_nano)
    amount = _amount(metric.name, own, point.as_double or point.as_int or 0)
    if not amount:
        return [Seen(context, at_us)] if context.session else []
    if at_us is None:
        raise BadRecordError("a metric point has no time")
    # A new start makes a new series, whose first value counts whole.
    series = fingerprint(sender.identity, metric.name, own, point.start_time_unix_nano or 0)
    reading, model, running = str(int(point.time_unix_nano)), word(own, "model"), _is_cumulative(metric)
    if not context.session:
        # There is no telling which requests it repeats, so it can be queried but is no spend.
        payload = scrubbed({"model": model, "cumulative": running, **amount}, {"model"})
        event = Event(context, at_us, metric.name, payload, f"{reading}:otel:{series}")
        return [event, SessionMark(context, at_us, "caveat", "metrics_without_session")]
    variant = "fast" if own.get("speed") == "fast" else ""
    rollup = Rollup(context, at_us, ACCOUNT, series, reading, running, model, variant=variant, **amount)
    if _may_be_inflated(sender.version):
        return [rollup, SessionMark(context, at_us, "caveat", "inflated_metrics")]
    return [rollup]


def _amount(name: str, own: Attributes, value: float) -> dict[str, Any]:
    """The field of a rollup that the point fills, if any."""
    try:
        if name == _COST:
            return {"cost_nano": to_nano(convert(value, Dollars))}
        if name == _TOKENS and (field := _TOKEN_FIELDS.get(own.get("type", ""))):
            return {field: convert(value, Count, strict=False)}
    except ValidationError:
        raise BadRecordError("a metric point is negative, too large or no number") from None
    return {}


def _is_cumulative(metric: Any) -> bool:
    cumulative = _IS_CUMULATIVE.get(str(metric.sum.aggregation_temporality))
    if cumulative is None:
        raise BadRecordError("a metric is neither delta nor cumulative")
    return cumulative


def _may_be_inflated(version: str | None) -> bool:
    found = re.match(r"(\d+)\.(\d+)\.(\d+)", version or "")
    return found is not None and tuple(map(int, found.groups())) < _FIRST_EXACT_VERSION
