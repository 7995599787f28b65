import msgspec
import pytest

from telemetry.facts import Request, Seen, ToolCall
from telemetry.sources.codex import CodexRollout
from tests.sources.agent_records import SECRET, codex_count, codex_line, codex_record, codex_start, codex_usage, read


def requests(*lines):
    return read(CodexRollout, [*codex_start(), *lines], Request)


def count(total=None, last=None):
    return codex_line("event_msg", type="token_count", info={"total_token_usage": total, "last_token_usage": last})


def test_counts_do_not_overlap():
    usage = codex_usage() | {"cache_write_input_tokens": 300, "reasoning_output_tokens": 60}
    [found] = requests(count(usage, usage))
    assert (found.input_tokens, found.cache_read_tokens, found.cache_write_tokens) == (700, 2000, 300)
    assert (found.output_tokens, found.model) == (100, "gpt-5.4")


def test_repeats_and_context_sizes_are_no_requests():
    found = requests(
        codex_line("event_msg", type="token_count", info=None),
        codex_count(1),
        codex_line("turn_context", turn_id="k2"),
        codex_count(1),
        count(codex_usage(0), {"input_tokens": 0, "output_tokens": 0, "total_tokens": 9000}),
        codex_count(2),
        codex_count(3),
    )
    assert len({request.id for request in found}) == len(found) == 3


def test_without_the_last_usage_the_rise_counts():
    found = requests(*(count(codex_usage(so_far)) for so_far in (1, 4, 2)))
    assert [request.output_tokens for request in found] == [100, 300, 200]


def test_counts_that_follow_a_record_of_their_turn_are_not_stored():
    turn = [codex_record("resp_1"), codex_count(1), codex_record("resp_2", requests=5)]
    found = requests(*turn, codex_line("turn_context", turn_id="k2"), codex_count(2))
    assert sorted(request.id for request in found) == ["codex:k2:6000:4000:200", "resp_1", "resp_2"]


def test_model_and_tier_apply_from_their_line_on():
    def tier(name):
        return codex_line("event_msg", type="thread_settings_applied", thread_settings={"service_tier": name})

    meta, turn = codex_start()
    lines = [meta, codex_count(1), turn, tier("priority"), codex_count(2), tier("default"), codex_count(3)]
    found = [(request.model, request.variant) for request in read(CodexRollout, lines, Request)]
    assert found == [(None, ""), ("gpt-5.4", "priority"), ("gpt-5.4", "")]


def test_the_remote_loses_its_credentials():
    git = {"branch": "pay-1", "repository_url": "https://bot:hunter2@github.com/Acme/Shop.git"}
    [seen] = read(CodexRollout, [codex_line("session_meta", id="t1", git=git)], Seen)
    assert (seen.context.repo, seen.context.branch) == ("acme/shop", "pay-1")


def test_tool_calls_and_failures():
    lines = [
        codex_line("response_item", type="function_call", name="shell", call_id="c1", arguments=SECRET),
        codex_line("event_msg", type="exec_command_end", call_id="c1", exit_code=0, stdout=SECRET),
        codex_line("response_item", type="custom_tool_call", name="apply_patch", call_id="c2", input=SECRET),
        codex_line("event_msg", type="patch_apply_end", call_id="c2", success=False),
    ]
    found = [(call.id, call.name, call.failed) for call in read(CodexRollout, lines, ToolCall)]
    assert found == [("c1", "shell", None), ("c2", "apply_patch", None), ("c2", None, True)]


def test_old_and_unknown_lines_are_passed_over_but_a_broken_count_is_refused():
    others = [{"id": "t", "timestamp": "x", "instructions": SECRET}, codex_line("event_msg", type="new", info=[1])]
    assert read(CodexRollout, others) == []
    with pytest.raises(msgspec.ValidationError):
        requests(count({"input_tokens": -1}))
