"""The receiver's replies, by the OTLP/HTTP specification."""

import gzip
import json
import multiprocessing
import sqlite3
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from telemetry.store.writer import Writer
from telemetry.web import decoding, receiver
from tests.sources.otlp.exports import (
    DELTA,
    api_request,
    as_json,
    as_protobuf,
    chat,
    event,
    logs,
    metric,
    metrics,
    point,
    traces,
)

JSON, PROTOBUF = "application/json", "application/x-protobuf"
ONE = logs(api_request())
LIMIT = 64 * 2**20


def answer(reply):
    return reply.status, reply.getheader("Content-Type"), reply.body


def test_a_batch_is_stored_when_acknowledged_and_counts_once_in_any_form(server):
    assert answer(server.post(as_json(ONE))) == (200, JSON, b"{}")
    assert server.stored("select input_tokens, output_tokens from requests") == [(1000, 2000)]
    assert answer(server.post(as_protobuf(ONE), kind=PROTOBUF)) == (200, PROTOBUF, b"")
    again = [
        server.post(gzip.compress(as_json(ONE)), headers={"Content-Encoding": "gzip"}),
        server.post(zstd.compress(as_protobuf(ONE)), kind=PROTOBUF, headers={"Content-Encoding": "zstd"}),
        server.post(iter([as_json(ONE)[:50], as_json(ONE)[50:]])),  # chunked
        server.post(b"\xef\xbb\xbf" + as_json(ONE), kind="Application/JSON; charset=utf-8"),
    ]
    assert [reply.status for reply in again] == [200] * 4
    assert (server.count("requests"), server.count("events"), server.count("rejects")) == (1, 1, 0)


def test_empty_requests_and_unknown_events_succeed(server):
    replies = [server.post(b"{}"), server.post(b""), server.post(b"", "traces", PROTOBUF)]
    replies.append(server.post(as_json(logs(event("new_next_year")))))
    assert [(reply.status, reply.body) for reply in replies] == [(200, b"{}"), (200, b"{}"), (200, b""), (200, b"{}")]
    assert server.stored("select name from events") == [("claude_code.new_next_year",)]


def test_half_a_character_in_a_prompt_loses_nothing(server):
    body = as_json(logs(event("user_prompt", prompt="cut \ud83d"), api_request()))
    assert server.post(body).body == server.post(body.replace(b"\\ud83d", b"\xf0\x9f")).body == b"{}"
    assert (server.count("events"), server.count("requests")) == (2, 1)


def test_bad_records_are_a_partial_success(server):
    mixed = logs(api_request(), api_request("req_B", input_tokens=-1), api_request("req_C", cost_usd="free"))
    cause = "a token count or a cost is negative, too large or no number"
    for _ in range(2):
        reply = server.post(as_json(mixed))
        assert (reply.status, json.loads(reply.body)) == (
            200,
            {"partialSuccess": {"rejectedLogRecords": "2", "errorMessage": cause}},
        )
    assert (server.count("requests"), server.stored("select cause from rejects")) == (1, [(cause,)] * 2)

    partial = ExportLogsServiceResponse.FromString(server.post(as_protobuf(mixed), kind=PROTOBUF).body).partial_success
    assert (partial.rejected_log_records, partial.error_message) == (2, cause)
    points = server.post(as_json(metrics(metric(DELTA, point(1, 1), point("NaN", 2)))), "metrics")
    spans = server.post(as_json(traces(chat(more={"usage.input_tokens": -1}))), "traces")
    assert json.loads(points.body)["partialSuccess"]["rejectedDataPoints"] == "1"
    assert json.loads(spans.body)["partialSuccess"]["rejectedSpans"] == "1"


def test_what_cannot_be_read_gets_a_status_in_its_own_encoding(server):
    gzipped = {"Content-Encoding": "gzip"}
    undecodable = [as_json(ONE)[:-9], b"[]", b"[%s]" % as_json(ONE), b'{"resourceLogs": 1}', b"\xff", as_protobuf(ONE)]
    undecodable.append(b'{"a":' * 100_000)
    replies = [server.post(body) for body in undecodable]
    replies += [server.post(b"plain", headers=gzipped), server.post(gzip.compress(as_json(ONE))[:-9], headers=gzipped)]
    replies += [server.post(b"{}", kind="text/plain"), server.post(b"{}", headers={"Content-Encoding": "br"})]
    replies += [server.post(b"{}", "profiles"), server.call("GET", "/v1/logs")]
    assert [reply.status for reply in replies] == [400] * 9 + [415, 415, 404, 405]
    assert all(list(json.loads(reply.body)) == ["message"] for reply in replies)

    status, kind, body = answer(server.post(as_protobuf(ONE)[:-3], kind=PROTOBUF))
    assert (status, kind, body[0], body[1]) == (400, PROTOBUF, 0x12, len(body) - 2)
    assert server.count("events") == 0


def test_a_body_over_the_limit_is_refused_however_it_comes(server):
    declared = server.post(None, headers={"Content-Length": str(LIMIT + 1)})
    chunked = server.post(iter([b" " * (LIMIT // 16)] * 16 + [b" "]))
    inflating = server.post(gzip.compress(b" " * (LIMIT + 1), 1), headers={"Content-Encoding": "gzip"})
    assert [reply.status for reply in (declared, chunked, inflating)] == [413] * 3
    at_limit = gzip.compress(as_json(ONE).ljust(LIMIT), 1)
    assert server.post(at_limit, headers={"Content-Encoding": "gzip"}).status == 200


def requests(count):
    return as_json(logs(*(api_request(f"req_{number}") for number in range(count))))


def assert_retried(server, status=503, count=200):
    reply = server.post(requests(count))
    assert (reply.status, reply.getheader("Retry-After"), server.count("requests")) == (status, "1", 0)


def test_a_small_body_of_millions_of_records_is_refused(server):
    body = b'{"resourceLogs":[{"scopeLogs":[{"logRecords":[' + b"{}," * 3_000_000 + b"{}]}]}]}"
    reply = server.post(gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})
    assert (reply.status, b"more than 4,000,000 values" in reply.body) == (400, True)


def test_a_busy_store_is_worth_a_retry(server):
    with Writer(server.db) as other, other.transaction():
        assert_retried(server)
    with closing(sqlite3.connect(server.db)) as other_program:
        other_program.execute("begin immediate")
        assert_retried(server)
    assert server.post(as_json(ONE)).status == 200


def test_a_full_store_is_worth_a_retry(server):
    connection = server.committer._writer.connection
    connection.execute("pragma max_page_count = 1")
    assert_retried(server)
    connection.execute("pragma max_page_count = 100000")
    assert (server.post(as_json(ONE)).status, server.count("requests")) == (200, 1)


def test_overload_is_worth_a_retry_and_passes(server, monkeypatch):
    monkeypatch.setattr(receiver, "MAX_HELD_BYTES", 2 * len(as_json(ONE)))
    assert_retried(server, 429)
    assert [server.post(as_json(ONE)).status for _ in range(3)] == [200] * 3


def test_an_unexpected_failure_is_never_a_500(server, monkeypatch):
    monkeypatch.setattr(decoding, "read_json", lambda _body: 1 / 0)
    assert_retried(server)


def test_large_batches_go_to_workers_and_a_dead_worker_is_replaced(server):
    assert server.post(requests(600)[:-1]).status == 400
    (worker,) = multiprocessing.active_children()
    worker.kill()
    assert_retried(server, count=600)
    assert (server.post(requests(600)).body, server.count("requests")) == (b"{}", 600)


def test_concurrent_clients_that_resend_lose_and_repeat_nothing(server):
    bodies = [as_json(logs(api_request(f"req_{number}", number))) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert {reply.status for reply in pool.map(server.post, bodies * 2)} == {200}
    assert server.stored("select count(*), sum(output_tokens) from requests") == [(40, 80_000)]
