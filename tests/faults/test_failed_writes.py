"""Fails each write and commit of a command in turn, then runs it again and compares the store with a clean run's."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from telemetry import cli
from telemetry.ingest import intake
from telemetry.store import audit, connect
from telemetry.store.tables import CHUNKED
from tests.conftest import Fleet
from tests.sources.agent_records import message, transcript_line
from tests.sources.catalyst_records import change, flat, iso
from tests.upkeep.stores import execute, next_release, request

COMMANDS = {
    "first ingest": "ingest in",
    "ingest": "ingest in --label team=pay",
    "close": "close 2026-W23 --force --now 2026-07-01",
    "prune": f"db prune --before {iso(50)}",
    "merge": "db merge other/store.db",
}


def disk_full():
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorname = "SQLITE_FULL"
    return error


class Fuse:
    """Raises `problem` in place of one write or commit, on any connection."""

    def __init__(self, monkeypatch, problem):
        self.left = 0

        def burn():
            self.left -= 1
            if self.left == 0:
                raise problem()

        def guarded(run):
            def method(connection, sql="commit", *values):
                if sql != "begin" and not sql.lstrip().lower().startswith(("select", "pragma", "create")):
                    burn()
                return run(connection) if run is sqlite3.Connection.commit else run(connection, sql, *values)

            return method

        methods = {name: guarded(getattr(sqlite3.Connection, name)) for name in ("execute", "executemany", "commit")}
        factory = type("Fused", (sqlite3.Connection,), methods)
        monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=factory))


@pytest.fixture
def prepared(fleet, monkeypatch):
    """A store that has read the start of two files, and another store."""
    monkeypatch.chdir(fleet.folder)
    monkeypatch.setattr(intake, "COMMIT_SECONDS", 0)
    Fleet(fleet.folder / "other").store(request("msg_0", output_tokens=900), request("msg_9"))
    for step in range(2):
        if step:
            fleet.ingest()
        fleet.append("session.jsonl", [transcript_line(message=message(f"msg_{step}"))])
        fleet.append("log.jsonl", [flat(10, "heartbeat"), change(step, "a", "b"), flat(60, "heartbeat")])
    shutil.copy(fleet.db, "start.db")
    return fleet


def restart(fleet, empty=False):
    for path in fleet.folder.glob("store.db*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if not empty:
        shutil.copy("start.db", fleet.db)


def run(line):
    return cli.run([*line.split(), "--json", "--db", "store.db"])


def sound_contents(db):
    with connect.reading(db) as connection:
        assert [fault for check in audit.CHECKS.values() for fault in check(connection)] == []
        return {table: connection.execute(f"select * from {table}").fetchall() for table in CHUNKED}


@pytest.mark.parametrize(("problem", "cause"), [(disk_full, "disk is full"), (KeyboardInterrupt, "Interrupted")])
@pytest.mark.parametrize("name", COMMANDS)
def test_whichever_write_fails_the_next_run_makes_it_good(prepared, monkeypatch, capsys, name, problem, cause):
    fuse, line = Fuse(monkeypatch, problem), COMMANDS[name]
    restart(prepared, name == "first ingest")
    assert run(line) == 0
    clean = sound_contents(prepared.db)
    for nth in count(1, 1 if problem is disk_full else 3):
        restart(prepared, name == "first ingest")
        capsys.readouterr()
        fuse.left = nth
        outcome = run(line)
        if fuse.left > 0:
            break
        assert outcome == 2, nth
        assert cause in capsys.readouterr().err, nth
        sound_contents(prepared.db)
        assert run(line) == 0, nth
        assert sound_contents(prepared.db) == clean, nth
    assert nth > 3


def test_a_store_that_cannot_grow_says_so_and_loses_nothing(prepared, monkeypatch, capsys):
    prepared.append("log.jsonl", [flat(at, "heartbeat") for at in range(100, 3100)])
    open_to_write = connect.open_to_write

    def capped(db):
        connection = open_to_write(db)
        connection.execute("pragma max_page_count = 1")  # SQLite raises it to the pages that the file has
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(connect, "open_to_write", capped)
        assert run("ingest in") == 2
    assert "disk is full" in capsys.readouterr().err
    assert run("ingest in") == 0
    assert len(sound_contents(prepared.db)["events"]) == 3006


@pytest.mark.parametrize("line", ["db backup copy.db", "db upgrade"])
def test_a_backup_that_cannot_be_renamed_leaves_nothing_and_stops_an_upgrade(prepared, monkeypatch, capsys, line):
    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    version = connect.VERSION
    next_release(prepared.root, monkeypatch.setattr)
    monkeypatch.setattr(os, "replace", no_room)
    assert run(line) == 2
    assert "No space left" in capsys.readouterr().err
    assert [path.name for path in prepared.folder.iterdir() if "copy" in path.name or "backup" in path.name] == []
    assert execute(prepared.db, "pragma user_version") == [(version,)]


def test_another_programs_lock_on_the_store_is_waited_for_and_then_named(prepared, monkeypatch, capsys):
    monkeypatch.setattr(intake.Intake.__init__, "__defaults__", (None, 0.05))
    with closing(sqlite3.connect(prepared.db)) as other:
        other.execute("begin immediate")
        assert run("ingest in") == 2
    assert "busy" in capsys.readouterr().err
    assert run("ingest in") == 0
