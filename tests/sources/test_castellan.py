import json

import pytest

from telemetry.facts import Event, Rollup, Snapshot, Vitals
from telemetry.sources.castellan.status import CastellanHistory, CastellanStatus
from telemetry.sources.castellan.stream import CastellanStream
from telemetry.sources.registry import recognise
from tests.sources.agent_records import SECRET, at, castellan_status, read, us


def test_a_status_gives_a_snapshot_vitals_and_a_total():
    status = castellan_status(at(0), vitals={"circulation_score": 0.8, "cold_zone_count": 2}, bio={"summary": SECRET})
    wrapped = {"schema_version": 1, "written_at": status.pop("written_at"), "stale": False, "status": status}
    assert recognise(wrapped) is CastellanStatus
    snapshot, vitals, total = read(CastellanStatus, [wrapped])
    assert json.loads(snapshot.content)["schema_version"] == 1
    assert vitals == Vitals(vitals.context, us(0), 0.8, None, 2, None)
    assert (total.at_us, total.cost_nano, total.unsplit_tokens) == (us(0), 100_000_000, 1000)


def test_null_is_no_reading():
    found = read(CastellanStatus, [castellan_status(at(0), session_cost=None, vitals=None)])
    assert [type(fact) for fact in found] == [Snapshot]


def test_a_quiet_status_is_kept_once_a_minute_and_a_change_at_once():
    times = [f"2026-06-01T09:0{quarter // 240}:{quarter % 240 / 4:05.2f}Z" for quarter in range(500)]
    statuses = [castellan_status(time, usd=0.1 if quarter < 490 else 0.2) for quarter, time in enumerate(times)]
    kept = [total.at_us for total in read(CastellanStatus, statuses, Rollup)]
    assert kept == [us(0), us(1), us(2), us(2) + 2_500_000]


def test_saved_history_is_only_a_snapshot():
    history = {"vitals_count": 3, "session_cost": {"usd": 1}, "recent_sessions": [{"goal": SECRET}]}
    assert recognise(history) is CastellanHistory
    assert recognise(history | {"rejects_count": 0}) is None
    assert [type(fact) for fact in read(CastellanHistory, [history])] == [Snapshot]


@pytest.mark.parametrize(
    "line",
    [
        {"type": "cost_rollup", "session_usd": 0.5, "session_tokens": 70, "usd": 0.1, "ts": at(0), "goal": SECRET},
        {"event": "cost_rollup", "timestamp": at(0), "total_usd": 9, "data": {"total_usd": 0.5, "total_tokens": 70}},
        {"type": "event", "data": {"kind": "cost_rollup", "ts": at(0), "session_cost": {"usd": 0.5, "tokens": 70}}},
        {"cost_rollup": {"session_usd": 0.5, "session_tokens": 70, "written_at": at(0)}},
    ],
)
def test_every_shape_of_rollup(line):
    assert recognise(line) is CastellanStream
    event, total = read(CastellanStream, [line])
    assert (event.name, event.at_us) == ("cost_rollup", us(0))
    assert (total.running, total.cost_nano, total.unsplit_tokens) == (True, 500_000_000, 70)


@pytest.mark.parametrize("fields", [{"spent": 1}, {"usd": -1, "tokens": True}, {"usd": "NaN", "tokens": [3]}])
def test_a_figure_is_never_invented(fields):
    [total] = read(CastellanStream, [{"type": "cost_rollup", **fields}], Rollup)
    assert (total.cost_nano, total.unsplit_tokens) == (None, None)


def test_every_line_is_an_event_and_a_tick_is_no_time():
    lines = [{"type": "new_thing", "ts": 1780304400}, {"tick": 3}, {"type": SECRET}]
    assert [(e.name, e.at_us) for e in read(CastellanStream, lines, Event)] == [
        ("new_thing", None),
        *[(None, None)] * 2,
    ]
