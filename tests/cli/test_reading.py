"""The summary, `report` and `sql`, from the command line to what is printed."""

import io
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

from telemetry import cli
from telemetry.facts import Context, Request

NOON = 1_782_907_200_000_000  # 2026-07-01T12:00:00Z


@pytest.fixture
def telemetry(fleet, capsys, monkeypatch):
    """Runs a command on a store in which PAY spent $1,204.50 at noon on 1 July, and WEB $2 eleven hours later."""
    fleet.store(
        Request(Context("otel", session="a", ticket="PAY-1"), NOON, "r1", "m", 10, reported_nano=1_204_500_000_000),
        Request(
            Context("otel", session="b", ticket="WEB-1"),
            NOON + 11 * 3600 * 10**6,
            "r2",
            "m",
            5,
            reported_nano=2 * 10**9,
        ),
    )
    monkeypatch.setenv("TELEMETRY_DB", str(fleet.db))
    monkeypatch.setenv("TELEMETRY_CONFIG", str(fleet.config))

    def run(*args):
        status = cli.run([str(arg) for arg in args])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in args else out

    return run


def test_a_table_has_its_window_total_and_a_word_on_prices(telemetry):
    lines = telemetry("report", "spend", "--since", "2026-W27", "--until", "2026-W27").splitlines()
    assert lines[0] == "spend by team: 2026-06-29 to 2026-07-05 (UTC)"
    assert [line.split()[:2] for line in lines if "$" in line] == [
        ["PAY", "$1,204.50"],
        ["WEB", "$2.00"],
        ["Total", "$1,206.50"],
    ]
    assert "Costs are list-price estimates, not an invoice." in lines


def test_report_options_reach_the_report(telemetry):
    answer = telemetry(
        "report", "spend", "--by", "day, team", "--tz", "Europe/Berlin", "--sort", "+cost_usd", "--limit", 1, "--json"
    )
    assert [(row["day"], row["team"]) for row in answer["rows"]] == [("2026-07-02", "WEB")]
    assert answer["total"]["cost_usd"] == 1206.5
    assert telemetry("report", "spend", "--where", "team=WEB", "--json")["total"]["cost_usd"] == 2
    after = telemetry(
        "report", "spend", "--since", "2026-W28", "--until", "2026-W28", "--compare", "previous", "--json"
    )
    assert after["total"]["previous_cost_usd"] == 1206.5


def test_a_table_says_that_a_limit_left_rows_out(telemetry):
    assert "Showing 1 of 2 rows." in telemetry("report", "spend", "--limit", 1)
    assert "Showing" not in telemetry("report", "spend", "--limit", 2)


def test_a_limit_of_nothing_leaves_the_total(telemetry):
    assert [line.split()[:2] for line in telemetry("report", "spend", "--limit", 0).splitlines() if "$" in line] == [
        ["Total", "$1,206.50"]
    ]


def test_report_without_a_name_lists_them(telemetry):
    assert {"spend", "phases"} <= {row["name"] for row in telemetry("report", "--json")["rows"]}


def test_fresh_first_ingests_the_configs_paths(telemetry, fleet):
    fleet.configure('paths = ["in"]')
    status = {"schema_version": 1, "written_at": "2026-07-01T00:00:00Z", "session_cost": {"usd": 0.5, "tokens": 9}}
    fleet.write("statusline.json", status)
    assert telemetry("report", "spend", "--json")["total"]["cost_usd"] == 1206.5
    assert telemetry("report", "spend", "--fresh", "--json")["total"]["cost_usd"] == 1207


def test_a_query_comes_from_an_argument_a_file_or_standard_input(telemetry, fleet, monkeypatch):
    query = "select cost_usd\r\nfrom spend where team = $team;"
    monkeypatch.setattr("sys.stdin", io.StringIO("\ufeff" + query))
    for source in ([query], ["-f", fleet.write("q.sql", query.encode("utf-16"))], ["-f", "-"]):
        assert telemetry("sql", *source, "--param", "team=WEB", "--json")["rows"] == [{"cost_usd": 2}]


def test_a_parameter_may_be_named_like_an_option(telemetry):
    lines = telemetry("sql", "select $by || $tz as x", "--param", "by=a", "--param", "tz=b").splitlines()
    assert (lines[0], lines[4]) == ("sql: all history (UTC)", "ab")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_a_long_query_at_once(telemetry):
    command = [sys.executable, "-m", "telemetry", "sql", "select sum(hash(range)) from range(100000000000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 1.5:  # well past start-up
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=10)[0][:19], process.returncode) == (b"Error: Interrupted.", 2)


def test_the_summary_in_each_format(telemetry):
    summary = telemetry("--limit", 1, "--json")
    assert (summary["sessions_count"], summary["session_cost"]) == (2, {"usd": 2, "tokens": 5})
    assert [session["session"] for session in summary["recent_sessions"]] == ["b"]
    text = telemetry("--tz", "Europe/Berlin")
    assert "Holds           2 sessions\n" in text
    assert "2026-07-02 01:00:00" in text
    assert "- Latest session: $2.00, 5 tokens\n" in telemetry("--format", "markdown")
    header, row = (line.split(",") for line in telemetry("--format", "csv").splitlines())
    assert row[header.index("sessions_count")] == "2"


def test_a_missing_default_store_reads_as_empty_and_a_named_one_is_an_error(scratch_home, capsys, monkeypatch):
    monkeypatch.chdir(scratch_home)
    assert cli.run(["report", "spend", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["rows"] == []
    assert "telemetry ingest" in err
    assert cli.run(["--db", "gone.db"]) == 2
    assert list(scratch_home.iterdir()) == []


def test_a_report_imports_no_slow_library(telemetry):
    command = [sys.executable, "-X", "importtime", "-m", "telemetry", "report", "spend", "--limit", "1", "--by", "day"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"pydantic", "pandas", "numpy", "sqlalchemy", "alembic", "genai_prices", "rich", "httpx2"}
