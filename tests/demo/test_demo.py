import json
from datetime import UTC, datetime

import pytest

from telemetry import demo
from telemetry.analytics.periods import parse_window
from telemetry.analytics.reports import run_report
from telemetry.analytics.summary import summarise
from telemetry.cli import run

NOW = "2026-07-01T00:20:00Z"  # its live runs span midnight and two monthly logs


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return demo.build(tmp_path_factory.mktemp("demo"), datetime.fromisoformat(NOW))


def rows(workspace, name, by):
    answer = run_report(workspace, name, parse_window(workspace.config, now=NOW), [by])
    return {row[by]: row for row in answer.rows}


def test_every_file_is_read_and_nothing_lies_in_the_future(workspace):
    summary = summarise(workspace, 1, parse_window(workspace.config))
    assert summary["rejects_count"] == 0
    spend = run_report(workspace, "spend", parse_window(workspace.config))
    assert datetime(2026, 7, 1, tzinfo=UTC) < spend.data_through <= datetime.fromisoformat(NOW)
    assert spend.remarks == []


def test_spend_matches_the_files(workspace):
    lines = (line for path in workspace.db.parent.rglob("claude/**/*.jsonl") for line in path.read_text().splitlines())
    replies = [record["message"] for record in map(json.loads, lines) if record["type"] == "assistant"]
    by_agent = rows(workspace, "spend", "agent")
    assert set(by_agent) == {"claude-code", "codex", "castellan"}
    assert by_agent["claude-code"]["output_tokens"] == sum(reply["usage"]["output_tokens"] for reply in replies)
    assert by_agent["castellan"]["sessions"] == 10


def test_every_team_has_spend_and_pull_requests_in_each_state(workspace):
    teams = {"payments", "storefront", "analytics", "platform"}
    pulls = rows(workspace, "merge-latency", "team")
    assert set(rows(workspace, "spend", "team")) == teams | {"(unattributed)"}
    assert {team for team, row in pulls.items() if row["merged"] and row["open"]} == teams
    assert sum(row["closed"] for row in pulls.values()) > 0


def test_both_kinds_of_run_repeat_phases_and_are_under_way(workspace):
    phases = rows(workspace, "phases", "phase")
    for first, repeated in (("planning", "implementing"), ("plan", "implement")):
        assert phases[repeated]["count"] > phases[first]["count"]
        assert phases[repeated]["open"] == 2


def test_the_command_starts_afresh_and_leaves_the_users_store_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TELEMETRY_DB", str(tmp_path / "own.db"))
    (tmp_path / "broken.toml").write_text("no such key = ")
    monkeypatch.setenv("TELEMETRY_CONFIG", str(tmp_path / "broken.toml"))
    totals = []
    for now in (NOW, "2026-08-01T12:00:00Z"):
        assert run(["demo", "--json", "--now", now]) == 0
        reports = json.loads(capsys.readouterr().out)["reports"]
        totals.append((reports["phases"]["total"], reports["merge-latency"]["total"], reports["spend"]["total"]))
    assert totals[0] == totals[1]
    assert not (tmp_path / "own.db").exists()
