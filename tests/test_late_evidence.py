"""Figures that rest on a record in another file or a later ingest, in the store and in its lake."""

import os

import pytest
from pytest import approx

from telemetry.analytics.periods import parse_window
from telemetry.analytics.together import Question, run_reports
from telemetry.lake import engine_maker
from telemetry.lake.publishing import publish
from tests.sources import agent_records as made
from tests.sources import catalyst_records as catalyst
from tests.sources.agent_records import at, codex_count, codex_line, codex_record, codex_start
from tests.sources.otlp.exports import CLAUDE, api_request, logs, span, traces


def dollars(fleet, by, lake=None):
    workspace = fleet.workspace
    with engine_maker(lake, None)(workspace, parse_window(workspace.config), None) as engine:
        rows = run_reports(engine, {"spend": Question("spend", [by])})["spend"].rows
    return {str(row[by]): row["cost_usd"] for row in rows}


def assert_dollars(fleet, by, expected):
    publish(fleet.workspace, fleet.folder / "lake")
    assert dollars(fleet, by) == approx(expected)
    assert dollars(fleet, by, fleet.folder / "lake") == approx(expected)


def feed(fleet, name, lines, step):
    """Ingests a growing file `step` lines at a time. It is last written on 9 June."""
    for start in range(0, len(lines), step):
        path = fleet.append(name, lines[start : start + step])
        os.utime(path, (made.us(start, day=9) / 1e6,) * 2)
        fleet.ingest(path)


def reply(name, day=1):
    """Costs $0.01."""
    return made.transcript_line(message=made.message(name), timestamp=at(0, day))


@pytest.mark.parametrize("step", [1, 99])
@pytest.mark.parametrize(("first", "second"), [("k1", "k2"), (None, None)])
def test_a_codex_turns_records_replace_its_counts(fleet, first, second, step):
    lines = [*codex_start(turn=first), codex_count(1), codex_count(2), codex_record("resp_1", first, requests=3)]
    lines += [codex_count(3), codex_line("turn_context", turn_id=second), codex_count(4)]
    feed(fleet, "rollout.jsonl", lines, step)
    assert_dollars(fleet, "session", {"t1": 4 * 0.0045})


def test_a_codex_record_may_follow_its_turn(fleet):
    lines = [*codex_start(), codex_count(1), codex_line("turn_context", turn_id="k2"), codex_count(2)]
    feed(fleet, "rollout.jsonl", [*lines, codex_record("resp_1", "k1", requests=3), codex_count(3)], 99)
    assert dollars(fleet, "session") == approx({"t1": 5 * 0.0045})


def test_a_codex_parents_records_replace_the_counts_that_its_fork_replays(fleet):
    fork = [codex_start("t0", day=2)[0], *codex_start(day=2), codex_count(1, day=2)]
    feed(fleet, "fork.jsonl", fork, 99)
    assert dollars(fleet, "session") == approx({"t0": 0.0045})
    feed(fleet, "parent.jsonl", [*codex_start(), codex_record("resp_1", requests=3), codex_count(1)], 99)
    assert dollars(fleet, "session") == approx({"t1": 3 * 0.0045})


@pytest.mark.parametrize("step", [1, -1])
def test_catalysts_own_session_id_links_a_transcript_to_its_ticket(fleet, step):
    own = {"catalyst.session.id": "sess_1_ab"}
    events = [
        catalyst.otel(0, "session.started", own, ticket="PAY-1", workflow="wave"),
        catalyst.otel(5, "session.heartbeat", own | {"claude.session.id": "s1"}),
    ]
    signal = {"ticket": "PAY-1", "orchestrator": "wave", "status": "done", "cost": {"costUSD": 7}}
    fleet.write("runs/wave/workers/PAY-1.json", signal | {"startedAt": catalyst.iso(0), "updatedAt": catalyst.iso(9)})
    fleet.write("s1.jsonl", [reply("msg_1")])
    for event in events[::step]:
        fleet.append("events.jsonl", [event])
        fleet.ingest()
        dollars(fleet, "ticket")  # what this keeps must not outlast the next ingest
    assert_dollars(fleet, "ticket", {"PAY-1": 0.01})
    assert dollars(fleet, "orchestrator") == approx({"wave": 0.01})


def test_an_untimed_stream_reply_takes_its_sessions_last_request_else_the_files_time(fleet):
    replies = [made.stream_line("assistant", message=made.message(name)) for name in ("msg_1", "msg_9")]
    feed(fleet, "run.jsonl", [made.init(), *replies], 99)
    assert dollars(fleet, "day") == approx({"2026-06-09": 0.02})
    prompt = made.transcript_line("user", message={"content": "more"}, timestamp=at(0, day=5))
    feed(fleet, "s1.jsonl", [reply("msg_1"), reply("msg_2", day=2), prompt], 99)
    assert_dollars(fleet, "day", {"2026-06-01": 0.01, "2026-06-02": 0.02})


def test_an_untimed_stream_reply_keeps_the_nearest_lines_time(fleet):
    replies = [made.stream_line("assistant", message=made.message(name)) for name in ("msg_1", "msg_9")]
    feed(fleet, "run.jsonl", [made.init(), *replies, made.stream_line("user", timestamp=at(0, day=3))], 99)
    feed(fleet, "s1.jsonl", [reply("msg_1"), reply("msg_2", day=4)], 99)
    assert dollars(fleet, "day") == approx({"2026-06-01": 0.01, "2026-06-03": 0.01, "2026-06-04": 0.01})


def test_a_span_without_a_request_id_counts_until_an_event_describes_its_session(fleet):
    usage = {"session.id": "s1", "model": made.OPUS, "input_tokens": 1000, "output_tokens": 2000}
    spans = traces(span("claude_code.llm_request", usage), resource=CLAUDE)
    feed(fleet, "spans.jsonl", [spans, spans], 1)
    assert dollars(fleet, "basis") == approx({"priced": 0.055})
    feed(fleet, "s1.jsonl", [reply("msg_1")], 99)
    assert dollars(fleet, "source") == approx({"otel": 0.055})
    feed(fleet, "events.jsonl", [logs(api_request(None, 1, cost_usd=0.04), resource=CLAUDE)], 99)
    assert_dollars(fleet, "basis", {"reported": 0.04})


@pytest.mark.parametrize("step", [1, 2, 99])
def test_a_saved_total_that_falls_has_restarted(fleet, step):
    totals = [{"type": "cost-state", "sessionId": "s1", "totalCostUSD": usd} for usd in (0.2, 0.5, 0.1, 0.3)]
    feed(fleet, "s1.jsonl", totals, step)
    assert dollars(fleet, "session") == approx({"s1": 0.8})


def test_data_through_passes_over_a_record_from_the_future(fleet):
    lines = [reply("msg_1"), reply("msg_2", day=2), reply("msg_3") | {"timestamp": "2099-01-01T00:00:00Z"}]
    feed(fleet, "s1.jsonl", lines, 99)
    workspace = fleet.workspace
    publish(workspace, fleet.folder / "lake")
    for lake in (None, fleet.folder / "lake"):
        with engine_maker(lake, None)(workspace, parse_window(workspace.config, now=at(0)), None) as engine:
            assert engine.data_through.timestamp() * 1e6 == made.us(0, day=2)
