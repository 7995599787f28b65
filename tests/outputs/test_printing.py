import csv
import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pytest

from telemetry.answers import Answer, Remark
from telemetry.outputs.cells import cell
from telemetry.outputs.printing import render, show

SPEND = Answer(
    report="spend",
    params={
        "by": ["team"],
        "since": datetime(2026, 6, 28, 22, tzinfo=UTC),
        "until": datetime(2026, 7, 5, 22, tzinfo=UTC),
        "tz": "Europe/Berlin",
        "prices": "list",
    },
    data_through=datetime(2026, 7, 5, 18, 2, 11),
    remarks=[Remark("unpriced_model", "acme-1 has no price.", 3)],
    columns=["team", "cost_usd", "total_tokens"],
    rows=[
        {"team": "PAY", "cost_usd": 1204.5, "total_tokens": 1200000},
        {"team": "WEB", "cost_usd": None, "total_tokens": 3},
    ],
    total={"cost_usd": 1204.5, "total_tokens": 1200003},
)


def one(value, column="name"):
    return Answer(report="sql", params={}, columns=[column], rows=[{column: value}])


def test_a_table_names_its_window_zone_total_and_prices():
    assert render(SPEND, "table").splitlines() == [
        "spend by team: 2026-06-29 to 2026-07-05 (Europe/Berlin)",
        "",
        "team         cost    total tokens",
        "------  ---------  --------------",
        "PAY     $1,204.50       1,200,000",
        "WEB             -               3",
        "------  ---------  --------------",
        "Total   $1,204.50       1,200,003",
        "",
        "Costs are list-price estimates, not an invoice.",
        "Data through 2026-07-05 20:02:11.",
    ]


def test_markdown_is_a_heading_and_a_table():
    assert render(SPEND, "markdown").splitlines()[:7] == [
        "### spend by team: 2026-06-29 to 2026-07-05 (Europe/Berlin)",
        "",
        "| team | cost | total tokens |",
        "| --- | ---: | ---: |",
        "| PAY | $1,204.50 | 1,200,000 |",
        "| WEB | - | 3 |",
        "| **Total** | **$1,204.50** | **1,200,003** |",
    ]


def test_a_comparison_shows_the_main_figures_change_and_both_windows():
    before = {"previous_since": datetime(2026, 6, 21, 22, tzinfo=UTC), "previous_until": SPEND.params["since"]}
    row = {"team": "PAY", "merged": 3, "p50_seconds": 90, "previous_merged": 1, "change_merged": 2}
    row |= {"previous_p50_seconds": 20, "change_p50_seconds": 70}
    params = SPEND.params | before | {"where": {"repo": ["a", "b"]}}
    lines = render(Answer(report="pulls", params=params, columns=list(row), rows=[row]), "markdown").splitlines()
    assert lines[0].endswith(
        "where repo=a or b: 2026-06-29 to 2026-07-05 (Europe/Berlin), against 2026-06-22 to 2026-06-28"
    )
    assert lines[2] == "| team | merged | p50 | previous p50 | change in p50 |"
    assert lines[4] == "| PAY | 3 | 1m 30s | 20s | +1m 10s |"


def test_json_is_the_envelope():
    document = json.loads(render(SPEND, "json"))
    assert list(document) == ["schema_version", "report", "params", "data_through", "remarks", "rows", "total"]
    assert (document["params"]["since"], document["data_through"]) == ("2026-06-28T22:00:00Z", "2026-07-05T18:02:11Z")
    assert document["remarks"] == [{"code": "unpriced_model", "message": "acme-1 has no price.", "count": 3}]
    assert document["rows"] == SPEND.rows
    assert "total" not in json.loads(render(one(1), "json"))


def test_remarks_stay_out_of_the_data(capsys):
    show(SPEND, "csv")
    assert capsys.readouterr() == (
        "team,cost_usd,total_tokens\r\nPAY,1204.5,1200000\r\nWEB,,3\r\n",
        "Note: acme-1 has no price.\n",
    )


@pytest.mark.parametrize(
    ("column", "value", "shown"),
    [
        ("p50_seconds", 0.44, "0.4s"),
        ("p50_seconds", 42.4, "42s"),
        ("p50_seconds", 59.7, "1m 0s"),
        ("p50_seconds", 252, "4m 12s"),
        ("p50_seconds", 3599.9, "1h 0m"),
        ("p50_seconds", 86_399, "1d 0h"),
        ("p50_seconds", -273_600, "-3d 4h"),
        ("cost_usd", -1204.5, "-$1,204.50"),
        ("cost_usd", 0.001, "<$0.01"),
        ("cost_usd", -0.001, "$0.00"),
        ("cost_usd", Decimal("0.30"), "$0.30"),
        ("failed_share", 0.125, "12.5%"),
        ("number", 12345, "12345"),
        ("score", 1200.0, "1,200"),
        ("score", 1e300, "1e+300"),
    ],
)
def test_a_cell_shows_its_columns_unit(column, value, shown):
    assert cell(column, value) == shown


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ("=cmd()", "'=cmd()"),
        ("  @x", "'  @x"),
        ("\tx", "'\tx"),
        ("-1.00", "'-1.00"),
        (Decimal("-1.00"), "-1.00"),
        (-0.00001, "-0.00001"),
        ('a,"b"\rc', 'a,"b"\rc'),
    ],
)
def test_csv_guards_text_and_leaves_numbers(value, field):
    text = render(one(value, "=name"), "csv")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["'=name"], [field]]


def test_terminal_escapes_and_markup_stay_text():
    name = "\x1b[2J\x9b\u202e\n|<b>[a](b)*_x_ snake_case"
    assert "\\x1b[2J\\x9b\\u202e\\n|<b>" in render(one(name), "table")
    assert r"\|\<b\>\[a\](b)\*\_x\_ snake_case |" in render(one(name), "markdown")
    as_json = render(one(name), "json")
    assert json.loads(as_json)["rows"] == [{"name": name}]
    assert not {"\x1b", "\x9b"} & set(as_json)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1.50::decimal(5, 2)", 1.5),
        ("170141183460469231731687303715884105727::hugeint", 2**127 - 1),
        ("'nan'::double", None),
        ("'-inf'::double", None),
        ("date '2026-07-01'", "2026-07-01"),
        ("time '12:30:00'", "12:30:00"),
        ("timestamp '2026-07-01 12:00:00.25'", "2026-07-01T12:00:00.250000Z"),
        ("'infinity'::timestamp", "9999-12-31T23:59:59.999999Z"),
        ("interval 90 second", 90),
        ("[1, null]", [1, None]),
        ("map {date '2026-07-01': [1.5]}", {"2026-07-01": [1.5]}),
        ("{'a': true}", {"a": True}),
        ("'\\xFF'::blob", "ff"),
        ("'00000000-0000-0000-0000-000000000001'::uuid", "00000000-0000-0000-0000-000000000001"),
    ],
)
def test_any_duckdb_value_prints_in_every_format(expression, expected):
    answer = one(duckdb.sql(f"select {expression}").fetchall()[0][0], "cost_usd")
    assert json.loads(render(answer, "json"))["rows"] == [{"cost_usd": expected}]
    assert [len(render(answer, output).splitlines()) for output in ("csv", "table", "markdown")] == [2, 5, 5]
