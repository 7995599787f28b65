import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from telemetry.config import locate
from telemetry.pull import orca_streams
from telemetry.pull.orca import watch_sessions
from tests.pull.servers import at
from tests.waiting import wait_for


@pytest.fixture(autouse=True)
def quick_reconnection(monkeypatch):
    monkeypatch.setattr(orca_streams, "_FIRST_PAUSE_SECONDS", 0.01)


@contextmanager
def watching(store, source="orca", interval=60, max_streams=8):
    stop, notes = threading.Event(), []
    arguments = (locate(str(store.db), str(store.config)), source, stop, interval, max_streams, notes.append)
    thread = threading.Thread(target=watch_sessions, args=arguments)
    thread.start()
    try:
        yield notes
    finally:
        stop.set()
        thread.join()


def followed(server):
    return sorted(session_id for session_id, listeners in list(server.listeners.items()) if listeners)


def test_a_stream_brings_errors_reschedules_and_the_deletion_between_polls(orca, store):
    orca.session("ses_a", status="running")
    with watching(store):
        wait_for(lambda: followed(orca))
        orca.error("ses_a", "08:01", "retrying")
        orca.push("ses_a", "event: agent.message\ndata: {torn\n")
        orca.event("ses_a", "session.status_rescheduled", "08:02")
        orca.event("ses_a", "session.deleted", "08:03")
        wait_for(lambda: store.column("select count(*) from events") == [3])
    kinds = store.column("select kind from session_marks where at_us > (select min(at_us) from session_marks)")
    assert kinds == ["retry", "reschedule", "deleted"]


def test_a_cut_stream_resumes_from_its_cursor_and_the_repeated_frame_counts_once(orca, store):
    orca.session("ses_a", status="running")
    with watching(store):
        wait_for(lambda: followed(orca))
        first = orca.span("ses_a", "08:01", input_tokens=1)
        orca.push("ses_a", None)
        wait_for(lambda: len(orca.calls_to("/stream")) == 2 and followed(orca))
        orca.push("ses_a", f"data: {json.dumps(first)}\n", cursor=1)
        orca.span("ses_a", "08:02", input_tokens=10)
        wait_for(lambda: store.column("select count(*) from events") == [2])
    assert [call.headers["Last-Event-ID"] for call in orca.calls_to("/stream")] == [None, "cursor-1"]
    assert store.column("select sum(input_tokens) from requests") == [11]


def test_the_next_poll_fills_the_gap_that_a_stream_without_replay_leaves(managed, store):
    managed.session("ses_a", status="running")
    with watching(store, "managed-agents"):
        wait_for(lambda: followed(managed))
        managed.push("ses_a", 'event: error\ndata: {"type": "error"}\n')
        managed.span("ses_a", "08:01", input_tokens=1)
        wait_for(lambda: len(managed.calls_to("/stream")) == 2 and len(managed.listeners["ses_a"]) == 1)
        managed.span("ses_a", "11:00", input_tokens=10)
        wait_for(lambda: store.column("select max(input_tokens) from requests") == [10])
    store.json("pull", "managed-agents")
    assert store.rows("select count(*), sum(input_tokens) from requests") == [(2, 11)]


def test_only_so_many_sessions_are_followed_and_one_that_stops_gives_up_its_place(orca, store):
    for name in "abc":
        orca.session(f"ses_{name}", status="running")
    with watching(store, interval=0.05, max_streams=2):
        wait_for(lambda: len(orca.calls_to("ses_a/events$")) >= 3 and len(followed(orca)) >= 2)
        assert followed(orca) == ["ses_b", "ses_c"]
        orca.session("ses_c", status="idle", updated_at=at("09:00"))
        wait_for(lambda: followed(orca) == ["ses_a", "ses_b"])
    wait_for(lambda: not followed(orca))


def test_watching_outlasts_an_outage(orca, store):
    orca.session("ses_a")
    orca.fail("", 503, times=5)
    with watching(store, interval=0.05) as notes:
        wait_for(lambda: len(notes) == 2)
    assert "Still watching" in notes[0]
    assert store.column("select session from contexts") == ["ses_a"]


def test_watching_stops_at_a_refused_key(orca, store, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    orca.key = "another"
    assert "refused ORCA_API_KEY" in store.error("pull", "orca", "--watch")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_background_watch_cleanly(orca, store, ending):
    orca.session("ses_a", status="running")
    code = "import signal, telemetry.cli; signal.signal(signal.SIGINT, signal.SIG_IGN); telemetry.cli.main()"
    command = [sys.executable, "-c", code, "pull", "orca", "--watch", "--db", store.db, "--config", store.config]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: followed(orca))
            process.send_signal(ending)
            assert process.wait(timeout=10) == 0
        finally:
            process.kill()
