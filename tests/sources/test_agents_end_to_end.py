"""Restarts, forks and resumes, from files to the spend report."""

import json
import os
from random import Random

import pytest
from pytest import approx

from tests.sources import agent_records as made
from tests.sources.agent_records import at, codex_count, codex_record, codex_start, init, result


def spend(fleet, *columns):
    total = fleet.report("spend").total
    return tuple(total[column] for column in columns) if columns else total["cost_usd"]


def write_at(fleet, name, content, minute):
    path = fleet.write(name, content)
    os.utime(path, (made.us(minute) / 1e6,) * 2)
    return path


def reply(name, session, **fields):
    """Costs 0.001 x 5 + 0.0002 x 25 = $0.01."""
    return made.transcript_line(session=session, message=made.message(name), **fields)


def test_a_background_copy_leaves_its_requests_with_the_original_session(fleet):
    copy = [reply("msg_1", "a-copy", sessionKind="bg"), reply("msg_2", "a-copy", sessionKind="bg")]
    fleet.ingest(fleet.write("copy.jsonl", copy))
    fleet.ingest(fleet.write("original.jsonl", [reply("msg_1", "original")]))
    assert fleet.column("spend", "session", "cost_usd") == approx({"original": 0.01, "a-copy": 0.01})


@pytest.mark.parametrize(
    ("second", "usd", "tokens"),
    [
        pytest.param(result("r2", 0.5, 500, 300), 0.5, 500, id="carries on"),
        pytest.param(result("r2", 0.1, 100, 100), 0.3, 300, id="falls"),
        pytest.param(result("r2", 0.5, 500, 500), 0.7, 700, id="grows by less than its turn"),
        pytest.param(result("r2", 0.5, 500, 500, model=made.HAIKU), 0.7, 700, id="drops a model"),
        pytest.param(result("r2", 0, 0, 0), 0.2, 200, id="crashes"),
        pytest.param(result("r1", 0.2, 200, 200), 0.2, 200, id="is repeated"),
    ],
)
def test_a_second_result(fleet, second, usd, tokens):
    fleet.ingest(write_at(fleet, "run.jsonl", [init(), result("r1", 0.2, 200, 200)], 0))
    fleet.ingest(fleet.append("run.jsonl", [init(), second]))
    assert spend(fleet, "cost_usd", "input_tokens") == approx((usd, tokens))


@pytest.mark.parametrize(
    ("version", "turn", "usd"), [("2.1.210", 300, 0.3), ("2.1.210", 500, 0.5), ("2.1.211", 300, 0.5)]
)
def test_a_total_runs_on_past_clear_only_in_old_versions(fleet, version, turn, usd):
    lines = [init("s1", version), result("r1", 0.2, 200, 200), init("s2", version), result("r2", 0.5, 500, turn, "s2")]
    fleet.ingest(fleet.write("run.jsonl", lines))
    assert fleet.column("spend", "session", "cost_usd") == approx({"s1": 0.2, "s2": usd})


def test_an_old_total_runs_on_past_clear_unless_the_usage_disproves_it(fleet):
    lines = [init("s1", "2.1.200"), result("r1", 0.2, 200, 200), init("s2", "2.1.200"), result("r2", 0.5, 500, 0, "s2")]
    fleet.ingest(fleet.write("run.jsonl", [line | {"usage": None} for line in lines]))
    assert spend(fleet) == approx(0.5)


def test_results_without_model_usage_add_up_their_turns(fleet):
    results = [result("r1", 0.2, 0, 200), result("r2", 0.3, 0, 50), result("r3", 0.1, 0, 70)]
    fleet.ingest(fleet.write("run.jsonl", [each | {"modelUsage": None} for each in results]))
    assert spend(fleet, "cost_usd", "input_tokens") == approx((0.4, 320))


@pytest.mark.parametrize(("usage", "tokens"), [({"input_tokens": 50}, 250), (None, 200)])
def test_a_result_that_lacks_model_usage_carries_the_earlier_counts_on(fleet, usage, tokens):
    bare = result("r2", 0.3, 0, 0) | {"modelUsage": {}, "usage": usage}
    fleet.ingest(fleet.write("run.jsonl", [result("r1", 0.2, 200, 200), bare]))
    assert spend(fleet, "cost_usd", "input_tokens") == approx((0.3, tokens))


def test_all_accounts_of_one_session_count_once_and_share_its_ticket(fleet):
    placeholder = made.stream_line("assistant", message=made.message("msg_1", output_tokens=1))
    saved = {"type": "cost-state", "sessionId": "s1", "totalCostUSD": 0.02}
    fleet.write("runs/wave/workers/output/PAY-7-stream.jsonl", [init(), placeholder, result("r1", 0.03, 1500, 1500)])
    fleet.write("archives/wave/workers/PAY-7/phase-log.jsonl", [init(), placeholder, result("r1", 0.03, 1500, 1500)])
    fleet.write("projects/p/s1.jsonl", [reply("msg_1", "s1"), saved])
    fleet.write("status.jsonl", [made.status_line(0.01), made.status_line(0.025)])
    fleet.ingest()
    [row] = fleet.report("spend", "ticket,orchestrator,day").rows
    assert (row["ticket"], row["orchestrator"], str(row["day"])) == ("PAY-7", "wave", "2026-06-01")
    assert (row["cost_usd"], row["input_tokens"], row["output_tokens"]) == approx((0.03, 1500, 200))


def test_verbose_json_output_is_an_array_of_events(fleet):
    fleet.ingest(fleet.write("out.json", json.dumps([init(), result("r1", 0.2, 200, 200)], indent=2)))
    assert spend(fleet) == approx(0.2)


def test_status_lines_of_two_sessions_with_a_resume(fleet):
    readings = [(0.1, "s1"), (0.05, "s2"), (0.4, "s1"), (0.4, "s1"), (0.1, "s1"), (0.07, "s2"), (0.4, "s1")]
    fleet.ingest(fleet.write("status.jsonl", [made.status_line(*reading) for reading in readings]))
    assert fleet.column("spend", "session", "cost_usd") == approx({"s1": 0.8, "s2": 0.07})


def test_an_old_status_line_runs_on_past_clear(fleet):
    readings = [(0.4, "s1"), (0.4, "s2"), (0.5, "s2")]
    fleet.ingest(fleet.write("status.jsonl", [made.status_line(*each, version="2.1.100") for each in readings]))
    assert fleet.column("spend", "session", "cost_usd") == approx({"s1": 0.4, "s2": 0.1})


def test_an_overwritten_status_line_is_ordered_by_the_files_time(fleet):
    for minute, usd in enumerate([0.1, 0.4, 0.05]):
        fleet.ingest(write_at(fleet, "status.json", made.status_line(usd), minute))
    assert spend(fleet) == approx(0.45)


@pytest.mark.parametrize("order", [("parent", "fork"), ("fork", "parent")])
@pytest.mark.parametrize("records", [False, True])
def test_a_codex_fork_leaves_the_replay_to_its_parent(fleet, order, records):
    parent = [*codex_start("t1"), *[codex_record("resp_1")] * records, codex_count(1)]
    replay = [*codex_start("t1", day=2), codex_count(1, day=2)]
    own = [codex_start(turn="k2", day=2)[1], codex_count(2, day=2)]
    files = {"parent": parent, "fork": [codex_start("t0", day=2)[0], *replay, *own]}
    for name in order:
        fleet.ingest(fleet.write(f"{name}.jsonl", files[name]))
    rows = fleet.report("spend", "session,day").rows
    assert {(row["session"], str(row["day"])): row["cost_usd"] for row in rows} == approx(
        {("t1", "2026-06-01"): 0.0045, ("t0", "2026-06-02"): 0.0045}
    )


@pytest.mark.parametrize("step", [1, -1])
def test_a_codex_request_counts_once_when_read_line_by_line(fleet, step):
    pairs = [[codex_count(number), codex_record(f"resp_{number}")][::step] for number in (1, 2)]
    for line in [*codex_start(), *pairs[0], *pairs[1]]:
        fleet.ingest(fleet.append("rollout.jsonl", [line]))
    assert spend(fleet, "cost_usd", "output_tokens") == approx((0.009, 200))


def episode(*totals, **start):
    rollups = ({"type": "cost_rollup", "usd": 0.01, "session_usd": usd, "session_tokens": usd * 1000} for usd in totals)
    return [{"type": "episode_start", **start}, *rollups, {"type": "episode_end"}]


def test_castellan_episodes_without_ids_or_times(fleet):
    lines = episode(0.1, 0.2) + episode(0.3, 0.05) + episode(0.1, 0.2)
    fleet.ingest(fleet.write("run.ndjson", lines))
    assert spend(fleet, "cost_usd", "total_tokens", "input_tokens", "sessions") == approx((0.75, 750, None, 4))
    assert fleet.ingest(fleet.write("copy.ndjson", lines)).added == 0
    fleet.ingest(fleet.write("other.ndjson", episode(0.1, 0.2, goal=made.SECRET)))
    assert spend(fleet, "cost_usd", "sessions") == approx((0.95, 5))
    assert not any(
        made.SECRET.encode() in path.read_bytes() for path in fleet.folder.glob("store.db*") if path.is_file()
    )


@pytest.mark.parametrize("time", [{}, {"ts": at(0)}])
def test_equal_castellan_ticks_add_up(fleet, time):
    tick = {"type": "cost_rollup", "tick_usd": 0.1, "tick_tokens": 10, **time}
    for _ in range(3):
        fleet.ingest(fleet.append("run.ndjson", [tick]))
    assert spend(fleet, "cost_usd", "total_tokens", "sessions") == approx((0.3, 30, 1))


def test_a_castellan_rollup_without_known_fields_is_no_spend(fleet):
    fleet.ingest(fleet.write("run.ndjson", [{"type": "cost_rollup", "spent": 3}]))
    assert fleet.report("spend").rows == []
    assert fleet.sql("select cost_usd, total_tokens from cost_rollups") == [{"cost_usd": None, "total_tokens": None}]


def test_castellans_status_and_stream_of_the_same_time_count_once(fleet):
    for minute, usd in ((1, 0.1), (5, 0.3)):
        fleet.ingest(fleet.write("statusline.json", made.castellan_status(at(minute), usd)))
        fleet.ingest(
            fleet.append("run.ndjson", [{"type": "cost_rollup", "ts": at(minute + 1), "total_usd": usd + 0.1}])
        )
    assert spend(fleet) == approx(0.4)


def test_a_quiet_status_file_adds_one_reading_a_minute(fleet):
    for time in ("00:00.25", "00:00.5", "00:59", "01:00.25"):
        status = made.castellan_status(f"2026-06-01T09:{time}Z", vitals={"pane_pulse": 0.5})
        fleet.ingest(fleet.write("statusline.json", status))
    summary = fleet.summary()
    assert [summary[f"{kind}_count"] for kind in ("snapshots", "vitals", "cost_rollups")] == [2, 2, 2]


def test_vitals_by_day(fleet):
    for number, (written_at, score, cold) in enumerate([(at(0), 0.5, 0), (at(9), 0.9, 3), (at(0, day=2), 0.6, 1)]):
        vitals = {"circulation_score": score, "cold_zone_count": cold}
        fleet.write(f"status-{number}.json", made.castellan_status(written_at, vitals=vitals))
    fleet.ingest(labels={"team": "swarm"})
    columns = ("readings", "circulation_score", "min_circulation_score", "max_cold_zone_count", "pane_pulse")
    rows = {str(row["day"]): tuple(row[column] for column in columns) for row in fleet.report("vitals").rows}
    assert rows == {"2026-06-01": (2, 0.7, 0.5, 3, None), "2026-06-02": (1, 0.6, 0.6, 1, None)}
    assert fleet.column("vitals", "team", "readings", since="2026-06-02") == {"swarm": 1}


@pytest.mark.parametrize("seed", range(4))
def test_random_processes_add_up_however_their_stream_is_read(fleet, seed):
    random, lines, spent = Random(seed), [], 0
    for process in range(8):
        session, model, total = random.choice(["s1", "s2"]), random.choice([made.OPUS, made.HAIKU]), 0
        lines.append(init(session, random.choice(["2.1.100", "2.1.300"]) if seed % 2 else "2.1.300"))
        for turn in range(random.randint(1, 3)):
            tokens = random.randint(1, 900)
            total, spent = total + tokens, spent + tokens
            lines.append(result(f"r{process}-{turn}", total / 1000, total, tokens, session, model))
    cut = random.randrange(len(lines))
    fleet.ingest(fleet.write("run.jsonl", lines[:cut]))
    fleet.ingest(fleet.append("run.jsonl", lines[cut:]))
    fleet.ingest(fleet.write("copy.jsonl", lines))
    assert spend(fleet, "cost_usd", "input_tokens") == approx((spent / 1000, spent))
