from pathlib import Path

import pytest

from telemetry.facts import Rank, Request, Rollup, Seen, SessionMark
from telemetry.sources.base import Origin
from telemetry.sources.claude_streams import ClaudeStream
from tests.sources.agent_records import HAIKU, OPUS, SECRET, at, init, message, read, result, stream_line, us


def reply(name):
    return stream_line("assistant", message=message(name))


def user(minute, day=1):
    return stream_line("user", timestamp=at(minute, day), message={"content": SECRET})


@pytest.mark.parametrize(
    ("path", "run"),
    [
        ("/c/runs/wave-1/workers/output/PAY-7-stream.jsonl", ("wave-1", "PAY-7")),
        ("/c/wt/shop/wave-1/workers/pay-7-output.json", ("wave-1", "PAY-7")),
        ("/c/archives/wave-1/workers/PAY-7/phase-log.jsonl.gz", ("wave-1", "PAY-7")),
        ("/downloads/PAY-7-stream.jsonl", (None, "PAY-7")),
        ("/downloads/run-7.jsonl", (None, None)),
    ],
)
def test_catalysts_paths_name_the_run(path, run):
    [link] = read(ClaudeStream, [stream_line("assistant", message={"content": []})], Seen, Origin(Path(path)))
    assert (link.context.session, link.context.orchestrator, link.context.ticket) == ("s1", *run)


def test_replies_take_the_nearest_time_in_their_own_process():
    lines = [init(), reply("msg_1"), user(5), reply("msg_2"), init(), reply("msg_3"), user(7, day=3)]
    assert [request.at_us for request in read(ClaudeStream, lines, Request)] == [us(5), us(5), us(7, day=3)]


def test_without_any_time_replies_take_the_files_and_results_none():
    lines = [init(), reply("msg_1"), result("r1", 0.1, 100, 100)]
    origin = Origin(modified_us=us(30))
    [request], [total] = read(ClaudeStream, lines, Request, origin), read(ClaudeStream, lines, Rollup, origin)
    assert (request.at_us, request.rank, total.at_us, total.file_us) == (us(30), Rank.UNTIMED, None, us(30))


def test_the_turns_usage_goes_to_the_main_model():
    line = result("r1", 0.1, 100, 80)
    line["modelUsage"][HAIKU] = {"inputTokens": 9000, "costUSD": 0.2}
    parts = read(ClaudeStream, [init(), line | {"total_cost_usd": 0.3}], Rollup)
    assert {part.model: part.turn_tokens for part in parts} == {OPUS: 80, HAIKU: None}


def test_a_crash_is_an_error_and_no_reading():
    crashed = result("r1", 0, 0, 0) | {"subtype": "error_during_execution", "is_error": True, "duration_ms": 2500}
    assert read(ClaudeStream, [crashed], Rollup) == []
    marks = read(ClaudeStream, [crashed], SessionMark)
    assert [(m.kind, m.detail, m.seconds) for m in marks] == [
        ("turn", None, 2.5),
        ("error", "error_during_execution", None),
    ]


def test_an_unknown_event_may_use_any_shape():
    assert read(ClaudeStream, [stream_line("system", subtype="new", usage=[1], model={})]) == []
