"""Worker processes, ranges of one file, and ingests that run at once."""

import gzip
import subprocess
import sys

import pytest

from telemetry.errors import TelemetryError
from telemetry.ingest import intake, parsing, pool, reader
from telemetry.ingest.run import ingest
from tests.ingest.records import aged, as_lines, events, query, rejects, stored

NUMBERS = [number % 7 + 1 for number in range(700)]


@pytest.fixture
def pooled(monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 2)
    monkeypatch.setattr(pool, "MIN_POOLED_BYTES", 0)
    for module in (pool, reader):
        monkeypatch.setattr(module, "RANGE_BYTES", 5_000)


def test_ranges_number_lines_and_equal_records_as_one_read_does(fleet, pooled):
    log = as_lines(events(*NUMBERS))
    aged(fleet.write("log.jsonl", b"\xef\xbb\xbf" + log + b"oops\n" + log))
    fleet.write("other.gz", gzip.compress(as_lines(events(9) * 200)))
    seen = []
    ingest(fleet.workspace, [fleet.root], progress=lambda done, total: seen.append(done / total))
    assert len(seen) > 20
    assert seen[-1] == 1
    fleet.append("log.jsonl", log + b"again\n")
    fleet.ingest()
    assert stored(fleet) == sorted(NUMBERS * 3 + [9] * 200)
    assert [line for line, _ in rejects(fleet)] == [701, 2102]


def test_a_worker_that_dies_is_an_error_and_loses_nothing(fleet, pooled, monkeypatch):
    fleet.write("log.jsonl", events(*NUMBERS))
    send = pool._send
    with monkeypatch.context() as patch:
        patch.setattr(pool, "_send", lambda worker, tasks: (send(worker, tasks), worker.kill()))
        with pytest.raises(TelemetryError, match="run the ingest again"):
            fleet.ingest()
    fleet.ingest()
    assert stored(fleet) == sorted(NUMBERS)


def test_a_script_needs_no_main_guard(fleet):
    fleet.write("log.jsonl", events(1, 2))
    script = fleet.folder / "script.py"
    script.write_text(
        "from telemetry.config import locate\n"
        "from telemetry.ingest import pool, run\n"
        "pool.MIN_POOLED_BYTES, pool.os.process_cpu_count = 0, lambda: 2\n"
        "print(run.ingest(locate('store.db'), ['in']).added)\n"
    )
    assert subprocess.check_output([sys.executable, script], cwd=fleet.folder, text=True) == "2\n"


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_an_ingest_that_is_overtaken_counts_nothing_twice(fleet, monkeypatch, packed):
    monkeypatch.setattr("telemetry.ingest.lines.CHUNK_BYTES", 2_000)
    monkeypatch.setattr(parsing, "BATCH_ROWS", 100)
    monkeypatch.setattr(intake, "COMMIT_SECONDS", 0)
    fleet.write("log", packed(as_lines(events(*NUMBERS))))
    calls = []

    def overtake(done, total):
        calls.append(done)
        if len(calls) == 3:
            assert fleet.ingest().added > 0

    ingest(fleet.workspace, [fleet.root], progress=overtake)
    assert len(calls) > 3
    assert stored(fleet) == sorted(NUMBERS)


def test_an_interrupted_ingest_goes_on_from_its_last_commit(fleet, monkeypatch):
    monkeypatch.setattr(parsing, "BATCH_ROWS", 100)
    monkeypatch.setattr("telemetry.ingest.lines.CHUNK_BYTES", 2_000)
    monkeypatch.setattr(intake, "COMMIT_SECONDS", 0)
    aged(fleet.write("log.jsonl", events(*NUMBERS)))

    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(fleet.workspace, [fleet.root], progress=interrupt)
    [(committed,)] = query(fleet, "select count(*) from events")
    assert 0 < committed < 700
    assert fleet.ingest().added == 700 - committed
    assert stored(fleet) == sorted(NUMBERS)
