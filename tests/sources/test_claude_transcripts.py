import msgspec
import pytest

from telemetry.errors import BadRecordError
from telemetry.facts import Rank, Request, Rollup, Seen, SessionMark, ToolCall
from telemetry.sources.base import Origin
from telemetry.sources.claude_transcripts import ClaudeTranscript
from tests.sources.agent_records import HAIKU, OPUS, SECRET, message, read, transcript_line, us


def reply(**usage):
    return transcript_line(message=message(**usage))


def test_a_reply_is_a_request_with_its_tools():
    content = [
        {"type": "text", "text": SECRET},
        {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"c": SECRET}},
    ]
    cache = {"ephemeral_5m_input_tokens": 10, "ephemeral_1h_input_tokens": 30}
    line = reply(content=content, cache_read_input_tokens=7, cache_creation_input_tokens=40, cache_creation=cache)
    [request] = read(ClaudeTranscript, [line | {"requestId": "req_1", "costUSD": 0.25}])
    counts = (1000, 200, 7, 40, 30, 0)
    assert request == Request(request.context, us(0), "msg_1", OPUS, *counts, 250_000_000, "req_1", tools="t1:Bash")
    assert (request.context.session, request.context.directory, request.context.branch) == ("s1", "/w/shop", "main")


def test_only_advisor_and_compaction_iterations_are_extra():
    iterations = [
        {"type": "message", "input_tokens": 1000},
        {"type": "advisor_message", "model": HAIKU, "input_tokens": 5},
        {"type": "compaction", "input_tokens": 9},
    ]
    found = read(ClaudeTranscript, [reply(iterations=iterations, speed="fast", inference_geo="us")])
    assert [(each.id, each.model, each.input_tokens, each.variant) for each in found] == [
        ("msg_1", OPUS, 1000, "fast us"),
        ("msg_1#1", HAIKU, 5, ""),
        ("msg_1#2", OPUS, 9, "fast us"),
    ]


def test_a_subagent_in_a_progress_line_takes_the_outer_context():
    nested = {"type": "assistant", "timestamp": "2026-06-01T09:03:00Z", "sessionId": "other", "message": message()}
    data = {"type": "agent_progress", "message": nested, "normalizedMessages": [reply(reply="msg_2")]}
    [request] = read(ClaudeTranscript, [transcript_line("progress", data=data)])
    assert (request.id, request.context.session, request.at_us, request.rank) == ("msg_1", "s1", us(3), Rank.SIDE)


@pytest.mark.parametrize("name", ["chat", None])
def test_a_gateway_without_true_ids_still_gives_separate_requests(name):
    lines = [reply(reply=name), reply(reply=name, output_tokens=900), reply(reply=name, input_tokens=1500)]
    first, again, second = (request.id for request in read(ClaudeTranscript, lines))
    assert first == again != second


def test_an_untimed_reply_takes_the_files_time():
    [request] = read(ClaudeTranscript, [reply() | {"timestamp": None}], origin=Origin(modified_us=us(30)))
    assert (request.at_us, request.rank) == (us(30), Rank.UNTIMED)


def test_failures_marks_and_links():
    results = [
        {"type": "tool_result", "tool_use_id": name, "is_error": name == "t2", "content": SECRET}
        for name in ("t1", "t2")
    ]
    failure, turn, retry, link = read(
        ClaudeTranscript,
        [
            transcript_line("user", message={"content": results}),
            transcript_line("system", subtype="turn_duration", durationMs=1500),
            transcript_line("system", subtype="api_error", error={"message": SECRET}),
            transcript_line("pr-link", prNumber=4, prUrl="https://github.com/Acme/Shop/pull/4"),
        ],
    )
    assert failure == ToolCall(failure.context, us(0), "t2", failed=True)
    assert (type(turn), turn.kind, turn.seconds, retry.kind) == (SessionMark, "turn", 1.5, "retry")
    assert (type(link), link.context.session, link.context.repo) == (Seen, "s1", "acme/shop")


def test_cost_that_no_model_accounts_for_is_a_part_of_its_own():
    by_model = {f"{OPUS}[1m]": {"inputTokens": 5, "costUSD": 0.5}, OPUS: {"inputTokens": 2, "costUSD": 0.25}}
    line = {"type": "cost-state", "sessionId": "s1", "totalCostUSD": 1, "modelUsage": by_model}
    parts = read(ClaudeTranscript, [line], Rollup)
    assert [(p.model, p.cost_nano, p.input_tokens) for p in parts] == [
        (OPUS, 750_000_000, 7),
        (None, 250_000_000, None),
    ]


@pytest.mark.parametrize(
    "line",
    [
        reply(model="<synthetic>"),
        transcript_line(message=None),
        transcript_line(
            "user", message={"content": [{"tool_use_id": "t1"}]}, toolUseResult={"usage": {"input_tokens": 5}}
        ),
        transcript_line("progress", data={"type": "hook_progress", "message": 3}),
        transcript_line("from-the-future", message=[1], data="x", cwd={}),
        {"type": "summary", "leafUuid": "u", "summary": SECRET},
    ],
)
def test_lines_without_facts(line):
    assert read(ClaudeTranscript, [line]) == []


@pytest.mark.parametrize(
    "line",
    [reply(input_tokens=-1), reply(output_tokens=10**30), reply() | {"timestamp": "soon"}, [1]],
)
def test_a_broken_reply_is_refused(line):
    with pytest.raises((BadRecordError, msgspec.ValidationError)):
        read(ClaudeTranscript, [line])
