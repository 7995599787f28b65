"""Walks an export request down to its records. A part that cannot be read costs that part alone."""

from collections.abc import Callable
from typing import Any

from msgspec import Raw, ValidationError

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Fact, Rejected
from telemetry.sources.otlp import json_messages, metrics, protobuf_messages
from telemetry.sources.otlp.json_messages import LogRecord, Message, Metric, NumberDataPoint, ResourceGroup, Span
from telemetry.sources.otlp.logs import read_log
from telemetry.sources.otlp.sender import SOURCE, Sender
from telemetry.sources.otlp.spans import read_span
from telemetry.sources.values import fingerprint


def read_json(body: bytes) -> list[Fact]:
    """The facts in a request, with a `Rejected` for each bad record. Raises if the whole cannot be decoded."""
    return _read_request(json_messages.decode(body))


def read_protobuf(body: bytes, expected: str = "logs") -> list[Fact]:
    """As `read_json`. The `expected` signal counts only where the records prove none."""
    return _read_request(protobuf_messages.decode(body, expected))


def _read_request(request: Any) -> list[Fact]:
    return [
        *_each(getattr(request, "resource_logs", None), ResourceGroup, _read_logs),
        *_each(getattr(request, "resource_metrics", None), ResourceGroup, _read_metrics),
        *_each(getattr(request, "resource_spans", None), ResourceGroup, _read_spans),
    ]


def _read_logs(group: Any) -> list[Fact]:
    facts = []
    for scoped in group.scope_logs or ():
        facts += _each(scoped.log_records, LogRecord, read_log, Sender(group.resource, scoped.scope))
    return facts


def _read_spans(group: Any) -> list[Fact]:
    facts = []
    for scoped in group.scope_spans or ():
        facts += _each(scoped.spans, Span, read_span, Sender(group.resource, scoped.scope))
    return facts


def _read_metrics(group: Any) -> list[Fact]:
    facts = []
    for scoped in group.scope_metrics or ():
        facts += _each(scoped.metrics, Metric, _read_metric, Sender(group.resource, scoped.scope))
    return facts


def _read_metric(metric: Any, sender: Sender) -> list[Fact]:
    if metric.sum is None or not (metric.name or "").startswith(metrics.PREFIX):
        return []
    return _each(metric.sum.data_points, NumberDataPoint, metrics.read_point, metric, sender)


def _each(parts: Any, shape: type[Message], read: Callable[..., list[Fact]], *surroundings: Any) -> list[Fact]:
    facts: list[Fact] = []
    for part in parts or ():
        try:
            facts += read(json_messages.opened(part, shape), *surroundings)
        except (BadRecordError, ValidationError) as error:
            facts.append(rejected(part, str(error)))
        except RecursionError:
            facts.append(rejected(part, "an attribute is nested too deeply"))
    return facts


def rejected(part: Any, cause: str) -> Rejected:
    """A reject that is known by the bytes of `part`, so that sending it again adds none."""
    content = bytes(part) if isinstance(part, bytes | Raw) else part.SerializeToString(deterministic=True)
    return Rejected(Context(SOURCE), None, cause, fingerprint(content))
