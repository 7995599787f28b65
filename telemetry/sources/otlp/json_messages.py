"""OTLP/JSON, decoded into structs that are read just as the protobuf messages of the same names are.

Records stay raw until they are read, so that a mistyped field costs one record and not the request.
"""

from typing import Any

from msgspec import Raw, Struct

from telemetry.sources.values import decoder

Nanos = int | float | None  # a float where a tool such as jq has rewritten the file


class Message(Struct, rename="camel", gc=False):
    def WhichOneof(self, _group: str) -> str | None:
        """The first field that is set."""
        for name in self.__struct_fields__:
            if getattr(self, name) is not None:
                return name
        return None


class ArrayValue(Message):
    values: list[AnyValue] | None = None


class KeyValueList(Message):
    values: list[KeyValue] | None = None


class AnyValue(Message):
    int_value: int | None = None
    double_value: float | None = None
    bool_value: bool | None = None
    string_value: str | None = None
    bytes_value: str | None = None
    array_value: ArrayValue | None = None
    kvlist_value: KeyValueList | None = None


class KeyValue(Message):
    key: str = ""
    value: AnyValue | None = None


class Resource(Message):
    attributes: list[KeyValue] | None = None


class Scope(Resource):
    name: str | None = None
    version: str | None = None


class LogRecord(Resource):
    time_unix_nano: Nanos = None
    observed_time_unix_nano: Nanos = None
    event_name: str | None = None
    body: AnyValue | None = None


class Span(Resource):
    trace_id: str | None = None
    span_id: str | None = None
    name: str | None = None
    start_time_unix_nano: Nanos = None
    end_time_unix_nano: Nanos = None


class NumberDataPoint(Message):
    as_double: float | None = None
    as_int: int | None = None
    start_time_unix_nano: Nanos = None
    time_unix_nano: Nanos = None
    flags: int | None = None
    attributes: list[KeyValue] | None = None


class Sum(Message):
    aggregation_temporality: int | str | None = None
    data_points: list[Raw] | None = None


class Metric(Message):
    name: str | None = None
    sum: Sum | None = None


class ScopeGroup(Message):
    scope: Scope | None = None
    log_records: list[Raw] | None = None
    metrics: list[Raw] | None = None
    spans: list[Raw] | None = None


class ResourceGroup(Message):
    resource: Resource | None = None
    scope_logs: list[ScopeGroup] | None = None
    scope_metrics: list[ScopeGroup] | None = None
    scope_spans: list[ScopeGroup] | None = None


class ExportRequest(Message):
    resource_logs: list[Raw] | None = None
    resource_metrics: list[Raw] | None = None
    resource_spans: list[Raw] | None = None


_DECODERS: dict[type[Message], Any] = {
    shape: decoder(shape) for shape in (ExportRequest, ResourceGroup, LogRecord, Metric, NumberDataPoint, Span)
}


def decode(body: bytes) -> Any:
    return _DECODERS[ExportRequest](body)


def opened(part: Any, shape: type[Message]) -> Any:
    """A part of a request, ready to be read. Protobuf's parts are so already."""
    return _DECODERS[shape](part) if type(part) is Raw else part
