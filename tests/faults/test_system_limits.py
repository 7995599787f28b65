"""Real processes under real limits: a file size cap, folders that cannot be written, Ctrl-C and closed pipes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from telemetry import TelemetryError
from tests.sources.catalyst_records import flat
from tests.upkeep.stores import failed_checks, request

resource = pytest.importorskip("resource")

# Runs several command lines in one process, and prints the status and the output of each.
SCRIPT = """
import contextlib, io, json, sys
from telemetry import cli
for line in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as said:
        status = cli.run([*line.split(), "--json", "--db", "store.db"])
    print(json.dumps([status, json.loads(out.getvalue()) if status == 0 else said.getvalue()]))
"""


def outcomes(fleet, *lines, prefix=(), **options):
    command = [*prefix, sys.executable, "-c", SCRIPT, *lines]
    return list(map(json.loads, subprocess.check_output(command, cwd=fleet.folder, **options).splitlines()))


def heartbeats(count):
    return [flat(at, "heartbeat") for at in range(count)]


def start(fleet, *args, **options):
    return subprocess.Popen([sys.executable, "-m", "telemetry", *args, "--db", fleet.db], **options)


@pytest.mark.parametrize("room", [0, 40_000])
def test_with_no_room_writes_fail_clearly_and_reports_still_answer(fleet, room):
    fleet.store(*(request(f"msg_{number}") for number in range(100)))
    fleet.write("log.jsonl", heartbeats(2000))
    *writes, report = outcomes(
        fleet,
        *("ingest in", "db backup copy.db", "db prune --before 2020-01-01", "report spend"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    for status, message in writes:
        assert status == 2
        assert "disk is full" in message or "free space" in message
    assert report[0] == 0, report
    assert report[1]["total"]["cost_usd"] == 1
    assert not list(fleet.folder.glob("*copy*"))
    fleet.ingest()
    assert fleet.summary()["events_count"] == 2000
    assert failed_checks(fleet.workspace) == {}


@pytest.fixture
def unprivileged():
    """What to put in front of a command so that permissions hold for it."""
    if os.geteuid():
        return ()
    if not shutil.which("setpriv"):
        pytest.skip("root ignores permissions")
    return "setpriv", "--bounding-set=-dac_override,-dac_read_search"


@pytest.mark.parametrize("read_before", [False, True])
def test_a_read_only_folder_can_be_read_verified_and_backed_up_but_not_written(fleet, unprivileged, read_before):
    fleet.store(request())
    fleet.write("log.jsonl", heartbeats(1))
    if read_before:  # leaves a cache, and SQLite's empty sidecars
        fleet.report("spend")
    locked = [*fleet.folder.glob("store.db*"), fleet.folder]
    for path in locked:
        path.chmod(0o500)
    before = sorted(fleet.folder.iterdir())
    lines = ("report spend", "db verify", "db backup in/copy.db", "ingest in/log.jsonl", "db prune")
    report, verified, copied, *writes = outcomes(fleet, *lines, prefix=unprivileged)
    for path in locked:
        path.chmod(0o700)
    assert (report[0], verified[0], copied[0]) == (0, 0, 0), (report, verified, copied)
    assert report[1]["total"]["cost_usd"] == 0.01
    assert [(status, "Cannot write the store" in message) for status, message in writes] == [(2, True)] * 2, writes
    assert sorted(fleet.folder.iterdir()) == before


def test_ctrl_c_ends_an_ingest_and_keeps_what_was_committed(fleet):
    log = fleet.write("log.jsonl", heartbeats(50)).read_bytes()
    with start(fleet, "ingest", "-", stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(log)
        process.stdin.flush()
        stored, deadline = 0, time.monotonic() + 60
        while stored < 50 and time.monotonic() < deadline:
            time.sleep(0.1)
            with suppress(TelemetryError):  # there is no store yet
                stored = fleet.summary()["events_count"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read(19)) == (2, b"Error: Interrupted.")
    assert stored == 50
    fleet.ingest()
    assert fleet.summary()["events_count"] == 50


def test_a_closed_pipe_costs_an_ingest_nothing(fleet):
    fleet.write("log.jsonl", heartbeats(5))
    fleet.append("log.jsonl", "broken\n")
    with start(fleet, "ingest", fleet.root, "--strict", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        process.stderr.close()
        assert process.wait(60) == 1
    assert fleet.summary()["events_count"] == 5


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_one_error(fleet):
    fleet.store(request())
    with open("/dev/full", "w") as full, start(fleet, "db", "verify", stdout=full, stderr=subprocess.PIPE) as process:
        said = process.stderr.read().decode()
    assert (process.returncode, said.count("\n")) == (2, 1), said
    assert "No space left" in said
