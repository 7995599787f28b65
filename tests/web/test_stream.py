import json
import socket
import sqlite3
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from telemetry.analytics import news
from telemetry.facts import Context, Event, Request
from tests.sources.otlp.exports import api_request, as_json, logs
from tests.web.small_fleet import event, micros, request


class Listener:
    """Reads server-sent events as a browser does."""

    def __init__(self, connection, query, last_id):
        connection.request("GET", f"/events{query}", headers={"Last-Event-ID": last_id} if last_id else {})
        self.reply = connection.getresponse()
        assert (self.reply.status, self.reply.headers.get_content_type()) == (200, "text/event-stream")
        self._message()

    def take(self, count):
        records = []
        while len(records) < count:
            records += [json.loads(fields["data"])] if "data" in (fields := self._message()) else []
        return records

    def names(self, count):
        return [record["name"] for record in self.take(count)]

    def _message(self):
        fields = dict(line.decode().rstrip("\n").split(": ", 1) for line in iter(self.reply.readline, b"\n"))
        self.last_id = fields["id"]
        return fields


@pytest.fixture
def listen(served):
    with ExitStack() as stack:

        def listen(query="", last_id=None):
            connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", served.port, timeout=10)))
            return Listener(connection, query, last_id)

        yield listen


def events(*names, payload=None):
    return [Event(Context("catalyst"), micros(3), name, payload, name) for name in names]


def test_it_starts_at_the_present_and_shows_what_another_writer_stores(listen, fleet):
    listener = listen()
    fleet.ingest(fleet.append("events.jsonl", [event("03T11:59", "worker-pr-created", "PAY-2", pr=8)]))
    (record,) = listener.take(1)
    expected = {"kind": "event", "ticket": "PAY-2", "occurred_at": "2026-07-03T11:59:00Z", "payload": {"pr": 8}}
    assert {key: record[key] for key in expected} == expected
    fleet.store(request("d", "PAY-2", 3, 1))
    assert [(each["kind"], each["session"], each["output_tokens"]) for each in listener.take(1)] == [
        ("request", "session-d", 50)
    ]


def test_it_resumes_from_any_id_without_a_gap_or_a_repeat(listen, fleet, monkeypatch):
    monkeypatch.setattr(news, "BATCH", 2)
    last_id, seen = listen().last_id, []
    fleet.store(*events("one", "two", "three"), *(request(name, "PAY-2", 3, 1) for name in "xyz"))
    for _ in range(6):
        listener = listen(last_id=last_id)
        seen += [record["session"] or record["name"] for record in listener.take(1)]
        last_id = listener.last_id
    assert sorted(seen) == ["one", "session-x", "session-y", "session-z", "three", "two"]
    fleet.store(*events("four"))
    assert listen(last_id=last_id).names(1) == ["four"]


def test_id_0_replays_the_store_and_an_id_from_another_store_starts_at_the_present(listen, fleet):
    assert [each["ticket"] for each in listen("?kind=event", "0").take(8)].count("PAY-1") == 6
    listener = listen(last_id="900-900-900-900-900")
    fleet.store(*events("new"))
    assert listener.names(1) == ["new"]


def test_filters_attribute_a_record_as_the_reports_do(listen, fleet):
    by_team, by_name, by_kind = listen("?where=team=payments"), listen("?name=deploy.*"), listen("?kind=request")
    on_branch = Request(Context("claude-code", session="branched", branch="fix/pay-9"), micros(3), "e", None)
    fleet.store(*events("a\n\ndata: b", "deploy.done"), request("d", "WEB-1", 3, 1), on_branch)
    assert by_team.take(1)[0]["session"] == "branched"
    assert by_name.names(1) == ["deploy.done"]
    assert by_kind.names(2) == ["request", "request"]


def test_a_client_that_stops_reading_holds_up_nobody(served, listen, fleet):
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stuck.connect(("127.0.0.1", served.port))
        stuck.sendall(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stuck.recv(12) == b"HTTP/1.1 200"
        listener = listen()
        fleet.store(*events(*map(str, range(3_000)), payload=json.dumps({"codes": "x" * 4_000})))
        assert listener.names(3_000) == list(map(str, range(3_000)))
        assert served.post(as_json(logs(api_request()))).status == 200
        assert listener.take(1)[0]["source"] == "otel"
        # Nor does it hold a read transaction, which would keep the write-ahead log from being emptied.
        with closing(sqlite3.connect(fleet.db)) as connection:
            assert connection.execute("pragma wal_checkpoint(truncate)").fetchone() == (0, 0, 0)


def test_an_open_stream_does_not_delay_the_servers_end(served, listen):
    listener = listen()
    served.http.should_exit = True
    started = time.monotonic()
    assert listener.reply.read() == b""
    assert time.monotonic() - started < 5
