"""The limits at their real values: past one the refusal is clear, and the process stays under 1 GB."""

import gzip
import os
import stat
import subprocess
import sys
import tempfile

import pytest

from telemetry.analytics import guard
from telemetry.errors import TelemetryError
from telemetry.ingest.limits import MAX_RECORD_BYTES, MB
from tests.faults.samples import ask
from tests.ingest.records import as_lines, events, query, rejects, reply, stored
from tests.pull.servers import GitHubServer

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory in other ways")
ONE, TWO = as_lines(events(1)), as_lines(events(2))
# A child inherits its parent's peak, so the command is started by a small process.
MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
sys.exit(status)
"""


def measured(fleet, *args):
    """The command's exit status, its message and its peak memory in MB."""
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "telemetry", *args, "--db", fleet.db]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stderr, int(done.stdout)


@on_linux
def test_a_line_past_the_limit_is_one_reject_and_is_not_held(fleet):
    path = fleet.write("log.jsonl", ONE + b"{")
    os.truncate(path, 4 * MAX_RECORD_BYTES)  # sparse
    status, _, peak = measured(fleet, "ingest", fleet.append("log.jsonl", b"\n" + TWO))
    assert (status, stored(fleet), rejects(fleet)) == (0, [1, 2], [(2, "the record is longer than 128 MB")])
    assert peak < 400


@on_linux
def test_a_long_line_is_read_whatever_its_text_unless_it_has_too_many_values(fleet):
    text = as_lines([reply(1, text="😀 TEXT")]).replace(b"TEXT", b"a, [b] {c} " * 5_000_000 + rb"\ud83d")
    values = as_lines([reply(2, text="TEXT")]).replace(b'"TEXT"', b"[" + b"[]," * 15_000_000 + b"0]")
    status, _, peak = measured(fleet, "ingest", fleet.write("session.jsonl", text + values + text[:-99] + b"\n"))
    assert (status, query(fleet, "select record_id from requests")) == (0, [("msg_1",)])
    assert rejects(fleet) == [(2, "the record has more than 4,000,000 values"), (3, "not valid JSON")]
    assert peak < 600


@on_linux
def test_a_compressed_flood_is_cut_off(fleet):
    bomb = gzip.compress(ONE) + gzip.compress(b"\n" * MB) * 5000
    status, _, peak = measured(fleet, "ingest", fleet.write("log.gz", bomb))
    assert (status, stored(fleet)) == (0, [1])
    assert "expands more than 200 times" in rejects(fleet)[0][1]
    assert peak < 400


@on_linux
def test_memory_does_not_grow_with_the_file(new_fleet):
    peaks, line = [], as_lines([reply(1, text="word " * 20_000)])
    for lines in (400, 1400):
        fleet = new_fleet()
        path = fleet.write("session.jsonl", line * lines)
        status, _, peak = measured(fleet, "ingest", path)
        path.unlink()
        assert (status, rejects(fleet)) == (0, [])
        peaks.append(peak)
    assert peaks[1] < peaks[0] + 30  # of 100 MB more


@on_linux
@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select len(list(range)) from range(1000000000)", "over 500MB of memory"),
        ("select repeat('x', 10000) || range from range(900000)", "result is over 300 MB"),
    ],
)
def test_a_query_past_a_limit_is_refused_under_1_gb(fleet, sql, message):
    fleet.store()
    status, said, peak = measured(fleet, "sql", sql)
    assert (status, message in said) == (2, True)
    assert peak < 1000


def test_the_items_of_a_list_count_towards_the_size_of_a_result(fleet, monkeypatch):
    monkeypatch.setattr(guard, "MAX_RESULT_MB", 1)
    fleet.store()
    with pytest.raises(TelemetryError, match="over 1 MB"):
        fleet.sql("select {'texts': [repeat('x', 20000)]} from range(100)")


def test_a_large_query_spills_to_a_private_folder_that_is_then_gone(fleet, monkeypatch, tmp_path_factory):
    temporary, modes, lock = tmp_path_factory.mktemp("temporary"), [], guard.lock

    def lock_and_look(engine):
        lock(engine)
        modes.extend(stat.S_IMODE(folder.stat().st_mode) for folder in temporary.iterdir())

    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(guard, "lock", lock_and_look)
    monkeypatch.setattr(guard, "MAX_MEMORY", "100MB")
    monkeypatch.setattr(guard, "_MAX_THREADS", 1)
    fleet.store()
    texts = "select distinct repeat('x', 200) || range from range(1000000)"  # 200 MB
    assert fleet.sql(f"select count(*) as count from ({texts})") == [{"count": 1_000_000}]
    assert (modes, list(temporary.iterdir())) == ([0o700], []) or sys.platform == "win32"


def test_a_reply_past_the_limit_is_refused_as_it_inflates(fleet, monkeypatch, capsys):
    with GitHubServer() as github:
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for spaces, status in ((MB, 0), (129 * MB, 2)):
            github.fail("", 200, {"Content-Encoding": "gzip"}, gzip.compress(b"[]" + b" " * spaces, 1))
            assert ask(fleet, "pull", "github", "acme/shop") == status
    assert "a reply of over 128 MB" in capsys.readouterr().err
