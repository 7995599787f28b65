"""One fleet, told by every source. Whichever of them arrive, in whatever order, no dollar counts twice."""

from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import Fleet

MODEL, USD_PER_TOKEN = "claude-opus-4-6", 25e-6  # of output, by the vendor's price list
START = datetime(2026, 6, 1, 23, 58, tzinfo=UTC)


class Session(NamedTuple):
    """Its last request is a background call, which transcripts and streams do not show."""

    number: int
    outputs: list[int]

    name = property(lambda self: f"session-{self.number}")
    ticket = property(lambda self: f"PAY-{self.number}")
    usd = property(lambda self: sum(self.outputs) * USD_PER_TOKEN)
    shown_usd = property(lambda self: sum(self.outputs[:-1]) * USD_PER_TOKEN)
    totals = property(lambda self: [tokens * USD_PER_TOKEN for tokens in accumulate(self.outputs)])


def at(step):
    return (START + timedelta(minutes=step)).isoformat()


def nanos(step):
    return str(int(START.timestamp() + 60 * step) * 10**9)


def attributes(**values):
    return [{"key": key.replace("__", "."), "value": {"stringValue": str(value)}} for key, value in values.items()]


def resource(session):
    return {"attributes": attributes(service__name="claude-code", worker__ticket=session.ticket)}


def message(session, step, output):
    return {"id": f"msg_{session.number}_{step}", "model": MODEL, "usage": {"output_tokens": output}}


def transcript(session, name=None):
    line = {"type": "assistant", "sessionId": name or session.name, "gitBranch": session.ticket.lower(), "cwd": "/w"}
    return f"projects/w/{name or session.name}.jsonl", [
        line
        | {"timestamp": at(step), "requestId": f"req_{session.number}_{step}", "message": message(session, step, count)}
        for step, output in enumerate(session.outputs[:-1])
        for count in (1, output)
    ]


def resumed_copy(session):
    return transcript(session, f"{session.name}-resumed")


def otel_events(session):
    records = [
        {
            "timeUnixNano": nanos(step),
            "attributes": attributes(
                event__name="api_request",
                session__id=session.name,
                request_id=f"req_{session.number}_{step}",
                model=MODEL,
                output_tokens=output,
                cost_usd=output * USD_PER_TOKEN,
            ),
        }
        for step, output in enumerate(session.outputs)
    ]
    request = {"resourceLogs": [{"resource": resource(session), "scopeLogs": [{"logRecords": records}]}]}
    return f"otel/logs-{session.name}.json", [request, request]


def otel_metric(session):
    own = attributes(session__id=session.name, model=MODEL)
    points = [
        {"startTimeUnixNano": nanos(0), "timeUnixNano": nanos(step + 1), "asDouble": usd, "attributes": own}
        for step, usd in enumerate(session.totals)
    ]
    metric = {"name": "claude_code.cost.usage", "sum": {"aggregationTemporality": 2, "dataPoints": points}}
    request = {"resourceMetrics": [{"resource": resource(session), "scopeMetrics": [{"metrics": [metric]}]}]}
    return f"otel/metrics-{session.name}.json", [request]


def stream(session):
    replies = [
        {"type": "assistant", "session_id": session.name, "message": message(session, step, 1)}
        | {"request_id": f"req_{session.number}_{step}"}
        for step in range(len(session.outputs) - 1)
    ]
    usage = {MODEL: {"outputTokens": sum(session.outputs), "costUSD": session.usd}}
    result = {"type": "result", "session_id": session.name, "total_cost_usd": session.usd, "modelUsage": usage}
    return f"runs/run-1/workers/output/{session.ticket}-stream.jsonl", [*replies, result | {"uuid": session.name}]


def status_line(session):
    line = {"session_id": session.name, "cwd": f"/w/{session.ticket}"}
    return f"status/{session.name}.jsonl", [line | {"cost": {"total_cost_usd": usd}} for usd in session.totals]


def catalyst_events(session):
    own = {"event.name": "session.context", "claude.session.id": session.name, "catalyst.worker.ticket": session.ticket}
    return f"events/{session.name}.jsonl", [
        {"ts": at(step), "attributes": own, "body": {"payload": {"cost_usd": usd}}}
        for step, usd in enumerate(session.totals)
    ]


def signal(session):
    run = {"ticket": session.ticket, "orchestrator": "run-1", "status": "done", "startedAt": at(-1), "updatedAt": at(9)}
    return f"runs/run-1/workers/{session.ticket}.json", run | {"cost": {"costUSD": session.usd}}


WHOLE = (otel_events, otel_metric, stream, status_line, catalyst_events)
PARTIAL = (transcript, resumed_copy)
outputs = st.lists(st.integers(2, 9000), min_size=2, max_size=4)
sources = st.lists(st.sampled_from([*WHOLE, *PARTIAL, signal]), min_size=1, max_size=5, unique=True)


def true_usd(session, told_by):
    return session.shown_usd if set(told_by) & set(PARTIAL) and not set(told_by) & set(WHOLE) else session.usd


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(outputs, sources), min_size=4, max_size=8), st.randoms())
def test_any_subset_of_sources_in_any_order(tmp_path_factory, told, random):
    fleet = Fleet(tmp_path_factory.mktemp("fleet"))
    fleet.configure('ticket_prefixes = ["PAY"]')
    # A copy does not point to its original, so only beside it can the original's total be told to include it.
    told = [
        (Session(n, tokens), {*by, transcript} if resumed_copy in by else by) for n, (tokens, by) in enumerate(told)
    ]
    files = sorted((source(session) for session, by in told for source in by), key=lambda file: file[0])
    for name, content in random.sample(files, len(files)):
        fleet.write(name, content)
        if random.random() < 0.5:
            fleet.ingest()
    assert fleet.ingest().rejected == 0
    expected = {session.ticket: true_usd(session, by) for session, by in told}
    assert fleet.column("spend", "ticket", "cost_usd") == pytest.approx(expected, abs=1e-8)
