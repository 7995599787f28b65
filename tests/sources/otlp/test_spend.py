"""OpenTelemetry beside transcripts and beside itself: every dollar counts once."""

import random

import pytest

from tests.sources.otlp.exports import (
    CLAUDE,
    CUMULATIVE,
    DELTA,
    OPUS,
    api_request,
    chat,
    codex_event,
    logs,
    metric,
    metrics,
    point,
    span,
    traces,
)

NO_SESSION = {"session.id": None}


def transcript(*names, request_ids=True, **usage):
    """Replies that cost $0.055 each at list price."""
    line = {"type": "assistant", "sessionId": "s1", "timestamp": "2026-06-01T09:00:00Z", "gitBranch": "topic"}
    counts = {"input_tokens": 1000, "output_tokens": 2000, **usage}
    return [
        line
        | {
            "requestId": f"req_{name}" if request_ids else None,
            "message": {"id": f"msg_{name}", "model": OPUS, "usage": counts},
        }
        for name in names
    ]


def llm_request(request_id):
    usage = {"model": OPUS, "input_tokens": 1000, "output_tokens": 2000}
    return traces(
        span("claude_code.llm_request", {"session.id": "s1", "request_id": request_id, **usage}), resource=CLAUDE
    )


def feed(fleet, *files):
    """Ingests each file by itself, and returns the spend report."""
    for lines in files:
        fleet.ingest(fleet.write(f"{len([*fleet.root.iterdir()])}.jsonl", lines))
    return fleet.report("spend", "basis")


def dollars(report):
    return {row["basis"]: round(row["cost_usd"], 9) for row in report.rows}


def remarks(report):
    return {remark.code for remark in report.remarks}


@pytest.mark.parametrize("step", [1, -1])
def test_event_transcript_and_spans_are_one_request_that_keeps_ticket_and_branch(fleet, step):
    title_call = api_request("req_T", 1, input_tokens=200, output_tokens=40, cost_usd=0.002)
    events = logs(api_request(), title_call, resource=CLAUDE | {"worker.ticket": "PAY-1"})
    by_reply_id = traces(chat(more={"response.id": "msg_A"}))
    feed(fleet, *[transcript("A"), [events], [llm_request("req_A"), llm_request(None)], [by_reply_id]][::step])
    (row,) = fleet.report("spend", "ticket,branch").rows
    assert (row["ticket"], row["branch"], row["input_tokens"]) == ("PAY-1", "topic", 1200)
    assert row["cost_usd"] == pytest.approx(0.057)


def test_resource_attributes_reach_the_requests_that_only_the_transcript_has(fleet):
    resource = CLAUDE | {"team.id": "payments", "user.id": "ada", "cost.centre": "cc-4"}
    feed(
        fleet,
        transcript("A", "B"),
        [metrics(metric(DELTA, point(1, 1), name="claude_code.session.count"), resource=resource)],
    )
    (row,) = fleet.report("spend", "team,user,label:cost.centre").rows
    assert [*row.values()][:4] == ["payments", "ada", "cc-4", pytest.approx(0.11)]


def test_the_reported_cost_wins_since_events_do_not_tell_cache_lifetimes(fleet):
    events = logs(api_request(cache_creation_tokens=100_000, cost_usd=1.055))
    assert dollars(feed(fleet, transcript("A", cache_creation_input_tokens=100_000), [events])) == {"reported": 1.055}


def test_without_request_ids_resends_count_once_and_the_larger_account_wins(fleet):
    events = logs(api_request(None, 1), api_request(None, 2))
    assert dollars(feed(fleet, [events, events], transcript("A", request_ids=False))) == {"reported": 0.11}
    assert dollars(feed(fleet, transcript("B", "C", request_ids=False))) == {"priced": 0.165}


def test_equal_requests_of_one_instant_differ_by_their_sequence(fleet):
    events = logs(*(api_request(None, **{"event.sequence": number}) for number in (1, 2)))
    assert dollars(feed(fleet, [events], [events])) == {"reported": 0.11}


def test_a_request_that_states_only_its_cost_needs_no_service_name(fleet):
    record = {"timeUnixNano": 1_780_304_400 * 10**9, "eventName": "api_request"}
    record["attributes"] = [{"key": "cost_usd", "value": {"doubleValue": 0.5}}]
    assert dollars(feed(fleet, [{"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}])) == {"reported": 0.5}


def test_equal_codex_requests_at_different_times_are_two(fleet):
    usage = {"input_token_count": "3000", "cached_token_count": 2000, "output_token_count": "100"}
    events = logs(
        codex_event(second=1, **usage), codex_event(second=2, **usage), resource={"service.name": "codex_exec"}
    )
    assert dollars(feed(fleet, [events], [events])) == {"priced": 0.009}


def test_metrics_add_only_their_excess_over_the_requests(fleet):
    tokens = metric(DELTA, point(1000, 5, type="input"), point(2500, 5, type="output"), name="claude_code.token.usage")
    report = feed(fleet, [logs(api_request()), metrics(metric(DELTA, point(0.075, 5)), tokens)])
    assert dollars(report) == {"reported": 0.055, "session total": 0.02}
    assert (report.total["input_tokens"], report.total["output_tokens"]) == (1000, 2500)


@pytest.mark.parametrize(
    ("temporality", "points", "total"),
    [
        (DELTA, [point(1, 1), point(1, 2, start=1), point(3, 3, start=2)], 5),
        (CUMULATIVE, [point(1, 1), point(1, 2), point(3, 3)], 3),
        (CUMULATIVE, [point(3, 1), point(1, 2), point(2, 3)], 5),  # a drop
        (CUMULATIVE, [point(1, 1), point(2, 3, start=2), point(4, 4, start=2)], 5),  # a new start
        (CUMULATIVE, [point(1, 1, effort="low"), point(2, 1, effort="high"), point(4, 2, effort="low")], 6),
    ],
)
def test_points_add_up_by_their_temporality_however_they_are_resent(fleet, temporality, points, total):
    lines = [metrics(metric(temporality, each)) for each in points * 2]
    random.Random(total).shuffle(lines)
    assert dollars(feed(fleet, lines[:2], lines[2:])) == {"session total": total}


def test_metrics_without_a_session_add_nothing_and_say_so(fleet):
    assert "metrics_without_session" not in remarks(feed(fleet, [logs(api_request())]))
    report = feed(fleet, [metrics(metric(DELTA, point(0.075, 5, more=NO_SESSION)))])
    assert dollars(report) == {"reported": 0.055}
    assert "metrics_without_session" in remarks(report)
    assert "metrics_without_session" not in remarks(fleet.report("spend", since="2026-06-02"))


@pytest.mark.parametrize(
    ("version", "total", "doubtful"), [("2.1.99", 0.11, True), ("2.1.213", 0.055, False), ("2.1.214", 0.11, False)]
)
def test_an_excess_from_a_release_that_inflated_metrics_is_remarked_on(fleet, version, total, doubtful):
    resource = CLAUDE | {"service.version": version}
    report = feed(fleet, [logs(api_request()), metrics(metric(DELTA, point(total, 5)), resource=resource)])
    assert ("inflated_metrics" in remarks(report)) == doubtful
