import json
import shutil
import signal as signals
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
import watchfiles

from telemetry.ingest import watch
from telemetry.store.writer import Writer
from tests.ingest.records import as_lines, events, signal, snapshot_statuses, stored
from tests.waiting import wait_for


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watch, "BEAT_SECONDS", 0.1)
    monkeypatch.setattr(watch, "PATIENCE_SECONDS", 0.1)


@contextmanager
def watching(fleet, *paths):
    fleet.ingest()
    stop, notes = Event(), []
    with ThreadPoolExecutor() as threads:
        running = threads.submit(watch.watch, fleet.workspace, paths, None, notes.append, stop)
        try:
            wait_for(lambda: notes)
            yield notes
        finally:
            stop.set()
            running.result()


def test_appends_new_folders_and_overwritten_signals_are_caught(fleet):
    fleet.write("log.jsonl", events(1))
    with watching(fleet, fleet.root):
        fleet.append("log.jsonl", events(1))
        wait_for(lambda: stored(fleet) == [1, 1])
        for minute, status in enumerate(("planning", "implementing", "done")):
            fleet.write("runs/run-1/workers/next.tmp", signal(status, minute)).replace(
                fleet.root / "runs/run-1/workers/PAY-1.json"
            )
            wait_for(lambda status=status: status in snapshot_statuses(fleet))
        shutil.rmtree(fleet.root)
        fleet.write("again/log.jsonl", events(2))
        wait_for(lambda: stored(fleet) == [1, 1, 2])


def test_default_locations_that_appear_later_are_noticed(fleet, scratch_home):
    with watching(fleet):
        for number, name in enumerate((".config/castellan/statusline.json", "catalyst/events/a"), 1):
            path = scratch_home / name
            path.parent.mkdir(parents=True)
            for content in (events(number), events(number, number)):
                path.write_bytes(as_lines(content))
                wait_for(lambda number=number, content=content: stored(fleet).count(number) == len(content))


def test_checkouts_are_not_watched(fleet, monkeypatch):
    watched, start = set(), watchfiles.watch
    monkeypatch.setattr(watchfiles, "watch", lambda *paths, **more: watched.update(paths) or start(*paths, **more))
    fleet.write("wt/project/log.jsonl", events(9))
    fleet.write("events/log.jsonl", events(1))
    with watching(fleet, fleet.root):
        wait_for(lambda: watched)
        fleet.write("events.jsonl", events(2))
        wait_for(lambda: stored(fleet) == [1, 2])
    assert watched == {str(fleet.root / "events")}


def test_folders_are_scanned_when_the_system_has_no_watches_left(fleet, monkeypatch):
    start = watchfiles.watch

    def exhausted(*paths, **more):
        if paths:
            raise OSError("OS file watch limit reached")
        return start(**more)

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    with watching(fleet, fleet.root) as notes:
        wait_for(lambda: "scanned each second" in notes[-1])
        for count in (1, 2):
            fleet.append("log.jsonl", events(1))
            wait_for(lambda count=count: stored(fleet) == [1] * count)


def test_a_busy_store_only_delays(fleet):
    with watching(fleet, fleet.root) as notes:
        with Writer(fleet.db) as other, other.transaction():
            fleet.write("log.jsonl", events(1))
            wait_for(lambda: "Still watching" in notes[-1])
        wait_for(lambda: stored(fleet) == [1])


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_signal_ends_the_command_cleanly(fleet):
    fleet.ingest()
    code = "from telemetry.cli import main; main()"
    command = [sys.executable, "-c", code, "ingest", "--watch", "--json", "--db", fleet.db, fleet.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            fleet.write("log.jsonl", events(1))
            wait_for(lambda: stored(fleet) == [1])
        finally:
            process.send_signal(signals.SIGTERM)
        out, err = process.communicate(timeout=10)
    assert (process.returncode, err) == (0, "Watching for changes. Stop with Ctrl-C.\n")
    assert json.loads(out)["schema_version"] == 1
