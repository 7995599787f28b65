import os
import socket

from telemetry.facts import Context, Request
from tests.sources.catalyst_records import (
    change,
    end,
    feed,
    flat,
    iso,
    launch,
    micros,
    otel,
    owner,
    phase_file,
    side_by_side,
    signal,
)

NOW = 3600
GONE = 999_999_999  # above every system's largest process id
WORKING = change(0, "planning", "implementing")
ASKED = flat(60, "attention-raised", attentionType="waiting-for-user")
STARTED = {"ts": iso(0), "event": "session-started", "session": "sess_wave", "detail": {"ticket": "PAY-1"}}


def process(pid, host=None, at=NOW - 10, status="implementing"):
    return signal(status, None, at, {status: 0}, pid=pid, host={"name": host})


# Records, then the run's state, phase, time in it and silence.
CASES = {
    "fresh": ([launch(NOW - 60, "plan")], ("running", "plan", 60, 60)),
    "silent": ([WORKING], ("stalled", "implementing", NOW, NOW)),
    "a heartbeat": ([WORKING, flat(NOW - 900, "heartbeat")], ("running", "implementing", NOW, 900)),
    "a signal's heartbeat": (
        [signal("implementing", None, 5, {"implementing": 0}, lastHeartbeat=iso(NOW - 30))],
        ("running", "implementing", NOW, 30),
    ),
    "its session's heartbeat": (
        [WORKING, STARTED, {"ts": iso(NOW - 20), "event": "heartbeat", "session": "sess_wave"}],
        ("running", "implementing", NOW, 20),
    ),
    "a node's heartbeat": (
        [WORKING, otel(NOW, "node.heartbeat", {"catalyst.node.active_tickets": "PAY-1"})],
        ("stalled", "implementing", NOW, NOW),
    ),
    "a merge": ([process(GONE, at=0, status="merging")], ("waiting", "merging", NOW, NOW)),
    "a person": ([WORKING, ASKED], ("waiting", "implementing", NOW, NOW - 60)),
    "an answer": ([WORKING, ASKED, flat(90, "attention-resolved")], ("stalled", "implementing", NOW, NOW - 90)),
    "a fault is no wait": (
        [
            WORKING,
            flat(60, "attention-raised", attentionType="stalled"),
            otel(60, "attention.context_pressure", owner()),
        ],
        ("stalled", "implementing", NOW, NOW - 60),
    ),
    "parked": ([launch(0, "plan"), end(60, "plan", "park")], ("waiting", "plan", NOW, NOW - 60)),
    "a paused file": ([phase_file("plan", "needs-human", 0, 60)], ("waiting", "plan", NOW, NOW - 60)),
    "running again": (
        [phase_file("plan", "needs-input", 0, 60), phase_file("plan", "running", 0, NOW - 5)],
        ("running", "plan", NOW, 5),
    ),
    "a process that is gone": ([process(GONE)], ("dead", "implementing", NOW, 10)),
    "on this host by name": ([process(GONE, socket.gethostname().upper())], ("dead", "implementing", NOW, 10)),
    "on another host": ([process(GONE, "far-away")], ("running", "implementing", NOW, 10)),
    "revived": ([process(GONE, at=50), process(os.getpid())], ("running", "implementing", NOW, 10)),
    "finished": ([WORKING, process(GONE, at=50), flat(60, "worker-done")], None),
    "moved on without an end": ([launch(0, "plan"), launch(50, "implement"), end(90, "implement")], None),
}


def test_states(fleet):
    rows = feed(fleet, side_by_side(CASES)).report("workers", now=iso(NOW)).rows
    by_ticket = {
        row["ticket"]: (row["state"], row["phase"], row["phase_seconds"], row["silent_seconds"]) for row in rows
    }
    found = {name: by_ticket.get(f"PAY-{number}") for number, name in enumerate(CASES, 1)}
    assert found == {name: expected for name, (_, expected) in CASES.items()}
    assert [row["state"] for row in rows[:3]] == ["dead", "dead", "stalled"]


def test_a_request_of_a_linked_session_is_a_sign_of_life(fleet):
    feed(fleet, [launch(0, "plan"), otel(1, "worker.session.started", ticket="PAY-1", phase="plan", session_id="s1")])
    fleet.store(Request(Context("claude-transcript", session="s1"), micros(NOW - 40), "msg_1", None, 10))
    [row] = fleet.report("workers", now=iso(NOW)).rows
    assert (row["state"], row["silent_seconds"]) == ("running", 40)


def test_a_moment_in_the_past(fleet):
    feed(fleet, [WORKING, change(5000, "implementing", "validating"), flat(6000, "worker-done")])
    for clock in ({"now": iso(NOW)}, {"until": iso(NOW)}):
        [row] = fleet.report("workers", **clock).rows
        assert (row["state"], row["phase"], row["phase_seconds"]) == ("stalled", "implementing", NOW)
