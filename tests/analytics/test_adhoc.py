from datetime import UTC, datetime

import pytest

from telemetry.analytics import guard
from telemetry.analytics.adhoc import describe_views
from telemetry.errors import TelemetryError
from telemetry.facts import Context, Event

CONTRACT_VIEWS = "events snapshots vitals cost_rollups sessions spend phase_visits pull_requests tickets rejects"


@pytest.fixture
def filled(fleet):
    fleet.store(Event(Context("catalyst", ticket="PAY-1"), 1_780_304_400_000_000, "heartbeat", id="1"))
    return fleet


def test_a_view_has_real_times_and_takes_parameters(filled):
    rows = filled.sql("select occurred_at, '$now' as t from EVENTS where ticket = $t and occurred_at < $now", t="PAY-1")
    assert rows == [{"occurred_at": datetime(2026, 6, 1, 9, tzinfo=UTC), "t": "$now"}]


def test_repeated_column_names_lose_no_value(filled):
    assert filled.sql("select 1 as a, 2 as a") == [{"a": 1, "a_2": 2}]


def test_every_column_of_every_view_is_described(filled):
    rows = describe_views(filled.workspace).rows
    assert {row["view"] for row in rows} >= set(CONTRACT_VIEWS.split())
    assert [row for row in rows if not row["description"]] == []


@pytest.mark.parametrize("query", ["show tables", "describe events", "summarize events", "from events"])
def test_duckdb_s_ways_to_look_around_work(filled, query):
    assert filled.sql(query)


@pytest.mark.parametrize(
    "query",
    [
        "copy (select 1) to '{target}'",
        "with x as (copy (select 1) to '{target}') select 1",
        "select * from json_execute_serialized_sql(json_serialize_sql('select 1'))",
        "select 1; copy (select 1) to '{target}'",
        "select * from read_text('{config}')",
        "select * from '{table}'",
        "attach '{target}'",
        "install httpfs",
        "set enable_external_access = true",
        "delete from events",
    ],
)
def test_a_query_can_only_read_the_views(filled, query):
    target, table = filled.folder / "out.csv", filled.write("secret.csv", "a,b\n1,2\n")
    with pytest.raises(TelemetryError):
        filled.sql(query.format(target=target, config=filled.config, table=table))
    assert not target.exists()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("selec 1", "not valid SQL"),
        ("select nope from events", "nope"),
        ("select $x", "--param x="),
        ("", "one SELECT"),
    ],
)
def test_a_wrong_query_is_explained(filled, query, message):
    with pytest.raises(TelemetryError, match=message):
        filled.sql(query)


@pytest.mark.parametrize(
    ("limit", "value", "query", "message"),
    [
        ("MAX_SECONDS", 1, "select sum(hash(range)) from range(1000000000000)", "over 1 seconds"),
        ("MAX_MEMORY", "30MB", "select len(list(md5(range::varchar))) from range(9000000)", "over 30MB"),
        ("MAX_ROWS", 10, "select * from range(11)", "over 10 rows"),
    ],
)
def test_a_query_past_a_limit_is_refused(filled, monkeypatch, limit, value, query, message):
    monkeypatch.setattr(guard, limit, value)
    with pytest.raises(TelemetryError, match=message):
        filled.sql(query)
