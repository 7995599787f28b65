"""The story as Catalyst and GitHub would have written it down."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from telemetry.demo.files import Record, stamp, write
from telemetry.demo.story import PEOPLE, Pull, Run, Stay


def write_catalyst(root: Path, runs: list[Run]) -> None:
    events: list[Record] = []
    for run in runs:
        if run.project.pipeline:
            events += _pipeline_events(run)
            for stay in run.stays:
                path = root / "execution-core" / "workers" / run.ticket / f"phase-{stay.phase}.json"
                write(path, [_phase_signal(run, stay)])
        else:
            events += _status_events(run)
            write(root / "runs" / run.orchestrator / "workers" / f"{run.ticket}.json", [_worker_signal(run)])
    events.sort(key=lambda event: event["ts"])
    for month, lines in groupby(events, key=lambda event: event["ts"][:7]):
        write(root / "events" / f"{month}.jsonl", lines)


def write_github(root: Path, runs: list[Run]) -> None:
    write(root / "pulls.jsonl", (_gh_pull(run, run.pull) for run in runs if run.pull))


def _event(run: Run, at: int, name: str, payload: Record | None = None) -> Record:
    attributes = {
        "event.name": name,
        "catalyst.orchestrator.id": run.orchestrator,
        "catalyst.worker.ticket": run.ticket,
    }
    return {"ts": stamp(at), "id": f"{run.ticket}-{at}-{name}", "attributes": attributes, "body": {"payload": payload}}


def _statuses(run: Run) -> list[tuple[int, str]]:
    """When a status run entered each status."""
    entered = [(run.dispatched, "dispatched"), *((stay.start, stay.phase) for stay in run.stays)]
    if pull := run.pull:
        entered.append((pull.opened, "pr-created"))
        if pull.ended:
            entered.append((pull.ended, "done" if pull.merged else "failed"))
    return entered


def _status_events(run: Run) -> Iterator[Record]:
    yield _event(run, run.dispatched, "orchestrator.worker.dispatched")
    entered = _statuses(run)
    for (_, previous), (at, status) in pairwise(entered):
        change = {"ts": stamp(at), "worker": run.ticket, "from": previous, "to": status}
        yield _event(run, at, "orchestrator.worker.phase_advanced", {"changes": [change]})
    for stay in run.stays:
        if stay.phase == "validating" and stay.end:
            yield _event(run, stay.end, f"orchestrator.verification-{'failed' if stay.failed else 'passed'}")
        if stay.wait:
            asked, answered = stay.wait
            yield _event(run, asked, "orchestrator.attention.raised", {"attentionType": "waiting-for-user"})
            if answered:
                yield _event(run, answered, "orchestrator.attention.resolved")
    if pull := run.pull:
        yield _event(run, pull.opened, "orchestrator.worker.pr_created", {"pr": pull.number, "url": run.pull_url})


def _worker_signal(run: Run) -> Record:
    entered = _statuses(run)
    at, status = entered[-1]
    return {
        "ticket": run.ticket,
        "orchestrator": run.orchestrator,
        "status": status,
        "startedAt": stamp(run.dispatched),
        "updatedAt": stamp(at),
        "lastHeartbeat": stamp(run.last_seen),
        "phaseTimestamps": {status: stamp(at) for at, status in entered[1:]},
        "pr": run.pull and {"number": run.pull.number, "url": run.pull_url},
    }


def _pipeline_events(run: Run) -> Iterator[Record]:
    for stay in run.stays:
        yield _event(run, stay.start, f"phase.dispatch.launched.{run.ticket}", {"target_phase": stay.phase})
        if stay.wait:
            yield _event(run, stay.wait[0], f"phase.{stay.phase}.park.{run.ticket}")
        if stay.end:
            name = f"phase.{stay.phase}.{'failed' if stay.failed else 'complete'}.{run.ticket}"
            yield _event(run, stay.end, name, {"duration_seconds": stay.end - stay.start})


def _phase_signal(run: Run, stay: Stay) -> Record:
    ended, lasting = "failed" if stay.failed else "done", "needs-input" if stay.wait else "running"
    signal: Record = {
        "ticket": run.ticket,
        "phase": stay.phase,
        "orchestrator": run.orchestrator,
        "status": ended if stay.end else lasting,
        "startedAt": stamp(stay.start),
        "updatedAt": stamp(stay.end or run.last_seen),
        "completedAt": stamp(stay.end),
    }
    if run.pull and stay.phase == "pr":
        signal["pr"] = {"number": run.pull.number, "url": run.pull_url}
    return signal


def _gh_pull(run: Run, pull: Pull) -> Record:
    reviewer = PEOPLE[PEOPLE.index(run.author) - 1]
    verdict = "APPROVED" if pull.merged else "CHANGES_REQUESTED"
    review = {"author": {"login": reviewer}, "state": verdict, "submittedAt": stamp(pull.reviewed)}
    return {
        "number": pull.number,
        "url": run.pull_url,
        "headRefName": run.branch,
        "author": {"login": run.author},
        "state": "MERGED" if pull.merged else "CLOSED" if pull.ended else "OPEN",
        "createdAt": stamp(pull.opened),
        "mergedAt": stamp(pull.ended) if pull.merged else None,
        "closedAt": stamp(pull.ended),
        "reviews": [review] if pull.reviewed else [],
    }
