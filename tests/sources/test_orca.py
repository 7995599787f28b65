import msgspec
import pytest

from telemetry.facts import Context, Event, Request, Rollup, SessionMark, ToolCall
from telemetry.sources.orca import SessionLog
from telemetry.sources.orca_records import Model, Session
from tests.pull.servers import at, micros

SONNET, HAIKU = "claude-sonnet-4-6", "claude-haiku-4-5"


class Reader:
    def __init__(self, source="orca", **fields):
        self.log, self.count = SessionLog(Context(source), Model()), 0
        self.first = self.session("08:00", **fields)

    def session(self, time, **fields):
        record = {"id": "ses_a", "created_at": at("08:00"), "updated_at": at(time), "agent": {"model": SONNET}}
        session = msgspec.convert(record | fields, Session, strict=False)
        return self.log.read_session(session) if self.log.adopt(session) else []

    def event(self, kind, time="08:01", **fields):
        self.count += 1
        return self.log.read_event({"id": f"evt_{self.count}", "type": kind, "processed_at": at(time)} | fields)


def only(kind, facts):
    return [fact for fact in facts if type(fact) is kind]


def caveats(facts):
    return [mark.detail for mark in only(SessionMark, facts) if mark.kind == "caveat"]


def test_a_total_has_whole_cents_and_both_cache_lifetimes():
    usage = {
        "input_tokens": 900,
        "cache_creation": {"ephemeral_5m_input_tokens": 6000, "ephemeral_1h_input_tokens": 500},
        "list_cost": {"amount": "137", "currency": "USD"},
    }
    [total] = only(Rollup, Reader("managed-agents", usage=usage).first)
    assert (total.cost_nano, total.cache_write_tokens, total.cache_write_1h_tokens) == (1_370_000_000, 6500, 500)


@pytest.mark.parametrize(("source", "variant"), [("orca", "fast turn us"), ("managed-agents", "fast us")])
def test_a_span_takes_the_sessions_model_and_on_orca_is_a_whole_turn(source, variant):
    reader = Reader(source, agent={"model": {"id": SONNET, "speed": "fast", "inference_geo": "us"}})
    usage = {"input_tokens": 9, "cache_creation_input_tokens": 60}
    [span] = only(Request, reader.event("span.model_request_end", model_usage=usage, total_cost_usd=3.5))
    assert (span.model, span.variant, span.reported_nano) == (SONNET, variant, None)
    assert (span.cache_write_tokens, span.cache_write_1h_tokens) == (60, 0)


def test_a_usage_event_dates_the_total_and_later_edits_do_not():
    reader = Reader()
    facts = reader.event("session.usage", "08:30", usage={"input_tokens": 5})
    facts += reader.session("09:00", usage={"input_tokens": 5}) + reader.session("12:00", usage={"input_tokens": 5})
    assert [total.at_us for total in only(Rollup, facts)] == [micros("08:30")]


def test_a_stale_or_partial_reading_never_looks_like_a_restart():
    reader = Reader()
    facts = reader.event("session.usage", "09:00", usage={"input_tokens": 50, "output_tokens": 5})
    facts += reader.session("08:30", usage={"input_tokens": 20}) + reader.session("08:30", usage={"input_tokens": 70})
    readings = [(total.at_us, total.input_tokens, total.output_tokens) for total in only(Rollup, facts)]
    assert readings == [(micros("09:00"), 50, 5), (micros("09:00") + 1, 70, 5)]


def test_growth_goes_to_the_model_in_use():
    facts = Reader(usage={"input_tokens": 100}).session("09:00", usage={"input_tokens": 130}, agent={"model": HAIKU})
    assert [(total.model, total.input_tokens) for total in only(Rollup, facts)] == [(SONNET, 100), (HAIKU, 30)]
    assert caveats(facts) == ["model_changed"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"usage": {"input_tokens": 1}}, ["mixed_models"]),
        ({"usage": {"input_tokens": 1, "list_cost": {"amount": "1"}}}, []),
        ({"usage": {"input_tokens": 0}, "stats": {"active_seconds": 84}}, ["usage_not_reported"]),
        ({"usage": {"input_tokens": 0}, "stats": {"active_seconds": 0}}, []),
    ],
)
def test_caveats(fields, expected):
    assert caveats(Reader(agent={"model": SONNET, "multiagent": {"type": "coordinator"}}, **fields).first) == expected


def test_active_time_counts_parallel_threads_once():
    facts = Reader(usage={"active_seconds": 60}, stats={"active_seconds": 150, "duration_seconds": 900}).first
    assert [mark.seconds for mark in only(SessionMark, facts) if mark.kind == "active"] == [60]


def test_each_failure_is_one_error_and_retries_are_none():
    def error(status):
        return "session.error", {"error": {"type": "billing_error", "retry_status": {"type": status}}}

    def idle(reason):
        return "session.status_idle", {"stop_reason": {"type": reason}}

    events = [error("retrying"), ("session.status_rescheduled", {}), error("exhausted"), idle("retries_exhausted")]
    events += [idle("retries_exhausted"), idle("end_turn"), idle("requires_action"), idle("budget_reached")]
    events += [("session.status_terminated", {})]
    reader = Reader()
    marks = [mark for kind, fields in events for mark in only(SessionMark, reader.event(kind, **fields))]
    assert [(mark.kind, mark.detail) for mark in marks if mark.kind != "status"] == [
        ("retry", "billing_error"),
        ("reschedule", None),
        ("error", "billing_error"),
        ("error", "retries_exhausted"),
        ("error", "budget_reached"),
    ]


def test_a_failed_result_names_its_call():
    reader = Reader()
    facts = reader.event("agent.mcp_tool_use", name="search", mcp_server_name="docs")
    facts += reader.event("agent.mcp_tool_result", mcp_tool_use_id="evt_1", is_error=True)
    calls = [(call.id, call.name, call.failed) for call in only(ToolCall, facts)]
    assert calls == [("ses_a:evt_1", "mcp__docs__search", None), ("ses_a:evt_1", None, True)]


def test_unknown_events_and_events_without_an_id_are_kept():
    reader = Reader()
    facts = reader.event("agent.dreamt", error="a plain string", usage=3)
    facts += reader.event("user.interrupt", "08:02", id="") + reader.event("user.interrupt", "08:03", id="")
    assert [(event.name, event.payload) for event in only(Event, facts)] == [
        ("agent.dreamt", None),
        *[("user.interrupt", None)] * 2,
    ]
    assert len({event.id for event in facts}) == 3
