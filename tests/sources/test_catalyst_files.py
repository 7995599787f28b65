import json
import sqlite3
from contextlib import closing

import pytest

from telemetry.facts import Context, Request, RunMark, Snapshot
from telemetry.sources.catalyst.signals import SignalFile
from tests.sources.catalyst_records import feed, iso, micros, parse, phase_file, signal, state, url

SESSIONS = "create table sessions (session_id, workflow_id, ticket_key, skill_name, started_at, completed_at"


def cost(dollars, tokens=100):
    return {"costUSD": dollars, "inputTokens": tokens, "outputTokens": 0, "cacheReadTokens": 0}


@pytest.fixture
def database(fleet):
    """A database that its writer holds open, so that every row is still in the write-ahead log."""
    with closing(sqlite3.connect(fleet.root / "catalyst.db", isolation_level=None)) as connection:
        connection.executescript(f"""
            pragma journal_mode = wal;
            {SESSIONS}, claude_session_id);
            create table session_metrics (session_id, cost_usd, input_tokens, output_tokens, updated_at);
            create table session_prs (session_id, pr_number, pr_url, opened_at, merged_at);
            insert into sessions values ('sess_1', 'wave', 'PAY-1', 'phase-plan', '{iso(0)}', '{iso(90)}', 's1');
            insert into session_metrics values ('sess_1', 0, 0, 0, '{iso(0)}');
        """)
        yield connection


@pytest.mark.parametrize(
    ("path", "orchestrator"),
    [("execution-core/workers", "PAY-1"), ("archives", "PAY-1"), ("runs/wave/workers", "wave")],
)
def test_a_rebuilt_file_is_known_by_its_path(path, orchestrator):
    rebuilt = {"status": "done", "completedAt": iso(9)}
    [mark] = parse(SignalFile, rebuilt, RunMark, f"/c/{path}/PAY-1/phase-monitor-deploy.json")
    assert mark.context == Context("catalyst", orchestrator=orchestrator, ticket="PAY-1", phase="monitor-deploy")


def test_mistyped_fields_are_unknown():
    typed = {"startedAt": "", "phaseTimestamps": {"planning": "$(date)", "shipping": iso(5)}, "pid": "?", "pr": "none"}
    found = parse(SignalFile, signal("Shipping", 0, 9) | typed | {"phase": "review"}, path="/c/wave/workers/PAY-1.json")
    assert [(mark.detail, mark.at_us) for mark in found[1:]] == [("shipping", micros(5))]


def test_a_broken_cost_loses_nothing_else(fleet):
    fleet.write("PAY-1.json", signal("done", 0, 60, cost=cost("n/a")))
    assert fleet.ingest().rejected == 1
    assert fleet.column("phases", "phase", "total_seconds") == {"dispatched": 60}


def test_a_snapshot_keeps_no_free_text():
    [snapshot] = parse(SignalFile, signal("failed", 0, 9, error="hunter2", failureReason="saw hunter2"), Snapshot)
    assert "hunter2" not in snapshot.content
    assert json.loads(snapshot.content)["status"] == "failed"


def test_a_file_is_read_once_its_first_write_is_whole(fleet):
    whole = json.dumps(signal("done", 0, 60))
    for content in ("", whole[:40], whole):
        fleet.write("runs/wave/workers/PAY-1.json", content)
        fleet.ingest()
    assert fleet.column("phases", "phase", "total_seconds") == {"dispatched": 60}
    assert fleet.summary()["rejects_count"] == 0


def test_a_yield_record_is_no_attempt(fleet):
    fleet.write("workers/PAY-1/phase-plan.json", phase_file("plan", "done", 0, 60, 60))
    fleet.write("workers/PAY-1/phase-plan-yield-1.json", phase_file("plan", "skipped", 70, 75, 75))
    fleet.ingest()
    assert fleet.column("phases", "phase", "count") == {"plan": 1}


def test_one_cost_in_every_file_counts_once(fleet, database):
    database.execute("update session_metrics set cost_usd = 2.5")
    worker = {"status": "done", "updatedAt": iso(90), "usage": cost(2.25)}
    active = state({"PAY-1": worker, "WEB-2": worker}, usage=cost(4.5), startedAt=iso(0))
    fleet.write("state.json", active)
    fleet.write("history/wave--1.json", active["orchestrators"]["wave"] | {"status": "completed"})
    for name in ("runs/wave/workers/PAY-1.json", "archives/wave/workers/PAY-1/signal-final.json"):
        fleet.write(name, signal("done", 0, 90, cost=cost(2)))
    fleet.ingest()
    assert fleet.column("spend", "team", "cost_usd") == {"PAY": 2, "WEB": 2.25}


def test_phases_add_up_and_tokens_at_no_cost_are_unpriced(fleet):
    files = [
        phase_file("plan", "running", 0, 5, cost=cost(0.25)),
        phase_file("plan", "done", 0, 9, 9, cost=cost(1)),
        phase_file("plan", "done", 20, 29, 29, cost=cost(0.5)),
        phase_file("verify", "done", 30, 39, 39, cost=cost(0, 700)),
    ]
    total = feed(fleet, files).report("spend").total
    assert (total["cost_usd"], total["input_tokens"], total["unpriced_tokens"]) == (1.5, 900, 700)


def test_rows_that_change_in_a_live_database(fleet, database):
    fleet.ingest()
    assert fleet.report("spend").rows == []
    database.execute("update session_metrics set cost_usd = 1.5")
    database.execute("insert into session_prs values ('sess_1', 7, ?, ?, ?)", (url(), iso(30), iso(80)))
    fleet.ingest()
    assert fleet.column("spend", "phase", "cost_usd") == {"plan": 1.5}
    assert fleet.column("merge-latency", "ticket", "p50_seconds") == {"PAY-1": 50}
    assert fleet.ingest().added == 0


def test_the_database_links_a_session_whose_requests_then_replace_its_copy(fleet, database):
    database.execute("update session_metrics set cost_usd = 9")
    fleet.ingest()
    fleet.store(Request(Context("claude-transcript", session="s1"), micros(5), "msg_1", None, 10, reported_nano=10**9))
    assert fleet.column("spend", "ticket", "cost_usd") == {"PAY-1": 1}


def test_an_old_database_is_read_and_a_strangers_is_passed_over(fleet):
    scripts = {"old.db": f"{SESSIONS}); insert into sessions values ('sess_1', null, 'PAY-1', null, '{iso(0)}', null)"}
    for name, script in (scripts | {"other.db": "create table sessions (cookie)"}).items():
        with closing(sqlite3.connect(fleet.root / name)) as connection:
            connection.executescript(script)
    result = fleet.ingest()
    assert (result.files, result.added, result.rejected) == (1, 1, 0)
