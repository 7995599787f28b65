import random

import pytest

from tests.sources.catalyst_records import (
    DAY,
    change,
    feed,
    flat,
    iso,
    merge,
    otel,
    owner,
    side_by_side,
    signal,
    state,
    url,
    visits_by_case,
    webhook,
)

DISPATCH = flat(0, "worker-dispatched")
PR_CREATED = [change(0, "shipping", "pr-created"), flat(0, "worker-pr-created", pr=7, url=url())]
LATE_CHANGES = [
    {"ts": iso(10), "worker": "PAY-1", "from": "dispatched", "to": "planning"},
    {"ts": iso(70), "worker": "PAY-1", "from": "planning", "to": "failed"},
]

# Records, then each visit's phase, start, end and outcome on the tenth day.
CASES = {
    "a return is a new visit": (
        [
            change(0, "planning", "implementing"),
            change(60, "implementing", "validating"),
            change(90, "validating", "implementing"),
            flat(100, "worker-done"),
            signal("done", None, 100, {"implementing": 90, "validating": 60, "done": 100}),
        ],
        [
            ("implementing", 0, 60, "validating"),
            ("validating", 60, 90, "implementing"),
            ("implementing", 90, 100, "done"),
        ],
    ),
    "entries into one status are one visit from the earliest": (
        [
            flat(2, "worker-dispatched"),
            change(25, "dispatched", "planning"),
            signal("planning", 0, 40, {"planning": 20}),
            flat(50, "worker-failed"),
        ],
        [("dispatched", 0, 20, "planning"), ("planning", 20, 50, "failed")],
    ),
    "a record without an orchestrator joins its ticket's only run": (
        [signal("planning", 0, 20, orchestrator=None), flat(50, "worker-done")],
        [("dispatched", 0, 20, "planning"), ("planning", 20, 50, "done")],
    ),
    "a completion outranks a later stamp": (
        [signal("done", None, 900, {"merging": 0, "done": 900}, completedAt=iso(60))],
        [("merging", 0, 60, "done")],
    ),
    "unless the run moved on after it": (
        [signal("done", None, 900, {"merging": 0, "deploying": 70, "done": 900}, completedAt=iso(60))],
        [("merging", 0, 70, "deploying"), ("deploying", 70, 900, "done")],
    ),
    "snapshots keep what a return overwrites": (
        [
            signal("validating", None, 60, {"implementing": 0, "validating": 60}),
            signal("stalled", None, 99, {"implementing": 90, "validating": 60, "stalled": 99}),
        ],
        [
            ("implementing", 0, 60, "validating"),
            ("validating", 60, 90, "implementing"),
            ("implementing", 90, 99, "stalled"),
        ],
    ),
    "a status without a stamp begins at its write": (
        [signal("shipping", 0, 30), signal("done", 0, 90, completedAt=iso(80))],
        [("dispatched", 0, 30, "shipping"), ("shipping", 30, 80, "done")],
    ),
    "late changes keep their own times and tickets": (
        [DISPATCH, otel(200, "orchestrator.worker.phase_advanced", owner(None), changes=LATE_CHANGES)],
        [("dispatched", 0, 10, "planning"), ("planning", 10, 70, "failed")],
    ),
    "a session's phase opens no second run": (
        [DISPATCH, otel(5, "session.phase", owner(run="sess_1_ab"), to="planning"), flat(9, "worker-launch-failed")],
        [("dispatched", 0, 9, "failed")],
    ),
    "changes in one second follow their chain": (
        [
            change(0, "planning", "validating"),
            change(9, "implementing", "shipping"),
            change(9, "validating", "implementing"),
            change(20, "shipping", "canceled"),
        ],
        [("validating", 0, 9, "implementing"), ("implementing", 9, 9, "shipping"), ("shipping", 9, 20, "canceled")],
    ),
    "stamps in one second follow the usual order": (
        [signal("done", 0, 9, {"done": 9, "planning": 0, "researching": 0})],
        [("dispatched", 0, 0, "researching"), ("researching", 0, 0, "planning"), ("planning", 0, 9, "done")],
    ),
    "milliseconds are compared as times": (
        [change(1, "dispatched", "planning"), change(1.5, "planning", "superseded")],
        [("planning", 1, 1.5, "superseded")],
    ),
    "time after an end is in no phase": (
        [DISPATCH, change(5, "dispatched", "turn-cap-exhausted"), change(50, None, "odd"), change(60, "odd", "done")],
        [("dispatched", 0, 5, "turn-cap-exhausted"), ("odd", 50, 60, "done")],
    ),
    "a pull request event starts no visit": ([PR_CREATED[1], flat(9, "worker-pr-merged", pr=7)], []),
    "a wait for a merge is never abandoned": (
        [*PR_CREATED, flat(50, "orchestrator-completed", None)],
        [("pr-created", 0, None, "open")],
    ),
    "a merge ends the wait": ([*PR_CREATED, merge(310, 300)], [("pr-created", 0, 300, "merged")]),
    "a close ends the wait": ([*PR_CREATED, webhook(40, "closed")], [("pr-created", 0, 40, "closed")]),
    "a stated end outranks the merge": (
        [*PR_CREATED, merge(310, 300), flat(330, "worker-done")],
        [("pr-created", 0, 330, "done")],
    ),
    "an earlier run's merge ends nothing": (
        [flat(-90, "worker-pr-merged", run="old-wave", pr=3, url=url(3)), PR_CREATED[0]],
        [("pr-created", 0, None, "open")],
    ),
    "silence abandons": ([DISPATCH], [("dispatched", 0, None, "abandoned")]),
    "a heartbeat breaks the silence": ([DISPATCH, flat(4 * DAY, "heartbeat")], [("dispatched", 0, None, "open")]),
    "another run's or the orchestrator's heartbeat does not": (
        [DISPATCH, flat(4 * DAY, "heartbeat", run="next-wave"), flat(4 * DAY, "orchestrator-heartbeat", None)],
        [("dispatched", 0, None, "abandoned")],
    ),
    "the orchestrator's end abandons": (
        [flat(9 * DAY, "worker-dispatched"), otel(9 * DAY + 5, "orchestrator.failed", owner(None))],
        [("dispatched", 9 * DAY, None, "abandoned")],
    ),
    "so does its end in the state file": (
        [flat(9 * DAY, "worker-dispatched"), state(status="abandoned", updatedAt=iso(9 * DAY + 5))],
        [("dispatched", 9 * DAY, None, "abandoned")],
    ),
    "an end before the visit does not": (
        [flat(0, "archive", None), flat(9 * DAY, "worker-dispatched")],
        [("dispatched", 9 * DAY, None, "open")],
    ),
}


@pytest.mark.parametrize("seed", [None, 1])
def test_visits_in_any_order(fleet, seed):
    found = visits_by_case(feed(fleet, side_by_side(CASES), seed), CASES, now=10 * DAY)
    assert found == {name: visits for name, (_, visits) in CASES.items()}


def test_percentiles_are_interpolated_over_ended_visits(fleet):
    records = [flat(0, "worker-dispatched", f"PAY-{n}") for n in range(1, 6)]
    records += [flat(at, "worker-done", f"PAY-{n}") for n, at in enumerate((10, 20, 40, 110), 1)]
    assert feed(fleet, records).report("phases", now=iso(500)).rows == [
        {"phase": "dispatched", "count": 4, "open": 1, "abandoned": 0, "p50_seconds": 30}
        | {"p90_seconds": pytest.approx(89), "max_seconds": 110, "total_seconds": 180, "oldest_open_seconds": 500}
    ]


def counts(fleet, since, until, now=30 * DAY):
    total = fleet.report("phases", since=iso(since), until=iso(until), now=iso(now)).total
    return total["count"], total["open"], total["abandoned"], total["oldest_open_seconds"]


def test_a_window_takes_a_visit_by_its_end(fleet):
    feed(fleet, [DISPATCH, flat(100, "worker-done")])
    assert counts(fleet, None, 0) == (0, 0, 0, None)
    assert counts(fleet, 50, 100) == (0, 1, 0, 100)
    assert counts(fleet, 100, 101) == (1, 0, 0, None)
    assert counts(fleet, 101, None) == (0, 0, 0, None)


def test_silence_is_judged_as_of_the_end_of_the_window(fleet):
    feed(fleet, [DISPATCH, flat(2 * DAY, "heartbeat"), flat(20 * DAY, "heartbeat")])
    assert counts(fleet, None, 8 * DAY) == (0, 1, 0, 8 * DAY)
    assert counts(fleet, None, 10 * DAY) == (0, 0, 1, None)
    assert counts(fleet, None, 40 * DAY, now=8 * DAY) == (0, 1, 0, 8 * DAY)


def test_a_visit_takes_its_tickets_repository_and_its_last_day(fleet):
    fleet.configure('[[teams]]\nname = "shop"\nmatch = { repo = ["acme/*"] }\n')
    feed(fleet, [DISPATCH, flat(DAY, "worker-done"), PR_CREATED[1]])
    [row] = fleet.report("phases", "team,project,day,outcome").rows
    assert (row["team"], row["project"], str(row["day"]), row["outcome"]) == ("shop", "PAY", "2026-03-03", "done")


def test_random_runs_told_by_events_and_snapshots(fleet):
    rng, records, truth = random.Random(5), [], {}
    for number in range(40):
        ticket, at, status, stamps = f"PAY-{number}", 0, "dispatched", {}
        records.append(flat(0, "worker-dispatched", ticket))
        for steps_left in range(rng.randrange(1, 9), -1, -1):
            choices = {"planning", "implementing", "validating", "shipping"} - {status} if steps_left else {"done"}
            new, seconds = rng.choice(sorted(choices)), rng.randrange(1, 900)
            truth[status] = truth.get(status, 0) + seconds
            stamps[new] = at = at + seconds
            accounts = [change(at, status, new, ticket=ticket), signal(new, 0, at, stamps, ticket=ticket)]
            records += rng.sample(accounts, rng.choice((1, 2)))
            status = new
    assert feed(fleet, records, seed=5).column("phases", "phase", "total_seconds") == truth
