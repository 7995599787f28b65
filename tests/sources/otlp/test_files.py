"""The forms in which export requests are saved."""

import gzip
import json
import sys
from compression import zstd

import pytest

from telemetry.errors import TelemetryError
from telemetry.sources.otlp import protobuf_messages
from tests.ingest.records import rejects
from tests.sources.otlp.exports import (
    DELTA,
    api_request,
    as_json,
    as_protobuf,
    chat,
    frames,
    logs,
    metric,
    metrics,
    point,
    traces,
)

# $0.055 reported, $0.25 as another session's total, and $0.055 at list price.
REQUESTS = [
    logs(api_request()),
    metrics(metric(DELTA, point(0.25, 1, more={"session.id": "s2"}))),
    traces(chat(more={"conversation.id": "s3"})),
]
JSON, PROTOBUF = [*map(as_json, REQUESTS)], [*map(as_protobuf, REQUESTS)]
LINES = b"\n".join(JSON) + b"\n"
FORMS = {
    "lines": [LINES],
    "lines after an empty one": [b"\n" + LINES],
    "indented bodies": [json.dumps(request, indent=2).encode() for request in REQUESTS],
    "bare protobuf": PROTOBUF,
    "gzipped protobuf": [*map(gzip.compress, PROTOBUF)],
    "protobuf frames": [frames(*PROTOBUF)],
    "zstd frames of protobuf": [frames(*map(zstd.compress, PROTOBUF))],
    "zstd frames of JSON": [frames(*map(zstd.compress, JSON))],
    "a zstd stream of lines": [zstd.compress(LINES)],
    "a zstd stream of frames": [b"".join(zstd.compress(frames(body)) for body in PROTOBUF)],
}


def cost(fleet):
    return fleet.report("spend").total["cost_usd"]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_same_records(fleet, form):
    for number, content in enumerate(FORMS[form]):
        fleet.write(f"data-{number}.json", content)
    assert (fleet.ingest().rejected, cost(fleet)) == (0, pytest.approx(0.36))
    fleet.write("again.json", LINES)
    assert fleet.ingest().added == 0


@pytest.mark.parametrize("resource", [{}, {"k": "v" * 300}])
def test_bare_protobuf_is_recognised_whatever_its_resource(fleet, resource):
    assert fleet.ingest(fleet.write("body", as_protobuf(logs(api_request(), resource=resource)))).added == 2


def test_other_protobuf_is_not_claimed(fleet):
    with pytest.raises(TelemetryError):
        fleet.ingest(fleet.write("graph.pb", b"\n\x0a\n\x01x\x12\x05Const"))


@pytest.mark.parametrize("content", [LINES, frames(*PROTOBUF)])
def test_a_request_that_is_still_being_written_waits(fleet, content):
    fleet.write("data.json", content[:-40])
    assert (fleet.ingest().rejected, cost(fleet)) == (0, pytest.approx(0.305))
    fleet.append("data.json", content[-40:])
    assert (fleet.ingest().rejected, cost(fleet)) == (0, pytest.approx(0.36))


def test_a_bad_record_is_one_reject_with_its_line(fleet):
    fleet.write("data.json", [REQUESTS[1], logs(api_request("req_B", input_tokens=-1), api_request())])
    fleet.ingest()
    assert rejects(fleet) == [(2, "a token count or a cost is negative, too large or no number")]
    assert cost(fleet) == pytest.approx(0.305)


def test_a_damaged_frame_costs_only_itself_and_a_damaged_length_is_reported(fleet):
    damaged = [PROTOBUF[1][:-5], zstd.compress(JSON[1])[:-5]]
    fleet.write("data.json", frames(PROTOBUF[0], *damaged, PROTOBUF[2]) + b"\xff\xff\xff\xff more")
    fleet.ingest()
    assert rejects(fleet) == [
        (2, "not an OTLP export request in protobuf"),
        (3, "an export request is damaged or over 64 MiB"),
        (5, "a frame is damaged or over 64 MiB, so the frames after it cannot be found"),
    ]
    assert cost(fleet) == pytest.approx(0.11)


def test_protobuf_without_the_extra_says_so_and_is_read_once_it_is_installed(fleet, monkeypatch):
    path = fleet.write("data.json", frames(*PROTOBUF))
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "opentelemetry.proto.collector.logs.v1.logs_service_pb2", None)
        protobuf_messages.request_types.cache_clear()
        assert "`serve` extra" in fleet.ingest(path).remarks[0].message
    assert (fleet.ingest().rejected, cost(fleet)) == (0, pytest.approx(0.36))
