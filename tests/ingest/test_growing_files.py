import gzip
import itertools
import os
import sqlite3
from contextlib import closing

import pytest

from telemetry.ingest import reader
from tests.ingest.records import (
    aged,
    as_lines,
    event,
    events,
    query,
    rejects,
    reply,
    signal,
    snapshot_statuses,
    stored,
)

SIGNAL = "runs/run-1/workers/PAY-1.json"


def test_a_second_ingest_adds_nothing(fleet):
    fleet.write("log.jsonl", events(1, 1, 2))
    fleet.write("session.jsonl", [reply(1)])
    first, second = fleet.ingest(), fleet.ingest()
    assert (first.files, first.added, second.files, second.added) == (2, 4, 2, 0)
    assert stored(fleet) == [1, 1, 2]


def test_order_does_not_matter_and_history_outlives_files(new_fleet):
    files = {"a": [reply(1, 5), reply(2)], "b": [reply(1, 70)], "c": events(1, 1), "d": events(1, 2)}
    for order in list(itertools.permutations(files))[::7]:
        fleet = new_fleet()
        for name in order:
            path = fleet.write(name, files[name])
            fleet.ingest()
            path.unlink()
        fleet.ingest()
        assert stored(fleet) == [1, 1, 2]
        assert query(fleet, "select count(*), sum(output_tokens) from requests") == [(2, 80)]


def test_a_settled_file_is_not_opened_again(fleet, monkeypatch):
    aged(fleet.write("log.jsonl", events(1)))
    fleet.ingest()
    monkeypatch.setattr(reader, "_Reading", None)
    assert fleet.ingest().files == 1


def test_a_grown_file_is_read_from_its_cursor(fleet):
    fleet.write("log.jsonl", events(1, 2))
    fleet.ingest()
    query(fleet, "delete from events")
    fleet.append("log.jsonl", as_lines(events(3)) + b"{oops}\n")
    fleet.ingest()
    assert stored(fleet) == [3]
    assert rejects(fleet) == [(4, "not valid JSON")]


def test_a_rewrite_within_one_tick_of_the_clock_is_seen(fleet):
    path = fleet.write("log.jsonl", events(1))
    modified_ns = path.stat().st_mtime_ns
    fleet.ingest()
    fleet.write("log.jsonl", events(2))
    os.utime(path, ns=(modified_ns, modified_ns))
    fleet.ingest()
    assert stored(fleet) == [1, 2]


def test_a_last_line_is_stored_once_it_parses(fleet):
    line = as_lines(events(1))
    for content, expected in [(line + line[:30], [1]), (line[30:-1], [1, 1]), (b"\r\n" + line, [1, 1, 1])]:
        aged(fleet.append("log.jsonl", content))
        fleet.ingest()
        assert (stored(fleet), rejects(fleet)) == (expected, [])


def test_a_first_line_that_is_being_written_waits(fleet):
    line = as_lines(events(1))
    path = fleet.write("log.jsonl", line[:20])
    assert fleet.ingest(path).added == 0
    fleet.append("log.jsonl", line[20:])
    assert fleet.ingest(path).added == 1


def test_a_parsers_state_is_carried_to_the_next_ingest(fleet):
    def line(kind, **payload):
        return {"timestamp": "2026-06-01T09:00:00Z", "type": kind, "payload": payload}

    usage = {"input_tokens": 100, "cached_input_tokens": 0, "output_tokens": 7}
    fleet.write("rollout.jsonl", [line("session_meta", id="t-1", cwd="/w"), line("turn_context", model="gpt-5")])
    fleet.ingest()
    info = {"total_token_usage": usage, "last_token_usage": usage}
    fleet.append("rollout.jsonl", [line("event_msg", type="token_count", info=info)])
    fleet.ingest()
    assert query(fleet, "select model, output_tokens from requests") == [("gpt-5", 7)]


def test_each_content_of_an_overwritten_file_is_kept(fleet):
    for content in (signal("planning"), signal("planning"), signal("implementing", 5)):
        fleet.write(SIGNAL, content)
        fleet.ingest()
    assert snapshot_statuses(fleet) == {"planning": 1, "implementing": 1}


def test_a_half_written_signal_is_rejected_only_once_it_is_abandoned(fleet):
    path = aged(fleet.write(SIGNAL, '{\n  "ticket": "PAY-1",\n  "sta'), 3)
    assert fleet.ingest().rejected == 0
    assert query(fleet, "select settled from cursors") == [(0,)]
    aged(path, 6)
    assert (fleet.ingest().rejected, fleet.ingest().rejected) == (1, 0)


@pytest.mark.parametrize(("age", "expected"), [(0, []), (60, ["the file is cut short"])])
def test_a_cut_gzip_keeps_what_it_holds(fleet, age, expected):
    aged(fleet.write("log.gz", gzip.compress(as_lines(events(1, 2)) + b'{"ts')[:-8]), age)
    fleet.ingest()
    assert stored(fleet) == [1, 2]
    assert [cause for _, cause in rejects(fleet)] == expected


def test_a_gzips_last_line_is_final(fleet):
    fleet.write("log.gz", gzip.compress(as_lines([event()]) + b'{"ts'))
    fleet.ingest()
    assert rejects(fleet) == [(2, "not valid JSON")]


def test_a_commit_that_only_reached_a_databases_log_is_seen(fleet):
    path = fleet.root / "catalyst.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.execute("pragma journal_mode = wal")
        live.execute("create table sessions (session_id, ticket_key, claude_session_id, started_at)")
        live.execute("pragma wal_checkpoint(truncate)")
        aged(path)
        fleet.ingest()
        live.execute("insert into sessions values ('sess_1', 'PAY-7', 'abc', '2026-06-01T09:00:00Z')")
        assert fleet.ingest().skipped == 0
    assert ("PAY-7",) in query(fleet, "select ticket from contexts")
