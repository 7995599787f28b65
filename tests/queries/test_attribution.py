"""Whose spend it is, and at which prices."""

import pytest
from msgspec.structs import replace

from telemetry.facts import Context, PullSighting, Request, Rollup, Seen, Witness

DAY = 86_400_000_000
NINE = 1_780_304_400_000_000  # 2026-06-01T09:00:00Z
SESSION = Context("claude-transcript", session="s1", directory="/w/shop")


def request(name="msg_A", at_us=NINE, model="claude-opus-4-6", reported_nano=None, **context):
    """Costs $0.055."""
    return Request(replace(SESSION, **context), at_us, name, model, 1000, 2000, reported_nano=reported_nano)


def only(fleet, *dimensions):
    (row,) = fleet.report("spend", ",".join(dimensions)).rows
    return tuple(row[dimension] for dimension in dimensions)


@pytest.mark.parametrize(
    ("context", "ticket"),
    [
        ({"branch": "ana/pay-12-fix-utf-8"}, "PAY-12"),
        ({"branch": "fix-utf-8"}, None),
        ({"branch": "repay-12"}, None),
        ({"branch": "pay-3f9a"}, None),
        ({"branch": "main", "directory": "C:\\wt\\Pay-7\\src"}, "PAY-7"),
        ({"branch": "pay-1", "directory": "/wt/PAY-2"}, "PAY-1"),
        ({"branch": "pay-1", "ticket": "WEB-4"}, "WEB-4"),
    ],
)
def test_the_ticket(fleet, context, ticket):
    fleet.configure('ticket_prefixes = ["PAY"]')
    fleet.store(request(**context))
    assert only(fleet, "ticket") == (ticket,)


def test_a_prefix_is_known_from_other_data(fleet):
    fleet.store(request(branch="web-5"))
    assert only(fleet, "team", "attributed_by") == ("(unattributed)", "none")
    assert "[[teams]]" in fleet.report("spend").remarks[0].message
    fleet.store(Seen(Context("catalyst", ticket="WEB-1"), NINE))
    assert only(fleet, "team", "attributed_by") == ("WEB", "project")


def test_what_another_source_says_of_a_session_reaches_its_requests(fleet):
    otel = Context("otel", session="s1", ticket="PAY-1", project_key="CORE", user="ana", labels=(("tier", "gold"),))
    fleet.store(request(), Seen(otel, NINE))
    assert only(fleet, "ticket", "project", "user", "label:tier") == ("PAY-1", "CORE", "ana", "gold")


def test_the_repository_is_the_session_s_and_else_the_ticket_s(fleet):
    pull = PullSighting(Context("catalyst", ticket="PAY-1", repo="acme/shop"), NINE, 7, Witness.WORKER)
    fleet.store(request(branch="pay-1"), pull)
    assert only(fleet, "repo") == ("acme/shop",)
    fleet.store(Seen(replace(SESSION, repo="acme/site"), NINE))
    assert only(fleet, "repo") == ("acme/site",)


def test_a_rule_beats_the_record_s_label_which_beats_the_file_s_and_the_project(fleet):
    fleet.store(request(ticket="PAY-1"), file="a", labels={"team": "filed"})
    assert only(fleet, "team", "attributed_by") == ("filed", "label")
    fleet.store(Seen(Context("otel", session="s1", labels=(("team.id", "own"),)), NINE))
    assert only(fleet, "team", "attributed_by") == ("own", "label")
    fleet.configure('[[teams]]\nname = "O\'Neil $now {by}"\nmatch = { project = "pay" }')
    assert only(fleet, "team", "attributed_by") == ("O'Neil $now {by}", "rule")


def test_the_first_rule_that_matches_on_the_day_wins(fleet):
    fleet.configure("""
        timezone = "Pacific/Auckland"
        teams = [
            { name = "new", match = { directory = "/w/*" }, from = 2026-06-02 },
            { name = "old", match = { repo = "acme/x", directory = "/w/sho[op]" } },
        ]
    """)
    fleet.store(request(), request("msg_B", NINE + DAY // 4))  # 21:00 and 03:00 there
    assert fleet.column("spend", "team", "cost_usd") == {"old": 0.055, "new": 0.055}


@pytest.mark.parametrize(
    ("glob", "fits"), [("/w/s_op*", False), ("/w/sh?p", True), ("*/[!x]*o*p", True), ("/w", False)]
)
def test_globs(fleet, glob, fits):
    fleet.store(request())
    assert bool(fleet.report("spend", where=[("directory", glob)]).rows) == fits


@pytest.mark.parametrize(
    ("rule", "priced", "reported", "unknown"),
    [
        ('model = "claude-*"\nmultiplier = 0.8', 0.044, 0.8, None),
        ('model = "*"\nmultiplier = 0.8\nscale_reported = false', 0.044, 1, None),
        ('model = "*"\ninput = 1\noutput = 2.5', 0.006, 1, 0.006),
        ('model = "*"\nmultiplier = 0.5\nuntil = 2026-05-31', 0.055, 1, None),
        ('model = "*"\nmultiplier = 0.5\nfrom = 2026-06-01\nuntil = 2026-06-01', 0.0275, 0.5, None),
    ],
)
def test_the_config_s_prices(fleet, rule, priced, reported, unknown):
    fleet.store(request(), request("b", reported_nano=10**9, session="s2"), request("c", model="house-9", session="s3"))
    fleet.configure(f"[[prices]]\n{rule}")
    assert fleet.column("spend", "session", "cost_usd") == {"s1": priced, "s2": reported, "s3": unknown}
    assert fleet.report("spend").total["unpriced_tokens"] == (0 if unknown else 3000)


@pytest.mark.parametrize(("glob", "known", "unknown"), [("claude-*", 0.5, 0.5), ("claude-opus-*", 0.5, 1)])
def test_a_multiplier_reaches_totals_that_name_no_model(fleet, glob, known, unknown):
    for session in ("s1", "s2"):
        fleet.store(Rollup(Context("claude-status", session=session), NINE, "line", session, "1", cost_nano=10**9))
    fleet.store(request())
    fleet.configure(f'[[prices]]\nmodel = "{glob}"\nmultiplier = 0.5')
    assert fleet.column("spend", "session", "cost_usd") == {"s1": known, "s2": unknown}


def test_what_only_a_stream_shows_takes_the_transcript_s_branch(fleet):
    stream = replace(SESSION, source="claude-stream")
    fleet.store(request(branch="fix"), request(source=stream.source), request("msg_B", source=stream.source))
    fleet.store(Rollup(stream, NINE, "result", "s1", "1", cost_nano=10**9))
    assert only(fleet, "branch", "session") == ("fix", "s1")
