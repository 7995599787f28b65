import json

import pytest

from telemetry.facts import Event, RunMark
from telemetry.sources.catalyst.events import EventLog
from telemetry.sources.registry import recognise
from tests.sources.catalyst_records import change, feed, flat, iso, micros, otel, owner, parse

SHAPES = {
    "flat": flat(0, "thing", "pay-1"),
    "flat session": {"ts": iso(0), "event": "thing", "session": "sess_1_ab", "detail": {"ticket": "PAY-1"}},
    "flat daemon": {"ts": iso(0), "event": "a.thing", "ticket": "PAY-1"},
    "bare name": {"ts": iso(0), "name": "a.thing", "ticket": "PAY-1"},
    "attribute": otel(0, "thing", {"linear.issue.identifier": "PAY-1"}),
    "resource": otel(0, "thing", resource={"linear.key": "PAY-1"}),
    "payload": otel(0, "thing", ticket="PAY-1"),
    "heartbeat's payload": otel(0, "thing.heartbeat", ticket="PAY-1"),
    "no body": {"ts": iso(0), "attributes": {"event.name": "thing", **owner()}},
    "hybrid": otel(0, "thing", owner()) | {"event": "thing", "ticket": "PAY-1"},
    "mistyped": flat(0, "thing") | {"orchestrator": {"id": 1}, "detail": "text", "resource": []},
}


@pytest.mark.parametrize("line", SHAPES.values(), ids=SHAPES)
def test_every_shape_is_one_event(line):
    assert recognise(line) is EventLog
    [event] = parse(EventLog, line, Event)
    assert "thing" in event.name
    assert (event.at_us, event.context.ticket) == (micros(0), "PAY-1")


@pytest.mark.parametrize("name", ["heartbeat", "attention-raised", "session-started"])
def test_a_flat_name_is_enough_to_know_the_log(name):
    assert recognise({"ts": iso(0), "event": name}) is EventLog


@pytest.mark.parametrize(
    "line",
    [
        {"ts": iso(0), "event": "episode_start", "episode": 1},
        {"ts": iso(0), "id": "msg-1", "from": "PAY-1", "to": "all", "type": "info", "body": "chat"},
        {"ts": iso(0), "level": "info", "name": "app.server", "msg": "listening"},
    ],
)
def test_other_logs_are_not_claimed(line):
    assert not EventLog.recognises(line)


def test_what_poses_as_a_ticket_or_an_orchestrator_is_neither():
    [event] = parse(EventLog, otel(0, "phase.plan.complete.execution-core", owner("execution-core", "sess_1_ab")))
    assert (event.context.ticket, event.context.orchestrator) == (None, None)


def test_an_end_is_read_from_its_name_alone():
    [mark] = parse(EventLog, otel(0, "phase.monitor-merge.turn-cap-exhausted.PAY-1"), RunMark)
    assert (mark.context.ticket, mark.previous, mark.detail) == ("PAY-1", "monitor-merge", "turn-cap-exhausted")


@pytest.mark.parametrize("ts", ["", "soon", None, {}])
def test_an_unknown_time_keeps_the_event_and_marks_nothing(ts):
    [event] = parse(EventLog, change(0, "planning", "shipping") | {"ts": ts})
    assert (event.name, event.at_us) == ("worker-status-change", None)


def test_free_text_is_not_kept():
    line = otel(0, "github.pr_review.submitted", body="hunter2", reason="the key is hunter2", status="ok", lines=3)
    line["body"]["message"] = "hunter2"
    [event] = parse(EventLog, line)
    assert json.loads(event.payload) == {"status": "ok", "lines": 3}


@pytest.mark.parametrize(
    ("line", "session"),
    [
        (
            otel(0, "session.started", {"claude.session.id": "s1", "catalyst.session.id": "sess_1"}, ticket="PAY-1"),
            "s1",
        ),
        (otel(0, "worker.session.resumed", ticket="PAY-1", session_id="s1"), "s1"),
        (flat(0, "agent.checkin", session_id="sess_1_ab"), None),
    ],
)
def test_only_the_agents_own_session_is_linked(line, session):
    [event] = parse(EventLog, line, Event)
    assert (event.context.session, event.context.ticket) == (session, "PAY-1")


def test_mirrored_lines_count_once_and_a_shared_trace_means_nothing(fleet):
    lines = [otel(0, "node.heartbeat") | {"id": name, "traceId": "t", "spanId": "s"} for name in "ab"]
    fleet.write("here.jsonl", [*lines, flat(0, "heartbeat")])
    fleet.write("mirror.jsonl", [flat(0, "heartbeat"), lines[0] | {"observedTs": iso(9)}])
    fleet.ingest()
    assert fleet.summary()["events_count"] == 3


def test_a_spliced_or_nameless_line_costs_only_itself(fleet):
    good = json.dumps(flat(0, "heartbeat"))
    fleet.write("log.jsonl", f'{good}\n{good[:30]}\n{{"ts": "{iso(0)}"}}\n{good}\n')
    assert fleet.ingest().rejected == 2
    assert fleet.summary()["events_count"] == 2


def test_a_running_total_rises_once_for_each_claude_session(fleet):
    def reading(at, own_session, cost):
        attributes = {"claude.session.id": "s1", "catalyst.session.id": own_session, **owner()}
        return otel(at, "session.context", attributes, cost_usd=cost, context_tokens=90_000)

    totals = [(0, "sess_a", 0.5), (9, "sess_b", 1.25), (9, "sess_a", 0.75), (20, "sess_b", 1.25), (30, "sess_b", None)]
    total = feed(fleet, [reading(*each) for each in totals]).report("spend").total
    assert (total["cost_usd"], total["sessions"]) == (1.25, 1)
    assert not total["total_tokens"]
