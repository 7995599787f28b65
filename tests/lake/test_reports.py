"""The lake answers as one store would that had read everything."""

import json
import sys
from copy import copy

import pytest

from telemetry import cli
from telemetry.api import Telemetry
from tests.lake.world import QUESTIONS, assert_same

WINDOWS = {"all history": {}, "a week": {"since": "2026-W23", "until": "2026-W23", "tz": "America/Los_Angeles"}}


@pytest.fixture(scope="module", params=WINDOWS.values(), ids=WINDOWS)
def answers(request, world):
    merged = copy(world)
    merged.workspace = world.merged
    return world.answers(world.lake, **request.param), merged.answers(**request.param), world.answers(**request.param)


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_report_is_the_same_from_the_lake_and_from_merged_stores(answers, question):
    from_lake, from_merged, from_store = (each[question] for each in answers)
    assert from_store.rows or from_store.params["since"]
    assert_same(from_lake, from_store)
    assert_same(from_merged, from_store)


def test_the_commands_read_a_lake_and_ignore_the_store(world, tmp_path, capsys):
    def rows(*args):
        assert cli.run([*args, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["rows"]

    store, lake = ["--db", str(world.workspace.db)], ["--db", str(tmp_path / "none.db"), "--lake", str(world.lake)]
    query = (
        "select name, count(*) as n, max(occurred_at) as last_at from events where name <> $no group by 1 order by 1"
    )
    for command in (["report", "spend", "--by", "model"], ["sql", query, "--param", "no=x"], ["sql", "--schema"]):
        assert rows(*command, *lake) == rows(*command, *store) != []
    assert not (tmp_path / "none.db").exists()


def test_the_python_api_publishes_and_reads(world, tmp_path):
    own = Telemetry(world.workspace.db)
    assert own.publish(tmp_path).rows > 0
    assert Telemetry().report("tools", lake=tmp_path).equals(own.report("tools"))
    assert Telemetry().sql("select count(*) from spend", lake=tmp_path).equals(own.sql("select count(*) from spend"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["report", "spend", "--lake", "nowhere"], "There is no lake at"),
        (["report", "spend", "--lake", ""], "path is empty"),
        (["report", "spend", "--lake", "a", "--fresh"], "--lake ignores"),
        (["report", "spend", "--spark", "local[2]"], "add --lake"),
        (["publish", "a*"], "read as a pattern"),
        (["publish", "ftp://127.0.0.1/lake"], "a folder or s3://"),
        (["publish", "lake", "--db", "missing.db"], "There is no store"),
    ],
)
def test_a_mistake_gets_one_message_and_makes_nothing(args, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.run(args) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_without_the_extras_the_message_says_what_to_install(world, capsys, monkeypatch):
    for module in ("telemetry.lake.spark", "s3fs"):
        monkeypatch.setitem(sys.modules, module, None)
    assert cli.run(["report", "spend", "--lake", str(world.lake), "--spark", "local[2]"]) == 2
    assert cli.run(["publish", "s3://bucket/lake"]) == 2
    errors = capsys.readouterr().err
    assert "pip install '.[spark]'" in errors
    assert "pip install '.[s3]'" in errors
