"""Cost joined to tickets and pull requests."""

import pytest

from telemetry.facts import Context, PullSighting, Request, RunMark, Witness

HOUR, DAY = 3_600_000_000, 86_400_000_000
START = 1_780_272_000_000_000  # Monday 2026-06-01
NOW = "2026-06-21T00:00:00Z"


def spend(ticket, usd, at_us, session=None, **stated):
    context = Context("otel", session=session or f"s-{ticket}", ticket=ticket, **stated)
    return Request(context, START + at_us, f"{ticket}{at_us}", "m", 100, reported_nano=usd * 10**9)


def pull(ticket, number, opened_us, state="open", ended_us=None):
    context = Context("github", ticket=ticket, repo="acme/shop")
    ended = {f"{state}_us": START + ended_us} if ended_us else {}
    at_us = START + (ended_us or opened_us)
    return PullSighting(context, at_us, number, Witness.GITHUB.value, "github.com", state, START + opened_us, **ended)


def status(name, at_us):
    return RunMark(Context("catalyst", orchestrator="run", ticket="PAY-1"), START + at_us, "status", name)


@pytest.fixture
def shop(fleet):
    fleet.store(
        *(status("planning", 0), status("implementing", 2 * HOUR), status("done", 4 * HOUR)),
        *(spend("PAY-1", 2, HOUR), spend("PAY-1", 10, 3 * HOUR, "second")),
        *(pull("PAY-1", 1, 4 * HOUR, "merged", 6 * HOUR), pull("PAY-1", 2, 5 * HOUR, "merged", 8 * DAY)),
        *(spend("PAY-2", 3, DAY), pull("PAY-2", 3, DAY + HOUR, "merged", DAY + 2 * HOUR)),
        *(spend("PAY-3", 4, DAY), pull("PAY-3", 4, 2 * DAY, "closed", 3 * DAY)),
        *(spend("WEB-1", 5, DAY), pull("WEB-1", 5, 2 * DAY)),
        spend("WEB-2", 1, DAY, labels=(("team", "growth"),)),
        spend("WEB-3", 7, 19 * DAY),
        spend(None, 20, DAY),
        pull(None, 6, DAY, "merged", 2 * DAY),
    )
    return fleet


def test_a_ticket_gathers_its_cost_sessions_visits_and_pull_requests(shop):
    columns = "ticket, team, outcome, cost_usd, sessions, visits, prs, merged_prs, lead_seconds"
    assert [tuple(row.values()) for row in shop.sql(f"select {columns} from tickets order by ticket", now=NOW)] == [
        ("PAY-1", "PAY", "merged", 12, 2, 2, 2, 2, 8 * 86_400),
        ("PAY-2", "PAY", "merged", 3, 1, 0, 1, 1, 7200),
        ("PAY-3", "PAY", "closed", 4, 1, 0, 1, 0, None),
        ("WEB-1", "WEB", "open", 5, 1, 0, 1, 0, None),
        ("WEB-2", "growth", "no-pr", 1, 1, 0, 0, 0, None),
        ("WEB-3", "WEB", "pending", 7, 1, 0, 0, 0, None),
    ]


def test_a_window_takes_a_ticket_by_its_merge_with_its_whole_cost(shop):
    assert shop.column("tickets", "ticket", "cost_usd", since="2026-W24", until="2026-W24", now=NOW) == {"PAY-1": 12}
    assert shop.column("tickets", "team", "cost_per_ticket_usd", now=NOW) == {"PAY": 6.333333333, "WEB": 6, "growth": 1}


def test_a_ticket_is_as_it_stood_when_the_window_ended(shop):
    (row,) = shop.report("tickets", "outcome", until="2026-06-01T02:00:00Z", now=NOW).rows
    assert (row["outcome"], row["cost_usd"], row["visits"], row["prs"]) == ("pending", 2, 1, 0)
    between = {"since": "2026-06-01T01:30:00Z", "until": "2026-06-01T02:30:00Z"}  # only its status changed
    assert shop.column("tickets", "ticket", "cost_usd", now=NOW, **between) == {"PAY-1": 2}


def test_a_tickets_cost_is_split_among_its_merged_pull_requests(shop):
    answer = shop.report("cost-per-pr", now=NOW)
    # The three with a ticket cost $6, $6 and $3, after 6 hours, 8 days and 2 hours.
    figures = ("merged", "cost_usd", "cost_per_pr_usd", "p50_cost_usd", "p50_lead_seconds")
    assert [answer.total[figure] for figure in figures] == [4, 15, 5, 6, 6 * 3600]
    assert {row["team"]: row["cost_usd"] for row in answer.rows} == {"PAY": 15, "(unattributed)": None}
    assert [(remark.code, remark.count) for remark in answer.remarks] == [("pulls_without_cost", 1)]
    assert shop.report("cost-per-pr", since="2026-W24", now=NOW).total["cost_usd"] == 6


def test_unmerged_work_is_told_from_work_that_may_still_merge(shop):
    assert shop.report("unmerged", now=NOW).total == {
        "unmerged_tickets": 2,
        "unmerged_usd": 4 + 1,
        "unmerged_share": 5 / 20,
        "merged_usd": 12 + 3,
        "undecided_usd": 5 + 7,
        "no_ticket_usd": 20,
        "cost_usd": 52,
    }
    assert shop.column("unmerged", "ticket", "unmerged_usd", where=[("outcome", "closed")], now=NOW) == {"PAY-3": 4}


def test_without_any_pull_request_unmerged_says_so(fleet):
    fleet.store(spend("PAY-1", 1, 0))
    assert [remark.code for remark in fleet.report("unmerged", now=NOW).remarks] == ["no_pull_requests"]


def test_spend_falls_in_the_phase_that_its_ticket_was_in(shop):
    rows = shop.report("spend-by-phase", where=[("ticket", "PAY-1")], now=NOW).rows
    assert [(row["phase"], row["cost_usd"]) for row in rows] == [("implementing", 10), ("planning", 2)]
