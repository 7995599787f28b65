"""One small file of every source, and ways to change every value in it and to ask every question of it."""

import json
import sqlite3
from contextlib import closing

from telemetry.analytics.catalog import public_views
from telemetry.analytics.reports import list_reports
from telemetry.cli import run
from tests.pull.servers import rest_pull, rest_review
from tests.sources import agent_records as agents
from tests.sources import catalyst_records as catalyst
from tests.sources.agent_records import at
from tests.sources.otlp import exports as otlp

NOW = "2026-06-02T00:00:00Z"
CONFIG = """
ticket_prefixes = ["PAY"]

[[teams]]
name = "Zahlungsprüfung"
match = { project = ["PAY"] }

[[budgets]]
team = "Zahlungsprüfung"
period = "week"
usd = 0.01

[checks]
max_unpriced_tokens = 0
max_phase_p90 = { implementing = "1m" }
max_merge_p90 = "1m"
max_open_pr_age = "1m"
max_stalled = 0
max_session_errors = 0
max_session_usd = 0.01
"""

_MARCH_TO_JUNE = 91 * catalyst.DAY
_COST = {"costUSD": 0.5, "inputTokens": 10, "outputTokens": 20, "cacheReadTokens": 30, "model": agents.OPUS}
_PULL = {"number": 7, "url": catalyst.url(), "prOpenedAt": at(10), "mergedAt": at(20), "ciStatus": "merged"}
_RESOURCE = {"team": "web", "user.id": "zoë", "linear.key": "PAY-1", "host.name": "build", "branch": "pay-1-fix"}
_TOOL_USE = {"type": "tool_use", "id": "toolu_ID", "name": "Bash", "input": {}}
_FAILURE = {"content": [{"type": "tool_result", "tool_use_id": "toolu_ID", "is_error": True}]}
_USAGE = {
    "cache_read_input_tokens": 300,
    "cache_creation_input_tokens": 40,
    "cache_creation": {"ephemeral_1h_input_tokens": 40},
    "server_tool_use": {"web_search_requests": 1},
    "speed": "standard",
    "iterations": [{"type": "compaction", "input_tokens": 5, "model": agents.HAIKU}],
}


def _minute(minute):
    return _MARCH_TO_JUNE + 60 * minute


def _transcript(kind, **fields):
    return agents.transcript_line(kind, "transcript-ID", **fields)


# `numbered` replaces ID, and the ticket, so that copies of a sample are the work of different sessions.
SAMPLES = {
    "claude-transcript": [
        _transcript("assistant", requestId="req_ID", message=agents.message("msg_ID", content=[_TOOL_USE], **_USAGE)),
        _transcript("user", message=_FAILURE),
        _transcript("system", subtype="turn_duration", durationMs=4000, uuid="turn-ID"),
        _transcript("pr-link", prRepository="acme/shop", prUrl=catalyst.url()),
        _transcript("cost-state", totalCostUSD=0.5, modelUsage={agents.OPUS: {"inputTokens": 9000, "costUSD": 0.5}}),
    ],
    "claude-stream": [
        agents.init("stream-ID"),
        agents.stream_line("assistant", "stream-ID", timestamp=at(1), message=agents.message("msg_stream_ID")),
        agents.result("result-ID", 0.25, 4000, 4000, "stream-ID") | {"duration_ms": 900, "is_error": True},
    ],
    "claude-status": [
        agents.status_line(0.125, "status-ID", version="2.1.300", pr={"url": catalyst.url()})
        | {"cost": {"total_cost_usd": 0.125, "total_duration_ms": 900}}
    ],
    "codex-rollout": [
        agents.codex_line(
            "session_meta", id="thread-ID", cwd="/w/café", git={"branch": "pay-1", "repository_url": catalyst.url()}
        ),
        agents.codex_line("turn_context", turn_id="turn-ID", model="gpt-5.4"),
        agents.codex_line("response_item", type="function_call", call_id="call-ID", name="shell"),
        agents.codex_line("event_msg", type="exec_command_end", call_id="call-ID", exit_code=1),
        agents.codex_record("resp_ID", "turn-ID"),
        agents.codex_count(1),
        agents.codex_line("event_msg", 2, type="task_complete", turn_id="turn-ID", duration_ms=900),
    ],
    "castellan-status": [
        agents.castellan_status(
            at(30), socket="/run/ID.sock", vitals={"circulation_score": 0.5, "cold_zone_count": 2, "pane_pulse": 1.5}
        )
    ],
    "castellan-stream": [
        {"type": "episode_start", "ts": at(0), "episode_id": "episode-ID"},
        {"type": "cost_rollup", "ts": at(1), "data": {"tick_usd": 0.75, "session_usd": 0.75, "session_tokens": 70}},
    ],
    "castellan-history": [{"vitals_count": 3, "session_cost": {"usd": 0.1}, "recent_events": [{"kind": "deposit"}]}],
    "catalyst-events": [
        catalyst.flat(_minute(0), "worker-dispatched"),
        catalyst.change(_minute(5), "dispatched", "implementing"),
        catalyst.flat(_minute(9), "worker-phase-advanced", changes=[{"ts": at(8), "worker": "PAY-1", "to": "done"}]),
        catalyst.flat(_minute(10), "worker-pr-created", pr=7, url=catalyst.url()),
        catalyst.flat(_minute(11), "attention-raised", attentionType="needs-input"),
        catalyst.merge(_minute(21), _minute(20)),
        catalyst.end(_minute(30), "plan", duration_seconds=120) | {"id": "event-ID", "resource": _RESOURCE},
        catalyst.otel(_minute(31), "session.context", {"claude.session.id": "context-ID"}, cost_usd=2.0),
        catalyst.flat(_minute(32), "heartbeat"),
    ],
    "catalyst-signal": [
        catalyst.signal("done", _minute(0), _minute(8), {"implementing": _minute(5)}, pid=4242, pr=_PULL, cost=_COST)
        | {"worktreePath": "/w/café", "host": {"name": "build"}, "catalystSessionId": "sess_ID"}
    ],
    "catalyst-phase": [catalyst.phase_file("verify", "done", _minute(40), _minute(45), _minute(45))],
    "catalyst-state": [
        catalyst.state(
            {"PAY-1": {"status": "done", "branch": "pay-1", "updatedAt": at(8), "pr": _PULL, "usage": _COST}},
            attention=[{"type": "needs-input", "ticketId": "PAY-1", "since": at(6)}],
            updatedAt=at(50),
        )
    ],
    "github": [
        rest_pull(8, state="closed", created_at=at(1), updated_at=at(9), merged_at=at(9), closed_at=at(9)),
        rest_review(8, "bo", "00:00", submitted_at=at(5)),
    ],
    "otel": [
        otlp.logs(otlp.api_request("req_otel_ID", more={"session.id": "otel-ID"}), resource=otlp.CLAUDE | _RESOURCE),
        otlp.logs(otlp.event("tool_result", 1, {"session.id": "otel-ID"}, tool_name="Bash", success="false")),
        otlp.logs(otlp.codex_event(more={"conversation.id": "codex-ID"}, input_token_count=500)),
        otlp.metrics(otlp.metric(otlp.CUMULATIVE, otlp.point(0.5, 5, more={"session.id": "otel-ID"}))),
        otlp.traces(otlp.chat(more={"response.id": "chat-ID"})),
    ],
}
DATABASE = {
    "sessions": {
        "session_id": "sess_ID",
        "workflow_id": "wave",
        "ticket_key": "PAY-1",
        "skill_name": "phase-plan",
        "started_at": at(0),
        "completed_at": at(9),
        "cwd": "/w/café",
        "git_branch": "pay-1",
        "claude_session_id": "database-ID",
    },
    "session_metrics": {"session_id": "sess_ID", "cost_usd": 0.5, "input_tokens": 10, "updated_at": at(9)},
    "session_prs": {"session_id": "sess_ID", "pr_number": 7, "pr_url": catalyst.url(), "merged_at": at(20)},
}


def numbered(sample, number):
    text = json.dumps(sample).replace("ID", str(number)).replace("PAY-1", f"PAY-{number}")
    return json.loads(text.replace("wave", f"wave{number}").replace("cme/", f"cme{number}/"))


def rewritten(value, change):
    """A copy in which `change` has had its turn at each value, from the inside out."""
    if isinstance(value, dict):
        return change({key: rewritten(item, change) for key, item in value.items()})
    return change([rewritten(item, change) for item in value] if isinstance(value, list | tuple) else value)


def with_each_field(value, replacement):
    """One copy for each field, at any depth, that has `replacement` in its place."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: new} for new in (replacement, *with_each_field(item, replacement)))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in with_each_field(item, replacement))


def write_database(path, copies):
    with closing(sqlite3.connect(path)) as connection, connection:
        for table in copies[0]:
            connection.execute(f"create table {table} ({', '.join(copies[0][table])})")
            marks = ", ".join("?" * len(copies[0][table]))
            connection.executemany(f"insert into {table} values ({marks})", [[*row[table].values()] for row in copies])


def questions(fleet):
    """Each command line that reads the store, in its default format."""
    clock = ["--now", NOW]
    for report in list_reports(fleet.workspace).rows:
        yield ["report", report["name"], *clock]
    views = (f"select to_json(each) as found from {view.name} as each" for view in public_views())
    yield ["sql", f"select * from ({' union all '.join(views)}) order by hash(found) limit 200"]
    yield ["report", "spend", "--by", "model,user,host,agent,repo,branch,directory,session,label:team"]
    yield from ([], ["check", *clock], ["doctor", *clock], ["export", "--week", "2026-W23", "--detail"])


def ask(fleet, *args):
    return run([*map(str, args), "--db", str(fleet.db), "--config", str(fleet.config)])


def export_all(fleet):
    """Writes each kind of file that is made from the store, beside it."""
    for form in ("csv", "json", "xlsx", "focus"):
        out = fleet.folder / f"statement.{form}"
        assert ask(fleet, "export", "--week", "2026-W23", "--detail", "--format", form, "--out", out) == 0
    assert ask(fleet, "close", "2026-W23") == 0
    assert ask(fleet, "publish", fleet.folder / "lake") == 0
