"""A ticket's visits, pull requests and spend in time."""

import json

import pytest

from telemetry import Telemetry, TelemetryError, cli
from telemetry.analytics.periods import parse_window
from telemetry.analytics.timeline import timeline
from telemetry.facts import Context, PullSighting, Request, RunMark, Witness

START, MINUTE = 1_780_272_000_000_000, 60_000_000  # 2026-06-01T00:00Z
NOW = "2026-06-01T01:10:00Z"


def status(name, minute, ticket="PAY-1", run="wave"):
    return RunMark(Context("catalyst", orchestrator=run, ticket=ticket), START + minute * MINUTE, "status", name)


def spend(usd, minute, ticket="PAY-1", **stated):
    context = Context("otel", session=f"s{usd}", ticket=ticket, **stated)
    return Request(context, START + minute * MINUTE, f"r{usd}", "m", 100, reported_nano=usd * 10**9)


@pytest.fixture
def shop(fleet):
    """Each cost is a power of two, so a sum shows what is in it."""
    github, opened_us = Context("github", ticket="PAY-1", repo="acme/shop"), START + 55 * MINUTE
    fleet.store(
        *(status("implementing", 10), status("validating", 30), status("implementing", 40), status("shipping", 60)),
        *(spend(1, 5), spend(2, 10), spend(4, 30), spend(8, 45)),
        *(spend(16, 9, phase="implementing"), spend(32, 61, phase="implementing"), spend(64, 20, phase="review")),
        PullSighting(github, opened_us, 7, Witness.GITHUB.value, "github.com", "open", opened_us),
        *(status("planning", 0, "WEB-1", "night"), status("done", 20, "WEB-1", "night"), spend(128, 15, "WEB-1")),
    )
    return fleet


def ask(fleet, ticket=None, orchestrator=None, **times):
    return timeline(fleet.workspace, parse_window(fleet.workspace.config, now=NOW, **times), ticket, orchestrator)


def picked(answer, *columns):
    return [tuple(row[column] for column in columns) for row in answer.rows]


def test_every_dollar_is_in_one_visit_or_shown_outside(shop):
    answer = ask(shop, "pay-1")
    assert picked(answer, "kind", "name", "seconds", "open_seconds", "cost_usd") == [
        ("phase", "implementing", 1200, None, 2 + 16),
        ("phase", "validating", 600, None, 4),
        ("phase", "implementing", 1200, None, 8 + 32),
        ("pr", "acme/shop#7", None, 900, None),
        ("phase", "shipping", None, 600, None),
        ("spend", None, None, None, 1),
        ("spend", "review", None, None, 64),
    ]
    assert answer.total["cost_usd"] == 127 == shop.column("spend", "ticket", "cost_usd")["PAY-1"]


def test_a_window_keeps_the_rows_that_touch_it_and_the_spend_inside_it(shop):
    answer = ask(shop, "PAY-1", since="2026-06-01T00:35:00Z", until="2026-06-01T00:50:00Z")
    assert picked(answer, "name", "outcome", "cost_usd") == [
        ("validating", "implementing", None),
        ("implementing", "open", 8),
    ]


def test_an_orchestrators_timeline_has_only_its_tickets(shop):
    assert picked(ask(shop, orchestrator="night"), "ticket", "name", "cost_usd") == [("WEB-1", "planning", 128)]


def test_two_runs_of_one_ticket_at_once_do_not_share_a_dollar(fleet):
    fleet.store(
        *(status("implementing", 0, run="a"), status("implementing", 10, run="b")),
        *(spend(1, 5), spend(2, 15), spend(4, 15, orchestrator="a")),
    )
    assert picked(ask(fleet, "PAY-1"), "orchestrator", "cost_usd") == [("a", 1 + 4), ("b", 2)]


def test_the_command_and_the_api_give_the_same_rows(shop, capsys):
    assert cli.run(["timeline", "web-1", "--json", "--db", str(shop.db)]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    frame = Telemetry(shop.db).timeline("Web-1")
    assert [row["cost_usd"] for row in rows] == list(frame["cost_usd"]) == [128]
    assert rows[0]["ended_at"] == "2026-06-01T00:20:00Z"


def test_the_command_draws_a_chart_as_wide_as_the_terminal(shop, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    assert cli.run(["timeline", "pay-1", "--db", str(shop.db), "--now", NOW]) == 0
    chart = capsys.readouterr().out
    assert max(map(len, chart.splitlines())) == 60
    assert "implementing: 2 visits, 40m 0s, $58.00" in chart


def test_an_unknown_ticket_is_an_error_but_a_quiet_window_is_not(shop):
    with pytest.raises(TelemetryError, match=r"There is no ticket 'PAY-11'. Did you mean PAY-1\?"):
        Telemetry(shop.db).timeline("pay-11")
    assert Telemetry(shop.db).timeline("WEB-1", since="2026-07-01").empty
