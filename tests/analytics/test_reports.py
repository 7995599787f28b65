from datetime import date

import pytest

from telemetry.analytics import catalog
from telemetry.errors import TelemetryError
from telemetry.facts import Context, Request

DAY = 86_400_000_000
NINE = 1_780_304_400_000_000  # 2026-06-01T09:00:00Z, a Monday


def spent(usd, ticket, days=0, session="s1"):
    context = Context("otel", session=session, ticket=ticket)
    return Request(context, NINE + days * DAY, f"{ticket} {days}", "claude-opus-4-6", 1, reported_nano=usd * 10**9)


@pytest.fixture
def filled(fleet):
    fleet.store(spent(1, "PAY-1"), spent(2, "WEB-1"), spent(4, "PAY-2", 7, "s2"), spent(8, "OPS-1", 8, "s2"))
    return fleet


def test_the_total_covers_all_rows_whatever_the_grouping_and_the_limit(filled):
    answer = filled.report("spend", "ticket", limit=1)
    assert [row["ticket"] for row in answer.rows] == ["OPS-1"]
    assert (answer.total["cost_usd"], answer.total["sessions"]) == (15, 2)


def test_time_orders_rows_before_cost_does(filled):
    rows = filled.report("spend", "team,week").rows
    assert [(row["week"][-3:], row["team"]) for row in rows] == [
        ("W23", "WEB"),
        ("W23", "PAY"),
        ("W24", "OPS"),
        ("W24", "PAY"),
    ]


@pytest.mark.parametrize(
    ("sort", "teams"),
    [
        ("cost_usd", "OPS PAY WEB"),
        ("+cost_usd", "WEB PAY OPS"),
        ("team:desc", "WEB PAY OPS"),
        ("sessions", "PAY OPS WEB"),
    ],
)
def test_sorting(filled, sort, teams):
    assert [row["team"] for row in filled.report("spend", sort=sort).rows] == teams.split()


def test_values_of_one_dimension_are_alternatives_and_dimensions_narrow(filled):
    where = [("team", "PAY"), ("team", "WEB"), ("session", "s1")]
    assert filled.report("spend", where=where).total["cost_usd"] == 3
    assert filled.report("spend", where=[("day", "2026-06-08"), ("repo", "")]).total["cost_usd"] == 4


def test_comparing_keeps_a_group_that_only_the_period_before_had(filled):
    answer = filled.report("spend", since="2026-W24", until="2026-W24", compare=True)
    changes = {row["team"]: (row["previous_cost_usd"], row["change_cost_usd"]) for row in answer.rows}
    assert changes == {"OPS": (0, 8), "PAY": (1, 3), "WEB": (2, -2)}
    assert answer.total["change_cost_usd"] == 9


def test_comparing_by_day_sets_monday_beside_monday(filled):
    rows = filled.report("daily", since="2026-W24", until="2026-W24", compare=True).rows
    assert {row["day"].day: (row["previous_cost_usd"], row["cost_usd"]) for row in rows} == {8: (3, 4), 9: (0, 8)}


def test_comparing_with_a_quiet_period_gives_the_whole_as_the_change(filled):
    assert filled.report("spend", since="2026-W23", until="2026-W23", compare=True).total["change_cost_usd"] == 3


@pytest.mark.parametrize(("name", "code"), [("phases", "no_runs"), ("merge-latency", "no_pull_requests")])
def test_a_report_whose_source_was_never_read_says_so(filled, name, code):
    assert code in [remark.code for remark in filled.report(name).remarks]


def test_daily_is_spend_by_day(filled):
    days = {row["day"]: row["cost_usd"] for row in filled.report("daily").rows}
    assert days == {date(2026, 6, 1): 3, date(2026, 6, 8): 4, date(2026, 6, 9): 8}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "spnd"}, "spend"),
        ({"name": "spend", "by": "teams"}, "no dimension 'teams'"),
        ({"name": "spend", "where": [("1=1; --", "x")]}, "no dimension"),
        ({"name": "spend", "sort": "money"}, "no column 'money'"),
    ],
)
def test_a_wrong_name_is_explained(filled, options, message):
    with pytest.raises(TelemetryError, match=message):
        filled.report(**options)


def test_a_store_that_was_not_fed_lately_is_remarked_on(filled):
    assert [remark.code for remark in filled.report("spend").remarks] == []
    assert [remark.code for remark in filled.report("spend", now="2099-01-01").remarks] == ["stale_store"]


def own_report(fleet, sql):
    fleet.configure('reports = "in"')
    fleet.write("mine.sql", sql)


def test_a_user_s_file_is_a_report_like_ours(filled):
    own_report(
        filled,
        "\ufeff-- description: The dearest request.\r\n-- dimensions: team, week\r\n-- default: team\r\n"
        "WITH recent AS (SELECT * FROM Spend WHERE occurred_at >= $since AND occurred_at < $until)\r\n"
        "SELECT {by}, max(cost_usd) AS top_usd FROM recent GROUP BY {by} ORDER BY {by}; -- it's done\r\n",
    )
    answer = filled.report("mine", until="2026-06-08", where=[("team", "[PO]*")])
    assert (answer.rows, answer.total) == ([{"team": "PAY", "top_usd": 4}], {"top_usd": 4})


def test_a_user_s_report_cannot_read_files(filled):
    own_report(filled, f"select * from read_text('{filled.config}')")
    with pytest.raises(TelemetryError, match="read_text is not allowed"):
        filled.report("mine")


@pytest.mark.parametrize("name", sorted(catalog.names("reports")))
def test_each_report_runs_on_an_empty_store_and_documents_its_columns(fleet, name):
    fleet.store()
    answer, report = fleet.report(name), catalog.read_report(catalog.report_files(None)[name])
    assert answer.rows == []
    assert set(answer.columns) - set(report.words("dimensions")) <= set(report.columns)


@pytest.mark.parametrize(("tokens", "words"), [(1, "leaves out 1 token of"), (1200, "leaves out 1,200 tokens of")])
def test_a_remarks_words_agree_with_its_count(fleet, tokens, words):
    fleet.store(Request(Context("otel", session="a"), 1_780_272_000_000_000, "r", "unheard-of", tokens))
    assert words in fleet.report("spend").remarks[0].message
