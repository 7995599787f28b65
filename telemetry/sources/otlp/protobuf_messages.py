"""OTLP in protobuf, through the generated messages that the `serve` extra installs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

lazy from google.protobuf.message import DecodeError

from telemetry.errors import BadRecordError, TelemetryError, install_extra


def decode(body: bytes, expected: str) -> Any:
    """The export request in `body`. Protobuf does not name its signal, and one can parse as another."""
    for candidate, is_proof in _PROOFS.items():
        with suppress(BadRecordError):
            if is_proof(request := _parse(body, candidate)):
                return request
    return _parse(body, expected)


@cache
def request_types() -> dict[str, Any]:
    try:
        from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
        from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
        from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    except ImportError:
        raise TelemetryError(
            f"OTLP in protobuf needs the `serve` extra. {install_extra('serve')} Or export as JSON."
        ) from None
    return {
        "logs": ExportLogsServiceRequest,
        "metrics": ExportMetricsServiceRequest,
        "traces": ExportTraceServiceRequest,
    }


def _parse(body: bytes, signal: str) -> Any:
    request_type = request_types()[signal]
    try:
        return request_type.FromString(body)
    except DecodeError:
        raise BadRecordError("not an OTLP export request in protobuf") from None


# Each proof rests on a field whose number has another wire type in the signals after it.
def _has_logs(request: Any) -> bool:
    records = (record for group in request.resource_logs for scope in group.scope_logs for record in scope.log_records)
    return any(record.time_unix_nano or record.observed_time_unix_nano for record in records)


def _has_spans(request: Any) -> bool:
    spans = (span for group in request.resource_spans for scope in group.scope_spans for span in scope.spans)
    return any(span.start_time_unix_nano or span.end_time_unix_nano for span in spans)


def _has_metrics(request: Any) -> bool:
    metrics = (
        metric for group in request.resource_metrics for scope in group.scope_metrics for metric in scope.metrics
    )
    return any(metric.name and metric.WhichOneof("data") for metric in metrics)


_PROOFS: dict[str, Callable[[Any], bool]] = {"logs": _has_logs, "traces": _has_spans, "metrics": _has_metrics}
