import pytest

from tests.sources.catalyst_records import (
    DAY,
    end,
    feed,
    iso,
    launch,
    merge,
    otel,
    owner,
    phase_file,
    side_by_side,
    url,
    visits_by_case,
)

PULL = {"number": 7, "url": url()}
REBUILT = {"ticket": "PAY-1", "status": "done", "deploy_state": "success", "completedAt": iso(58)}
LOOKALIKES = ("dispatch.failed", "scheduler.complete", "advance.failed", "rescue.failed", "terminal.skipped")

# Records, then each visit's phase, start, end and outcome on the second day.
CASES = {
    "a launch outranks the duration, and pauses are inside": (
        [launch(0, "plan"), end(10, "plan", "park"), end(20, "plan", "yield"), end(60, "plan", duration_seconds=50)],
        [("plan", 0, 60, "complete")],
    ),
    "an end without a launch": ([end(60, "triage", "skipped", duration_seconds=45)], [("triage", 15, 60, "skipped")]),
    "a new phase needs its launch": (
        [launch(0, "audit"), end(9, "audit"), end(30, "sweeper", duration_seconds=5)],
        [("audit", 0, 9, "complete")],
    ),
    "a refused dispatch": ([end(60, "plan", "failed")], []),
    "names that look like phases": (
        [otel(9, f"phase.{name}.PAY-1", owner(), duration_seconds=5) for name in LOOKALIKES],
        [],
    ),
    "an end has one launch and a launch one end": (
        [launch(0, "plan"), end(60, "plan"), end(70, "plan", "failed"), end(80, "plan", "failed", duration_seconds=80)],
        [("plan", 0, 60, "complete")],
    ),
    "a second launch abandons the first": (
        [launch(0, "plan"), launch(100, "plan"), end(160, "plan"), phase_file("plan", "done", 0, 160, 160)],
        [("plan", 0, None, "abandoned"), ("plan", 100, 160, "complete")],
    ),
    "a retry in the second of the failure": (
        [
            launch(0, "verify"),
            end(60, "verify", "failed"),
            launch(60, "verify"),
            end(90, "verify"),
            phase_file("verify", "done", 58, 90, 90),
        ],
        [("verify", 0, 60, "failed"), ("verify", 60, 90, "complete")],
    ),
    "an end in the second of the launch": (
        [launch(5, "review"), end(5, "review", "skipped")],
        [("review", 5, 5, "skipped")],
    ),
    "a file alone": (
        [phase_file("plan", "running", 0, 5), phase_file("plan", "done", 0, 70, 60)],
        [("plan", 0, 60, "complete")],
    ),
    "an ended file without its time": ([phase_file("plan", "aborted", 0, 70)], [("plan", 0, 70, "aborted")]),
    "a paused file is open, and its stamps are no phases": (
        [phase_file("plan", "needs-input", 0, 70, phaseTimestamps={"running": iso(3), "needs-input": iso(70)})],
        [("plan", 0, None, "open")],
    ),
    "a file that runs again": (
        [phase_file("plan", "stalled", 0, 30), phase_file("plan", "running", 0, 50)],
        [("plan", 0, None, "open")],
    ),
    "writing an ended file again does not move its end": (
        [phase_file("plan", "failed", 0, 30), phase_file("plan", "failed", 0, 900)],
        [("plan", 0, 30, "failed")],
    ),
    "a file may complete as of a time before its last write": (
        [phase_file("plan", "running", 0, 65), phase_file("plan", "done", 0, 70, 60)],
        [("plan", 0, 60, "complete")],
    ),
    "a new start is a new attempt": (
        [
            phase_file("plan", "running", 0, 5),
            phase_file("plan", "failed", 100, 130, 130),
            phase_file("plan", "done", 130, 190, 190),
        ],
        [("plan", 0, None, "abandoned"), ("plan", 100, 130, "failed"), ("plan", 130, 190, "complete")],
    ),
    "the events' times win": (
        [
            launch(3, "plan"),
            end(62, "plan"),
            phase_file("plan", "running", 0, 0),
            phase_file("plan", "done", 0, 60, 60),
        ],
        [("plan", 3, 62, "complete")],
    ),
    "they win by a duration too": (
        [end(62, "plan", duration_seconds=60), phase_file("plan", "done", 0, 60, 60)],
        [("plan", 2, 62, "complete")],
    ),
    "a file ends a launch": ([launch(3, "plan"), phase_file("plan", "stalled", 0, 60)], [("plan", 3, 60, "stalled")]),
    "a running file and its launch": (
        [launch(3, "plan"), phase_file("plan", "dispatched", 0, 0)],
        [("plan", 3, None, "open")],
    ),
    "a file starts a bare end": (
        [phase_file("triage", "done", 0, 60, 60), end(61, "triage")],
        [("triage", 0, 61, "complete")],
    ),
    "the end event closes an archived file": (
        [phase_file("teardown", "running", 0, 5), end(900, "teardown")],
        [("teardown", 0, 900, "complete")],
    ),
    "a bare end closes the last attempt only": (
        [phase_file("plan", "running", 0, 5), phase_file("plan", "running", 1000, 1005), end(1100, "plan")],
        [("plan", 0, None, "abandoned"), ("plan", 1000, 1100, "complete")],
    ),
    "a file's earlier attempt is a visit of its own": (
        [phase_file("plan", "failed", 0, 60, 60), launch(60, "plan"), end(100, "plan")],
        [("plan", 0, 60, "failed"), ("plan", 60, 100, "complete")],
    ),
    "a file's later attempt abandons a launch": (
        [launch(0, "plan"), phase_file("plan", "done", 4000, 4100, 4100)],
        [("plan", 0, None, "abandoned"), ("plan", 4000, 4100, "complete")],
    ),
    "a rebuilt file ends its earlier self": (
        [phase_file("monitor-deploy", "running", 0, 5), REBUILT],
        [("monitor-deploy", 0, 58, "complete")],
    ),
    "a rebuilt file ends a launch": ([launch(0, "monitor-deploy"), REBUILT], [("monitor-deploy", 0, 58, "complete")]),
    "a rebuilt file yields to the end event": (
        [launch(0, "monitor-deploy"), REBUILT, end(60, "monitor-deploy")],
        [("monitor-deploy", 0, 60, "complete")],
    ),
    "a merge ends the monitor's wait": (
        [phase_file("pr", "done", 0, 9, 9, pr=PULL), launch(10, "monitor-merge"), merge(505, 500)],
        [("pr", 0, 9, "complete"), ("monitor-merge", 10, 500, "merged")],
    ),
    "a revived monitor goes on waiting": (
        [
            launch(0, "monitor-merge"),
            launch(900, "monitor-merge"),
            end(1000, "monitor-merge"),
            phase_file("monitor-merge", "done", 900, 1000, 1000),
        ],
        [("monitor-merge", 0, 1000, "complete")],
    ),
}


@pytest.mark.parametrize("seed", [None, 1])
def test_visits_in_any_order(fleet, seed):
    found = visits_by_case(feed(fleet, side_by_side(CASES), seed), CASES, now=DAY)
    assert found == {name: visits for name, (_, visits) in CASES.items()}


def test_a_visit_is_open_until_it_is_launched_again(fleet):
    feed(fleet, [launch(0, "plan"), launch(100, "plan"), end(160, "plan")])
    for until, outcomes in {50: ["open"], 120: ["abandoned", "open"], 200: ["abandoned", "complete"]}.items():
        assert [row["outcome"] for row in fleet.report("phases", "outcome", until=iso(until)).rows] == outcomes


def test_a_file_names_the_orchestrator_that_the_events_leave_out(fleet):
    feed(fleet, [phase_file("plan", "running", 0, 5), otel(60, "phase.plan.complete.PAY-1")])
    assert fleet.column("phases", "orchestrator", "total_seconds") == {"PAY-1": 60}


def test_an_overwritten_file_keeps_each_attempt(fleet):
    for attempt in (phase_file("verify", "failed", 0, 60, 60), phase_file("verify", "done", 100, 130, 130)):
        path = fleet.write("execution-core/workers/PAY-1/phase-verify.json", attempt)
        fleet.ingest()
    path.unlink()
    fleet.ingest()
    assert fleet.column("phases", "phase", "total_seconds") == {"verify": 90}
