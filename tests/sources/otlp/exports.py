"""Builds OTLP export requests, as JSON in the specification's form and as protobuf."""

import json
import re
from base64 import b64encode

from google.protobuf.json_format import Parse
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

START = 1_780_304_400  # 2026-06-01T09:00:00Z
OPUS = "claude-opus-4-6"
CLAUDE = {"service.name": "claude-code", "service.version": "2.1.219"}
DELTA, CUMULATIVE = 1, 2


def nanos(second):
    return str((START + second) * 10**9)


def value(plain):
    match plain:
        case bool():
            return {"boolValue": plain}
        case int():
            return {"intValue": str(plain)}
        case float():
            return {"doubleValue": plain}
        case list():
            return {"arrayValue": {"values": [value(item) for item in plain]}}
        case dict():
            return {"kvlistValue": {"values": pairs(plain)}}
    return {"stringValue": plain}


def pairs(attributes):
    return [{"key": key, "value": value(plain)} for key, plain in attributes.items() if plain is not None]


def event(name, second=0, more=None, **attributes):
    """One of Claude Code's log records. An attribute that is None is left out."""
    own = {"event.name": name, "session.id": "s1", **attributes, **(more or {})}
    return {"timeUnixNano": nanos(second), "body": value(f"claude_code.{name}"), "attributes": pairs(own)}


def api_request(request_id="req_A", second=0, more=None, **attributes):
    """At list price, its tokens cost what it reports."""
    usage = {"model": OPUS, "input_tokens": 1000, "output_tokens": 2000, "cost_usd": 0.055}
    return event("api_request", second, more, request_id=request_id, **usage | attributes)


def codex_event(name="codex.sse_event", second=0, more=None, **attributes):
    own = {
        "event.name": name,
        "event.kind": "response.completed",
        "event.timestamp": f"2026-06-01T09:00:{second:02}.000Z",
        "conversation.id": "t1",
        "model": "gpt-5.4",
    }
    return {
        "timeUnixNano": "0",
        "eventName": "event src/otel.rs:31",
        "attributes": pairs(own | attributes | (more or {})),
    }


def point(amount, second, start=0, more=None, **attributes):
    own = {"session.id": "s1", "model": OPUS, **attributes, **(more or {})}
    times = {"startTimeUnixNano": nanos(start), "timeUnixNano": nanos(second)}
    return {**times, "asDouble": amount, "attributes": pairs(own)}


def metric(temporality, *points, name="claude_code.cost.usage"):
    return {"name": name, "sum": {"aggregationTemporality": temporality, "isMonotonic": True, "dataPoints": points}}


def span(name, attributes, span_id="00000000000000a1"):
    times = {"startTimeUnixNano": nanos(0), "endTimeUnixNano": nanos(2)}
    return {"traceId": "5b8efff7" * 4, "spanId": span_id, "name": name, **times, "attributes": pairs(attributes)}


def chat(span_id="00000000000000a1", more=None):
    own = {"operation.name": "chat", "request.model": OPUS, "usage.input_tokens": 1000, "usage.output_tokens": 2000}
    return span("chat", {f"gen_ai.{key}": plain for key, plain in (own | (more or {})).items()}, span_id)


def logs(*records, resource=CLAUDE):
    return _request("Logs", "logRecords", records, resource)


def metrics(*sums, resource=CLAUDE):
    return _request("Metrics", "metrics", sums, resource)


def traces(*spans, resource=None):
    return _request("Spans", "spans", spans, resource or {"service.name": "helpdesk"})


def _request(signal, field, records, resource):
    return {f"resource{signal}": [{"resource": {"attributes": pairs(resource)}, f"scope{signal}": [{field: records}]}]}


def as_json(request):
    return json.dumps(request).encode()


def as_protobuf(request):
    message = {
        "resourceLogs": ExportLogsServiceRequest,
        "resourceMetrics": ExportMetricsServiceRequest,
        "resourceSpans": ExportTraceServiceRequest,
    }[next(iter(request))]
    # Generic protobuf JSON wants base64 where OTLP writes hex.
    text = re.sub(r'(?<=Id": ")\w+', lambda found: b64encode(bytes.fromhex(found[0])).decode(), json.dumps(request))
    return Parse(text, message()).SerializeToString()


def frames(*bodies):
    return b"".join(len(body).to_bytes(4) + body for body in bodies)
