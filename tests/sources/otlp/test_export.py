"""What the records of an export request become."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Event, Rank, Rejected, Request, Rollup, Seen, SessionMark, ToolCall
from telemetry.sources.otlp.export import read_json, read_protobuf
from tests.sources.otlp.exports import (
    CLAUDE,
    CUMULATIVE,
    DELTA,
    OPUS,
    START,
    api_request,
    as_json,
    as_protobuf,
    chat,
    codex_event,
    event,
    logs,
    metric,
    metrics,
    pairs,
    point,
    span,
    traces,
    value,
)

SECRET = "hunter2"


def read(request, kind=object):
    """The facts of one kind, which must be the same in both encodings."""
    facts = read_json(as_json(request))
    assert read_protobuf(as_protobuf(request)) == facts
    return [fact for fact in facts if isinstance(fact, kind)]


def counts(request):
    return request.input_tokens, request.output_tokens, request.cache_read_tokens, request.cache_write_tokens


def context_of(resource, own=None):
    return read(logs(event("user_prompt", more=own), resource=CLAUDE | resource))[0].context


def test_a_claude_request_is_known_by_its_request_id():
    record = api_request(cache_read_tokens=30, cache_creation_tokens="40", speed="fast")
    context = Context("otel", "claude-code", "s1")
    expected = Request(context, START * 10**6, "req_A", OPUS, 1000, 2000, 30, 40, reported_nano=55_000_000)
    expected.alias, expected.rank, expected.variant = "req_A", Rank.REPORTED, "fast"
    assert read(logs(record), Request) == [expected]


@pytest.mark.parametrize(
    ("costs", "nano"),
    [
        ({"cost_usd": 0.015260600000000001, "cost_usd_micros": 15261}, 15_260_600),
        ({"cost_usd": "0.002"}, 2_000_000),
        ({"cost_usd": None, "cost_usd_micros": 583}, 583_000),
        ({"cost_usd": None}, None),
    ],
)
def test_the_exact_cost_is_rounded_once(costs, nano):
    assert read(logs(api_request(**costs)), Request)[0].reported_nano == nano


@pytest.mark.parametrize("name", ["assistant_response", "api_error", "subagent_completed"])
def test_only_api_request_is_a_request(name):
    facts = read(logs(event(name, request_id="req_A", model=OPUS, input_tokens=5, total_tokens=900)))
    assert facts[0].name == f"claude_code.{name}"
    assert not any(isinstance(fact, Request | Rollup) for fact in facts)


def test_a_request_without_a_session_yields_to_one_that_names_it():
    assert read(logs(api_request(more={"session.id": None})), Request)[0].rank > Rank.MAIN


def test_a_record_is_known_by_its_sequence_else_its_request_else_its_content():
    def ids(*records):
        return {fact.id for fact in read(logs(*records), Event)}

    first, second = {"event.sequence": 0}, {"event.sequence": "1"}
    assert len(ids(event("a", more=first), event("a", more=first, added_by_a_collector=1))) == 1
    assert len(ids(event("a", more=first), event("a", more=second), event("a", 1, more=first))) == 3
    assert len(ids(api_request(), api_request(duration_ms=4))) == 1
    assert len(ids(api_request(), api_request("req_B"), event("assistant_response", request_id="req_A"))) == 3
    assert len(ids(event("a", x=1, y=2), event("a", y=2, x=1), event("a", x=2, y=2))) == 2


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"attributes": pairs({"event.name": "first"}), "eventName": "second", "body": value("codex.third")}, "first"),
        ({"eventName": "second", "body": value("codex.third")}, "second"),
        ({"eventName": "event src/otel.rs:31", "body": value("codex.third")}, "codex.third"),
        ({"body": value("login.with.hunter2")}, None),
        ({}, None),
    ],
)
def test_the_name_of_an_event(record, name):
    assert [fact.name for fact in read(logs(record | {"timeUnixNano": str(START * 10**9)}, resource={}))] == [name]


def test_times_keep_every_microsecond_and_have_fallbacks():
    stated = {"attributes": pairs({"event.timestamp": "2026-06-01T09:00:01Z"})}
    observed = {"observedTimeUnixNano": f"{START + 2}000000000"}
    records = [{"timeUnixNano": f"{START}000001999", **stated}, {"timeUnixNano": "0", **stated, **observed}, observed]
    assert [fact.at_us - START * 10**6 for fact in read(logs(*records))] == [1, 10**6, 2 * 10**6]


def test_resource_attributes_say_whose_work_it_is():
    own = {"worker.ticket": "pay-7", "orchestrator.id": "o1", "project.key": "PAY", "team.id": "payments", "spot": True}
    repo = {"vcs.owner.name": "Acme", "vcs.repository.name": "Shop"}
    context = context_of(own | {"os.type": "linux", "host.arch": "arm64"}, repo)
    assert (context.ticket, context.orchestrator, context.project_key, context.repo) == (
        "PAY-7",
        "o1",
        "PAY",
        "acme/shop",
    )
    assert dict(context.labels) == own | {"spot": "true"}


def test_the_attributes_of_catalysts_phase_agents():
    own = {"linear.key": "WEB-2", "catalyst.orchestration": "o2", "task.type": "phase-monitor-merge"}
    context = context_of(own | {"project": "acme-web", "branch": "web-2-fix", "host.name": "box1"})
    assert (context.ticket, context.orchestrator, context.phase) == ("WEB-2", "o2", "monitor-merge")
    assert (context.project, context.branch, context.host) == ("acme-web", "web-2-fix", "box1")


def test_the_record_outranks_the_resource_except_for_the_user():
    record = {"worker.ticket": "PAY-2", "team": "web", "user.id": "f00d", "user.email": "ada@example.com"}
    context = context_of({"worker.ticket": "PAY-1", "team": "pay", "user.id": "ada"}, record)
    assert (context.ticket, dict(context.labels)["team"], context.user) == ("PAY-2", "web", "ada")
    assert context_of({}, record).user == "ada@example.com"
    assert context_of({}, {"user.id": "f00d"}).user == "f00d"


def test_tool_results_and_errors():
    claude = logs(
        event("tool_result", tool_name="Bash", tool_use_id="toolu_1", success="false"),
        event("tool_result", tool_name="Read", tool_use_id="toolu_2", success=True),
        event("tool_decision", tool_name="Read", tool_use_id="toolu_3"),
        event("api_error", status_code="529", attempt=11),
        event("api_error", 1),
    )
    codex = logs(
        codex_event("codex.tool_result", tool_name="shell", call_id="call_1", success="true"),
        codex_event("codex.api_request", more={"http.response.status_code": 429}),
        codex_event("codex.api_request", more={"http.response.status_code": 200}),
    )
    calls = [(call.id, call.name, call.failed) for call in read(claude, ToolCall) + read(codex, ToolCall)]
    assert calls == [("toolu_1", "Bash", True), ("toolu_2", "Read", False), ("call_1", "shell", False)]
    marks = [(mark.kind, mark.detail) for mark in read(claude, SessionMark) + read(codex, SessionMark)]
    assert marks == [("error", "http_529"), ("error", "api_error"), ("retry", "http_429")]


@pytest.mark.parametrize(("stated", "uncached"), [(3000, 500), (2500, 0), (100, 100)])
def test_cached_tokens_leave_the_input_unless_they_exceed_it(stated, uncached):
    usage = {"input_token_count": str(stated), "output_token_count": "100", "cached_token_count": 2000}
    extra = {"cache_write_token_count": 500, "reasoning_token_count": 50, "tool_token_count": "3100"}
    (codex,) = read(logs(codex_event(**usage, **extra), resource={"service.name": "codex_exec"}), Request)
    cached = {"usage.cache_read.input_tokens": 2000, "usage.cache_creation.input_tokens": 500}
    (spanned,) = read(traces(chat(more={"usage.input_tokens": stated, "usage.output_tokens": 100, **cached})))
    assert counts(codex) == counts(spanned) == (uncached, 100, 2000, 500)
    assert (codex.context.agent, codex.context.session, codex.model) == ("codex", "t1", "gpt-5.4")


def test_codex_events_without_counts_or_of_another_kind_are_no_requests():
    other = codex_event(input_token_count="5", more={"event.kind": "response.created"})
    assert [type(fact) for fact in read(logs(codex_event(), other))] == [Event, Event]


def test_only_model_calls_among_spans_and_no_codex_metric_count():
    agent = chat("00000000000000a2", {"operation.name": "invoke_agent", "conversation.id": "c1"})
    assert [type(fact) for fact in read(traces(chat(), agent, span("GET /", {})))] == [Request, Seen]
    assert read(metrics(metric(DELTA, point(900, 1), name="codex.turn.token_usage"))) == []


def test_a_span_in_the_older_convention():
    old = {
        "usage.input_tokens": None,
        "usage.output_tokens": None,
        "usage.prompt_tokens": 7,
        "usage.completion_tokens": 9,
    }
    named = {"response.id": "msg_A", "response.model": "claude-sonnet-4-6", "conversation.id": "c1"}
    (request,) = read(traces(chat(more=old | named)))
    assert (request.id, request.model, request.context.session) == ("msg_A", "claude-sonnet-4-6", "c1")
    assert counts(request) == (7, 9, 0, 0)


def test_span_ids_are_hex_in_either_case():
    lower, upper, other = read(traces(chat("00000000000000a1"), chat("00000000000000A1"), chat("00000000000000a2")))
    assert lower.id == upper.id != other.id


def test_a_series_is_every_attribute_in_any_order_and_the_start():
    points = [point(1, 1, a=1, b=2), point(2, 2, b=2, a=1), point(1, 1, a=1, b=[3]), point(1, 9, start=8, a=1, b=2)]
    first, later, *others = read(metrics(metric(CUMULATIVE, *points)))
    elsewhere = read(metrics(metric(CUMULATIVE, points[0]), resource=CLAUDE | {"process.pid": 7}))
    assert (first.series, first.account) == (later.series, later.account)
    assert first.reading != later.reading
    assert len({rollup.series for rollup in (first, *others, *elsewhere)}) == 4


def test_token_points():
    kinds = ("input", "output", "cacheRead", "cacheCreation")
    points = [point(amount, 1, type=kind) for amount, kind in enumerate(kinds, 1)]
    whole = {key: held for key, held in point(0, 2, type="input").items() if key != "asDouble"} | {"asInt": "5"}
    no_value = point(9, 3, type="input") | {"flags": 1}
    rollups = read(metrics(metric(DELTA, *points, whole, no_value, name="claude_code.token.usage")))
    assert [sum(filter(None, counts(rollup))) for rollup in rollups] == [1, 2, 3, 4, 5]
    assert [counts(rollup)[position] for position, rollup in enumerate(rollups[:4])] == [1, 2, 3, 4]
    assert {(rollup.running, rollup.cost_nano) for rollup in rollups} == {(False, None)}


@pytest.mark.parametrize(
    "broken",
    [
        api_request(input_tokens=-1),
        api_request(input_tokens=10**15),
        api_request(input_tokens=1.5),
        api_request(output_tokens=SECRET),
        api_request(cost_usd="NaN"),
        api_request() | {"timeUnixNano": "5"},
        api_request() | {"timeUnixNano": "0"},
        api_request() | {"timeUnixNano": SECRET},
        api_request() | {"attributes": {"prompt": SECRET}},
        api_request() | {"attributes": [{"key": "input_tokens", "value": {"intValue": SECRET}}]},
        SECRET,
    ],
)
def test_a_bad_record_costs_only_itself(broken):
    facts = read_json(as_json(logs(api_request("req_1"), broken, api_request("req_2"))))
    assert [type(fact) for fact in facts] == [Event, Request, Rejected, Event, Request]
    assert SECRET not in repr(facts)


def test_a_bad_point_or_resource_costs_only_itself():
    points = metric(DELTA, point("NaN", 1), point(-1, 2), point("Infinity", 3), point(0.5, 4))
    request = metrics(points, metric(0, point(1, 5)))
    request["resourceMetrics"].insert(0, {"resource": 7})
    assert [type(fact) for fact in read_json(as_json(request))] == [*[Rejected] * 4, Rollup, Rejected]


def test_nulls_unknown_keys_and_numbers_in_either_form_are_read():
    record = api_request() | {"timeUnixNano": START * 10**9, "eventName": None, "newField": {"a": 1}}
    record["attributes"] += [{"key": "none"}, {"key": "empty", "value": {}}]
    record["attributes"] += [{"key": "cache_read_tokens", "value": {"intValue": 3}}]
    request = {"resourceLogs": [{"resource": None, "scopeLogs": [{"scope": None, "logRecords": [record]}, {}]}, {}]}
    (_, found) = read_json(as_json(request))
    assert (found.at_us, counts(found)) == (START * 10**6, (1000, 2000, 3, 0))


def test_no_content_or_credential_reaches_a_fact():
    carriers = (
        "prompt response tool_input tool_parameters error body body_ref hook_definitions user_prompt full_command"
    )
    carriers += " file_path new_context error.message arguments output gen_ai.input.messages a_key_of_next_year"
    content = dict.fromkeys(carriers.split(), SECRET) | {"status": [SECRET], "decision": f"a sentence, {SECRET}"}
    secrets = dict.fromkeys(["process.command_line", "prompt", "api_key", "auth.token", "DB_PASSWORD"], SECRET)
    resource = CLAUDE | secrets | {"vcs.repository.url.full": f"https://ada:{SECRET}@github.com/acme/shop.git"}
    records = [event(name, more=content) for name in ("user_prompt", "api_error", "tool_result")]
    records += [api_request(more=content), codex_event("codex.api_request", more=content), {"body": value(SECRET)}]
    spanned = chat(more={"input.messages": SECRET}) | {"events": [{"name": SECRET, "attributes": pairs(content)}]}
    facts = read(logs(*records, resource=resource)) + read(traces(spanned, resource=resource))
    facts += read(metrics(metric(DELTA, point(1, 1, more=content)), resource=resource))
    assert len(facts) == 12
    assert {fact.context.repo for fact in facts} == {"acme/shop"}
    assert SECRET not in repr(facts)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([logs(api_request()), metrics(metric(DELTA, point(1, 1))), traces(chat())]), st.data())
def test_damaged_protobuf_is_read_or_refused(request, data):
    body = bytearray(as_protobuf(request))
    body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert len(read_protobuf(bytes(body))) <= 2
    except BadRecordError as error:
        assert str(error) == "not an OTLP export request in protobuf"


def replacements(node, odd):
    """Copies of `node` with one part replaced by `odd`, for each part in turn."""
    yield odd
    if isinstance(node, dict):
        yield from (node | {key: new} for key, old in node.items() for new in replacements(old, odd))
    elif isinstance(node, list | tuple):
        yield from ([*node[:at], new, *node[at + 1 :]] for at, old in enumerate(node) for new in replacements(old, odd))


ODD = [None, True, -1, 10**400, 1e300, "", "NaN", "Infinity", [], [None], {}]


@pytest.mark.parametrize(
    "odd",
    [*ODD, *map(value, [[1], {"a": 1}, True, 1e300, 10**30]), {"doubleValue": "NaN"}],
    ids=lambda odd: f"{odd!r:.30}",
)
def test_no_odd_value_anywhere_in_a_record_harms_its_neighbour(fleet, odd):
    stamped = codex_event(input_token_count="9", output_token_count="1")
    tokens = metric(CUMULATIVE, point(1, 1, type="input") | {"flags": 0}, name="claude_code.token.usage")
    facts = []
    for wrap, record, neighbour in [
        (logs, api_request(more={"event.sequence": 1, "worker.ticket": "PAY-1"}), api_request("req_good")),
        (logs, stamped, api_request("req_good")),
        (traces, chat(), chat("00000000000000a2")),
        (metrics, tokens, metric(DELTA, point(1, 1))),
    ]:
        expected = read_json(as_json(wrap(neighbour)))[-1]
        for changed in replacements(record, odd):
            facts += read_json(as_json(wrap(changed, neighbour)))
            assert facts[-1] == expected
    assert fleet.store(*facts)
