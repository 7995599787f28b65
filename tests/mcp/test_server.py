"""The MCP server, through the SDK's own client."""

import json
import sys
import time

import psutil
import pytest
from mcp import Client, StdioServerParameters

from telemetry import cli
from telemetry.facts import Context, Request
from telemetry.mcp.server import Server

pytestmark = pytest.mark.anyio

NOON, NOW = 1_782_907_200_000_000, "2026-07-02T00:00:00Z"
ENDLESS = "select sum(hash(a.range + b.range)) from range(1000000) a, range(1000000) b"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def shop(fleet, monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "")  # the server sets it; this takes it back afterwards
    fleet.store(
        Request(Context("otel", session="a", ticket="PAY-1"), NOON, "r1", "m", 10, reported_nano=3 * 10**9),
        Request(Context("otel", session="b", ticket="WEB-1"), NOON, "r2", "m", 5, reported_nano=2 * 10**9),
    )
    return fleet


def connect(fleet, **options):
    return Client(Server(lambda: fleet.workspace, **options))


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_the_command_serves_over_stdio_from_any_folder(shop):
    shop.write("random.py", "raise SystemExit('a file of the project was imported')")
    args = ["-P", "-m", "telemetry", "mcp", "--db", str(shop.db)]
    async with Client(StdioServerParameters(command=sys.executable, args=args, cwd=shop.root)) as client:
        tools = (await client.list_tools()).tools
        assert (await answer(client, "report", name="spend"))["total"]["cost_usd"] == 5
    assert [tool.name for tool in tools] == ["summary", "reports", "report", "timeline", "schema", "sql"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert all(field["description"] for tool in tools for field in tool.input_schema["properties"].values())


async def test_answers_are_the_commands_json(shop, capsys):
    query = "select ticket, occurred_at, 1.50 as exact from spend where ticket = $t"
    cases = [
        (["report"], "reports", {}),
        (["sql", "--schema"], "schema", {}),
        (["timeline", "pay-1"], "timeline", {"ticket": "pay-1"}),
        (["sql", query, "--param", "t=WEB-1"], "sql", {"query": query, "params": {"t": "WEB-1"}}),
        (
            ["report", "spend", "--by", "day", "--where", "ticket=PAY-*", "--since", "7d", "--now", NOW],
            "report",
            {"name": "spend", "by": ["day"], "where": {"ticket": "PAY-*"}, "since": "7d", "now": NOW},
        ),
    ]
    async with connect(shop) as client:
        for command, tool, arguments in cases:
            assert cli.run([*command, "--json", "--db", str(shop.db)]) == 0
            printed = json.loads(capsys.readouterr().out)
            assert printed["rows"]
            assert await answer(client, tool, **arguments) == printed


async def test_the_summary_says_how_old_the_data_is(shop):
    async with connect(shop) as client:
        fresh = await answer(client, "summary")
        later = await answer(client, "summary", now="2100-01-01T00:00:00Z")
    assert (fresh["sessions_count"], fresh["stale"], later["stale"]) == (2, False, True)
    assert fresh["age_seconds"] < 600 < later["age_seconds"]


async def test_limits_and_mistakes_are_explained(shop):
    async with connect(shop) as client:
        for tool, arguments, rows in [
            ("sql", {"query": "select * from range(5000)"}, 100),
            ("report", {"name": "spend", "by": ["ticket"], "limit": 1}, 1),
        ]:
            cut = await answer(client, tool, **arguments)
            assert (len(cut["rows"]), cut["remarks"][-1]["code"]) == (rows, "rows_cut")
        assert await refusal(client, "report", name="spned") == "There is no report 'spned'. Did you mean 'spend'?"
        assert "soon" in await refusal(client, "report", name="spend", since="soon")
        assert "group_by" in await refusal(client, "report", name="spend", group_by=["day"])
        assert "Only one SELECT" in await refusal(client, "sql", query="create table t as select 1")
        assert "1000" in await refusal(client, "sql", query="select 1", limit=1001)
        assert "1,000,000 characters" in await refusal(client, "sql", query="select repeat('x', 2000000)")


async def test_a_query_is_killed_at_the_time_limit_and_the_next_one_runs(shop):
    server = Server(lambda: shop.workspace, max_seconds=2)
    async with connect(shop) as patient, Client(server) as hasty:
        await answer(patient, "reports")
        before, started = psutil.Process().children(), time.monotonic()
        assert await refusal(hasty, "sql", query=ENDLESS) == "The query ran for over 2 seconds. Narrow it down."
        assert time.monotonic() - started < 20
        assert len(psutil.Process().children()) == len(before) - 1
        assert (await answer(patient, "sql", query="select 1 as one"))["rows"] == [{"one": 1}]


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "telemetry.mcp.server")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert cli.run(["mcp"]) == 2
    assert "needs the `mcp` extra" in capsys.readouterr().err
