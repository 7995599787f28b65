"""OpenTelemetry's own Python SDK as the client."""

import threading

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.metrics import Counter, MeterProvider
from opentelemetry.sdk.metrics.export import AggregationTemporality, PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from telemetry.store.writer import Writer
from telemetry.web.guards import Access

RESOURCE = Resource({"service.name": "claude-code", "worker.ticket": "PAY-1"})
USAGE = {"session.id": "s1", "model": "claude-opus-4-6", "request_id": "req_A", "input_tokens": 7, "cost_usd": 0.25}


def log_a_request(server, **options):
    provider = LoggerProvider(RESOURCE)
    provider.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter(f"{server.url}/v1/logs", **options)))
    provider.get_logger("tests").emit(body="claude_code.api_request", attributes=USAGE)
    provider.shutdown()


def test_logs_with_gzip_and_a_token(start):
    server = start(Access("127.0.0.1", "a-token"))
    log_a_request(server, compression=Compression.Gzip, headers={"Authorization": "Bearer a-token"})
    assert server.stored("select input_tokens, reported_nano from requests") == [(7, 250_000_000)]
    assert server.stored("select session, ticket from contexts") == [("s1", "PAY-1")]


def test_the_exporter_retries_until_the_store_is_free(server, caplog):
    exporting = threading.Thread(target=log_a_request, args=(server,))
    with Writer(server.db) as other, other.transaction():
        exporting.start()
        while exporting.is_alive() and "keeps writing" not in caplog.text:
            exporting.join(0.01)
    exporting.join()
    assert "keeps writing" in caplog.text
    assert server.count("requests") == 1


@pytest.mark.parametrize(
    ("temporality", "readings"),
    [("DELTA", [(0, 250_000_000), (0, 500_000_000)]), ("CUMULATIVE", [(1, 250_000_000), (1, 750_000_000)])],
)
def test_metrics(server, temporality, readings):
    preference = {Counter: AggregationTemporality[temporality]}
    exporter = OTLPMetricExporter(f"{server.url}/v1/metrics", preferred_temporality=preference)
    provider = MeterProvider([PeriodicExportingMetricReader(exporter)], RESOURCE)
    cost = provider.get_meter("tests").create_counter("claude_code.cost.usage")
    for dollars in (0.25, 0.5):
        cost.add(dollars, {"session.id": "s1"})
        provider.force_flush()
    assert server.stored("select running, cost_nano from rollups order by at_us") == readings
    provider.shutdown()


def test_spans(server):
    provider = TracerProvider(resource=RESOURCE)
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(f"{server.url}/v1/traces")))
    tracer, usage = provider.get_tracer("tests"), {"gen_ai.usage.input_tokens": 9, "gen_ai.usage.output_tokens": 4}
    with tracer.start_as_current_span("agent", attributes=usage | {"gen_ai.operation.name": "invoke_agent"}):
        tracer.start_span("chat", attributes=usage | {"gen_ai.operation.name": "chat"}).end()
    provider.shutdown()
    assert server.stored("select input_tokens, output_tokens from requests") == [(9, 4)]
