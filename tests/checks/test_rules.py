"""Each rule, from the config to the exit status."""

import os

import pytest

from telemetry import Telemetry, TelemetryError, cli
from telemetry.config import Checks
from telemetry.facts import Context, PullSighting, Request, RunMark, SessionMark, Vitals, Witness

MINUTE, HOUR, DAY = 60_000_000, 3_600_000_000, 86_400_000_000
NOW = 1_781_697_600_000_000  # 2026-06-17T12:00:00Z
ALL = "(all)"
EVERY_RULE = """
[[budgets]]
period = "week"
usd = 500
[checks]
max_data_age = "90d"
max_unpriced_tokens = 0
max_unattributed_share = 0.1
max_phase_p90 = { implementing = "45m" }
max_merge_p90 = "1d"
max_open_pr_age = "3d"
max_stalled = 0
max_session_errors = 0
max_reschedules = 0
max_deleted_sessions = 0
max_idle_unstarted = "30m"
max_session_usd = 50
"""


def spend(usd, ago, ticket="PAY-1", session="s1", **stated):
    context, nano = Context("otel", session=session, ticket=ticket, **stated), usd and round(usd * 1e9)
    return Request(context, NOW - ago, f"{session}{ago}", "acme", 100, reported_nano=nano)


def status(name, ago, ticket="PAY-1"):
    return RunMark(Context("catalyst", orchestrator="run", ticket=ticket), NOW - ago, "status", name)


def pull(number, opened_ago, merged_ago=None):
    context, merged_us = Context("github", repo="acme/shop"), merged_ago and NOW - merged_ago
    state, opened_us = "merged" if merged_ago else "open", NOW - opened_ago
    return PullSighting(
        context, merged_us or opened_us, number, Witness.GITHUB.value, "github.com", state, opened_us, merged_us
    )


def mark(kind, ago, session="ses_1", detail=None, seconds=None):
    return SessionMark(Context("orca", session=session), NOW - ago, kind, detail, seconds)


def budget(period, usd, team="PAY"):
    return f'[[budgets]]\nperiod = "{period}"\nusd = {usd}\n' + (f'team = "{team}"\n' if team else "")


def test_a_budget_holds_its_team_to_its_period_and_forecasts_the_end(fleet, check):
    fleet.store(spend(10, HOUR), spend(15, 2 * DAY), spend(8, 10 * DAY), spend(70, 20 * DAY))
    fleet.store(spend(5, HOUR, "WEB-1", "s2"), spend(1000, -HOUR))
    fleet.configure(budget("day", 10) + budget("week", 24.99) + budget("month", 40, team=None))
    done = check()
    assert done.status == 1
    assert done.brief == [("PAY", 10, "ok"), ("PAY", 25, "failed"), (ALL, 38, "ok")]
    # Half of the day has passed, 2.5 of the week's 7 days, and 16.5 of the month's 30.
    forecasts = [(row["period"], round(row["forecast"], 2)) for row in done.rows]
    assert forecasts == [("2026-06-17", 20), ("2026-W25", 70), ("2026-06", 69.09)]
    last = check("--period", "last")
    assert last.brief == [("PAY", 0, "ok"), ("PAY", 0, "ok"), (ALL, 70, "failed")]
    assert [row["forecast"] for row in last.rows] == [0, 0, 70]


def test_a_budgets_period_is_cut_in_the_zone(fleet, check):
    fleet.store(spend(9, 2 * DAY + 13 * HOUR))  # Sunday 23:00 in UTC
    fleet.configure(budget("week", 5))
    assert (check().status, check("--tz", "Europe/Berlin").status) == (0, 1)


def test_a_budget_says_what_it_cannot_see(fleet, check):
    fleet.store(spend(None, HOUR))
    fleet.configure(budget("week", 5) + budget("week", 5, team="PYA"))
    done = check()
    assert done.brief == [("PAY", None, "ok"), ("PYA", 0, "ok")]
    assert done.codes == ["unknown_budget_team", "unpriced_model"]


def test_spend_rules_see_exactly_seven_days_beside_a_longer_budget(fleet, check):
    fleet.store(spend(6, 7 * DAY), spend(100, 7 * DAY + 1), spend(None, 7 * DAY + 2), spend(None, DAY))
    fleet.store(spend(3, 0, None, "s2"), spend(1, HOUR, "PAY-2", "s3"))
    rules = "[checks]\nmax_unpriced_tokens = 99\nmax_unattributed_share = 0.3\nmax_session_usd = 2"
    fleet.configure(budget("month", 500) + rules)
    assert check().brief == [
        ("PAY", 107, "ok"),
        (ALL, 100, "failed"),
        (ALL, 0.3, "ok"),
        ("s1", 6, "failed"),
        ("s2", 3, "failed"),
    ]


def test_data_age_is_that_of_the_newest_record(fleet, check):
    fleet.store(spend(1, 2 * HOUR))
    fleet.configure('[checks]\nmax_data_age = "2h"')
    assert check().brief == [(ALL, 7200, "ok")]
    assert check(now="2026-06-17T12:00:01Z").brief == [(ALL, 7201, "failed")]


def test_a_record_from_the_future_hides_no_staleness(fleet, check):
    fleet.configure('[checks]\nmax_data_age = "2h"')
    fleet.store(spend(1, -30 * DAY))
    assert check().rows[0]["status"] == "failed"
    fleet.store(spend(2, 9 * HOUR), spend(3, 3 * HOUR))
    assert check().brief == [(ALL, 10_800, "failed")]
    fleet.store(spend(4, -MINUTE))  # a clock that is a little fast
    assert check().brief == [(ALL, 0, "ok")]


def test_slow_phases_and_merges_and_old_pull_requests(fleet, check):
    for ticket, minutes, ago in [("PAY-1", 10, DAY), ("PAY-2", 60, DAY), ("PAY-3", 900, 9 * DAY)]:
        fleet.store(status("implementing", ago, ticket), status("done", ago - minutes * MINUTE, ticket))
    fleet.store(pull(1, 3 * HOUR, 2 * HOUR), pull(2, 13 * HOUR, 2 * HOUR), pull(3, 30 * DAY, 8 * DAY))
    fleet.store(pull(4, 20 * DAY), pull(5, DAY))
    phases = 'max_phase_p90 = { implementing = "45m", implmenting = "45m" }'
    fleet.configure(f'[checks]\n{phases}\nmax_merge_p90 = "1d"\nmax_open_pr_age = "3d"')
    assert check().brief == [
        ("implementing", 55 * 60, "failed"),
        ("implmenting", None, "no_data"),
        (ALL, 10 * 3600, "ok"),
        ("acme/shop#4", 20 * 86_400, "failed"),
    ]


def test_only_a_silent_run_that_waits_for_nothing_is_stalled(fleet, check):
    fleet.store(status("planning", 16 * MINUTE), status("planning", 14 * MINUTE, "PAY-2"))
    fleet.store(status("pr-created", DAY, "PAY-3"))
    fleet.configure("[checks]\nmax_stalled = 0")
    done = check()
    assert (done.brief, done.rows[0]["detail"]) == ([(ALL, 1, "failed")], "PAY-1 (stalled)")


def test_errors_reschedules_and_deletions_are_counted_apart(fleet, check):
    fleet.store(mark("error", HOUR, detail="billing_error"), mark("error", 8 * DAY), mark("retry", HOUR))
    fleet.store(mark("reschedule", HOUR), mark("reschedule", DAY), mark("deleted", HOUR, "ses_2"))
    fleet.configure("[checks]\nmax_session_errors = 0\nmax_reschedules = 2\nmax_deleted_sessions = 0")
    done = check()
    assert done.brief == [(ALL, 1, "failed"), (ALL, 2, "ok"), (ALL, 1, "failed")]
    assert done.rows[0]["detail"] == "ses_1 (billing_error)"


def test_an_error_without_a_time_takes_its_files(fleet, check):
    result = {"type": "result", "subtype": "error_max_turns", "is_error": True, "session_id": "s", "total_cost_usd": 1}
    os.utime(fleet.write("stream.jsonl", [result]), ns=(0, (NOW - HOUR) * 1000))
    fleet.ingest()
    fleet.configure("[checks]\nmax_session_errors = 0")
    assert (check().status, check(now="2026-07-01").status) == (1, 0)


def test_a_session_that_never_starts(fleet, check):
    for session in ("never", "ran", "worked", "spent", "gone"):
        fleet.store(mark("created", HOUR, session), mark("status", MINUTE, session, "idle"))
    fleet.store(mark("active", MINUTE, "never", seconds=0), mark("created", MINUTE, "new"))
    fleet.store(mark("status", HOUR, "ran", "running"), mark("active", MINUTE, "worked", seconds=4))
    fleet.store(spend(1, MINUTE, session="spent"), mark("deleted", MINUTE, "gone"))
    fleet.configure('[checks]\nmax_idle_unstarted = "30m"')
    assert check().brief == [("never", 3600, "failed")]


def test_a_quiet_window_passes_every_rule(fleet, check):
    long_ago = 60 * DAY
    fleet.store(spend(900, long_ago, None), spend(None, long_ago + 1), pull(1, 2 * long_ago, long_ago))
    fleet.store(status("implementing", long_ago + DAY), status("done", long_ago))
    fleet.store(*(mark(kind, long_ago) for kind in ("created", "error", "reschedule", "deleted")))
    fleet.configure(EVERY_RULE)
    done = check()
    assert [row["rule"] for row in done.rows] == ["budget", *Checks.__struct_fields__]
    assert done.status == 0


def test_a_rule_on_data_that_the_store_never_held_fails(fleet, check):
    fleet.store(Vitals(Context("castellan-status"), NOW, 1, 0, 0, 1))
    fleet.configure(EVERY_RULE)
    done = check()
    assert [row["rule"] for row in done.rows if row["status"] != "no_data"] == ["max_data_age"]
    assert (done.status, len(done.rows)) == (1, 13)


def test_a_gate_that_checks_nothing_is_an_error(fleet, check, capsys):
    fleet.configure(EVERY_RULE)
    assert check().status == 2
    assert cli.run(["check", "--config", str(fleet.config)]) == 2
    assert "no store" in capsys.readouterr().err
    fleet.store(spend(1, HOUR))
    fleet.configure("[checks]\nmax_phase_p90 = {}")
    assert check().status == 2
    assert "no rule" in check().err


def test_markdown_leads_with_the_verdict_and_keeps_names_as_text(fleet, check):
    fleet.store(spend(1204.5, HOUR, session="<b>|x"))
    fleet.configure('[checks]\nmax_data_age = "2h"\nmax_session_usd = 50')
    lines = check(output="markdown").out.splitlines()
    assert lines[0] == "### check failed (1 of 2): 2026-06-10 12:00:00 to 2026-06-17 12:00:00 (UTC)"
    assert lines[4:6] == [
        r"| FAILED | max_session_usd | \<b\>\|x | $1,204.50 | $50.00 |",
        "| ok | max_data_age | (all) | 1h 0m | 2h 0m |",
    ]


def test_the_python_api_gives_the_rows_and_the_verdict(fleet):
    fleet.store(spend(9, HOUR))
    fleet.configure(budget("week", 5))
    api = Telemetry(fleet.db, fleet.config)
    frame = api.check(now="2026-06-17T12:00:00Z")
    assert (frame["value"].tolist(), frame.attrs["passed"]) == ([9], False)
    assert api.check(period="last", now="2026-06-17").attrs["passed"]
    with pytest.raises(TelemetryError, match="current or last"):
        api.check(period="next")
