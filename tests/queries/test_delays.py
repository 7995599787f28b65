"""Rework, and waits for a person."""

NOW = "2026-06-01T12:00:00Z"


def event(time, name, ticket="PAY-1", **detail):
    return {"ts": f"2026-06-01T{time}:00Z", "event": name, "orchestrator": "run", "worker": ticket, "detail": detail}


def enter(time, status, ticket="PAY-1"):
    return event(time, "worker-status-change", ticket, to=status)


def ask(time, ticket="PAY-1", why="waiting-for-user"):
    return event(time, "attention-raised", ticket, attentionType=why)


def phase(start, end, name, outcome="complete"):
    launch = event(start, "phase.dispatch.launched.WEB-1", "WEB-1", target_phase=name)
    return [launch, event(end, f"phase.{name}.{outcome}.WEB-1", "WEB-1")]


def figures(fleet, name, by, *columns, now=NOW, **window):
    return {row[by]: tuple(map(row.get, columns)) for row in fleet.report(name, by, now=now, **window).rows}


def test_a_return_to_a_phase_is_rework_and_a_failure_counts_once(fleet):
    fleet.write(
        "events.jsonl",
        [
            *(enter("09:00", "implementing"), enter("09:30", "validating"), event("09:39", "verification-failed")),
            *(enter("09:40", "implementing"), enter("10:00", "validating"), enter("10:05", "done")),
            *(enter("09:00", "implementing", "PAY-2"), enter("09:10", "done", "PAY-2")),
            event("11:00", "orchestrator.verification.failed", "PAY-2"),
            *phase("08:00", "08:10", "verify", "failed"),
            *phase("08:20", "08:23", "verify"),
        ],
    )
    fleet.ingest()
    columns = ("visits", "repeats", "repeat_share", "repeat_seconds", "failed_verifications")
    assert figures(fleet, "rework", "ticket", *columns) == {
        "PAY-1": (4, 2, 0.5, (20 + 5) * 60, 1),
        "PAY-2": (1, 0, 0, 0, 1),
        "WEB-1": (2, 1, 0.5, 3 * 60, 1),
    }
    late = figures(fleet, "rework", "phase", "repeats", "failed_verifications", since="2026-06-01T10:01:00Z")
    assert late == {"validating": (1, 0), None: (0, 1)}


def test_a_wait_runs_from_its_first_sighting_until_it_is_resolved_or_the_run_moves_on(fleet):
    fleet.write(
        "events.jsonl",
        [
            *(enter("09:00", "planning"), ask("09:10"), ask("09:15"), event("09:30", "attention-resolved")),
            *(
                ask("09:50"),
                enter("10:00", "implementing"),
                ask("10:10", why="stalled"),
                ask("11:15", why="ci-failing"),
            ),
        ],
    )
    fleet.ingest()
    columns = ("waits", "total_seconds", "max_seconds", "open", "oldest_open_seconds")
    assert figures(fleet, "waiting", "phase", *columns) == {
        "planning": (2, (20 + 10) * 60, 20 * 60, 0, None),
        "implementing": (0, None, None, 1, 45 * 60),
    }
    assert figures(fleet, "waiting", "team", *columns, until="2026-06-01T09:20:00Z") == {"PAY": (0, None, None, 1, 600)}
    assert figures(fleet, "waiting", "team", "waits", "open", now="2026-07-01") == {"PAY": (2, 0)}


def test_a_parked_phase_waits_until_its_file_runs_again(fleet):
    signal = {"ticket": "WEB-1", "phase": "plan", "orchestrator": "WEB-1", "startedAt": "2026-06-01T09:00:00Z"}
    for time, status in [("09:10", "needs-input"), ("09:20", "needs-input"), ("09:45", "running")]:
        fleet.write("phase-plan.json", signal | {"status": status, "updatedAt": f"2026-06-01T{time}:00Z"})
        fleet.ingest()
    assert figures(fleet, "waiting", "phase", "waits", "total_seconds", "open") == {"plan": (1, 35 * 60, 0)}
