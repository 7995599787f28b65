"""Spark gives the store's answers from the lake. `SPARK_TEST_MASTER` runs this on a cluster, or by Spark Connect."""

import json
import os
from random import Random

import pytest

from telemetry import cli
from telemetry.analytics import catalog
from telemetry.analytics.together import run_reports
from tests.lake.sightings import request_rows, spread
from tests.lake.world import QUESTIONS, assert_same, assert_same_rows

pytestmark = pytest.mark.skipif(
    not os.environ.get("REQUIRE_SPARK"), reason="needs Java, the spark extra and minutes: run `python dev.py spark`"
)
MASTER = os.environ.get("SPARK_TEST_MASTER", "local[2]")
WINDOW = {"since": "2026-05-20", "tz": "America/Los_Angeles"}


@pytest.fixture(scope="module", autouse=True)
def on_loopback():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_SUBMIT_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # quicker over a short life
        yield


@pytest.fixture(scope="module")
def engines(world):
    with world.engine(world.lake, MASTER, **WINDOW) as spark, world.engine(**WINDOW) as store:
        yield spark, store


@pytest.fixture(scope="module")
def answers(engines):
    return [run_reports(engine, QUESTIONS) for engine in engines]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_report_is_the_same_on_spark(answers, question):
    on_spark, from_store = (each[question] for each in answers)
    assert from_store.rows
    assert_same(on_spark, from_store)


@pytest.mark.parametrize("view", [view.name for view in catalog.public_views() if view.name != "rejects"])
def test_a_view_is_the_same_on_spark(engines, view):
    def order(row):
        return [f"{value:.6f}" if isinstance(value, float) else str(value) for value in row.values()]

    assert_same_rows(*(sorted(engine.rows(f"select * from {view}"), key=order) for engine in engines))


@pytest.mark.parametrize(
    "query",
    [
        "select cast(labels as varchar) as text from (select map(['a', 'b c', 'n'], ['1,2', 'it''s', '']) as labels)",
        "select strftime(cast('2027-01-03' as date), '%G-W%V') as week, 9007199254740993 // 1 as whole",
        "select arg_max(v, k) as last from (values (1, 'a'), (2, null)) as t (k, v)",
        r"select regexp_matches('a.b', '^(?s:a\.b)$') as fits, 'a\n' as text, make_timestamp(1500000) as at",
    ],
)
def test_spark_reads_duckdbs_dialect_with_its_meaning(engines, query):
    spark, store = engines
    assert spark.rows(query) == store.rows(query)


def test_spark_merges_requests_as_a_store_does(new_fleet, tmp_path):
    whole = spread(Random(7), new_fleet, tmp_path, requests=300)
    assert request_rows(whole, tmp_path, MASTER) == request_rows(whole)


def test_the_commands_run_on_spark(world, capsys):
    def rows(*args):
        assert cli.run([*args, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["rows"]

    query = "select model, count(*), max(occurred_at) from spend where occurred_at < $now and model <> $m group by all"
    for command in (["report", "vitals"], ["sql", f"{query} order by 1", "--param", "m=it's"]):
        expected = rows(*command, "--db", str(world.workspace.db))
        assert_same_rows(rows(*command, "--lake", str(world.lake), "--spark", MASTER), expected)


@pytest.mark.parametrize(
    ("master", "query", "message"),
    [
        ("lokal", "select 1", "is no Spark master"),
        (MASTER, "drop table spend", "Only one SELECT"),
        (MASTER, "select nothing", "The query failed"),
        (MASTER, "select jaro_similarity('a', 'b')", "Without --spark"),
    ],
)
def test_a_mistake_gets_one_message(world, capsys, master, query, message):
    assert cli.run(["sql", query, "--lake", str(world.lake), "--spark", master]) == 2
    assert message in capsys.readouterr().err


def test_without_java_the_message_says_what_to_install(world, capsys, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", "")
    assert cli.run(["report", "spend", "--lake", str(world.lake), "--spark", "local[2]"]) == 2
    assert "Java 17 or later. Install it" in capsys.readouterr().err
