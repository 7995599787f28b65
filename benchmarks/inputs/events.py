"""Catalyst's event log: pipeline runs, status runs and their pull requests, among heartbeats of about 850 bytes."""

import heapq
import itertools
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from benchmarks.inputs.fleet import DAY, END, PROJECTS, hex_id, iso

_PIPELINE = ("research", "plan", "implement", "verify", "review", "pr")
_STATUSES = ("dispatched", "researching", "planning", "implementing", "validating", "shipping", "pr-created")
_OTHER_EVENTS = ("github.check_suite.completed", "linear.issue.updated", "comms.message.posted", "filter.wake")
_COUNTERS = [
    f"{part}_{measure}" for part in ("queue", "slots", "memory", "sweep") for measure in ("now", "peak", "mean")
]
_COUNTERS += ["load_average_1m", "load_average_5m", "ticks_since_start", "uptime_seconds", "worktrees_on_disk"]
_COUNTERS += ["tickets_waiting", "tickets_blocked", "api_calls_left"]


class _Event(NamedTuple):
    at: int
    name: str
    attributes: dict[str, Any]
    payload: dict[str, Any] | None


class _Runs:
    """The events of finished runs, and how long their phases and merges took."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.events: list[_Event] = []
        self.visits: dict[str, list[int]] = defaultdict(list)
        self.merges: list[int] = []

    def pipeline(self, ticket: str, number: int, at: int) -> None:
        owner = {"catalyst.worker.ticket": ticket, "catalyst.orchestrator.id": ticket}
        rework = ("remediate", "verify") if self.rng.random() < 0.2 else ()
        for phase in _PIPELINE[:4] + rework + _PIPELINE[4:]:
            launch = {"phase": "dispatch", "ticket": ticket, "status": "launched", "target_phase": phase}
            self.events.append(_Event(at, f"phase.dispatch.launched.{ticket}", owner, launch))
            seconds = self._visit(phase)
            end = {"phase": phase, "ticket": ticket, "status": "complete", "duration_seconds": seconds}
            self.events.append(_Event(at + seconds, f"phase.{phase}.complete.{ticket}", owner, end))
            at += seconds + self.rng.randrange(1, 30)
        self._pull_request(ticket, number, at, owner)

    def status(self, ticket: str, number: int, at: int) -> None:
        owner = {"catalyst.worker.ticket": ticket, "catalyst.orchestrator.id": f"orch-{iso(at)[:10]}"}
        self.events.append(_Event(at, "orchestrator.worker.dispatched", owner, None))
        for old, new in itertools.pairwise(_STATUSES):
            at += self._visit(old)
            self.events.append(_Event(at, "orchestrator.worker-status-change", owner, {"from": old, "to": new}))
        merged_at = self._pull_request(ticket, number, at, owner)
        self.visits["pr-created"].append(merged_at - at)
        self.events.append(_Event(merged_at, "orchestrator.worker.done", owner, None))

    def _visit(self, phase: str) -> int:
        self.visits[phase].append(seconds := min(10 + int(self.rng.lognormvariate(5.8, 0.8)), 7200))
        return seconds

    def _pull_request(self, ticket: str, number: int, at: int, owner: dict[str, str]) -> int:
        repo = f"acme/{ticket.partition('-')[0].lower()}"
        self.merges.append(wait := min(60 + int(self.rng.lognormvariate(8.5, 1.2)), DAY))
        pull = {"vcs.repository.name": repo, "vcs.pr.number": number}
        created = {"pr": number, "url": f"https://github.com/{repo}/pull/{number}"}
        merged = {"action": "closed", "merged": True, "mergedAt": iso(at + wait)}
        self.events += [
            _Event(at, "orchestrator.worker.pr_created", owner, created),
            _Event(at, "github.pr.opened", pull, {"action": "opened", "merged": False, "draft": False}),
            _Event(at + wait + 3, "github.pr.merged", pull, merged),
        ]
        return at + wait


def write(folder: Path, events: int, runs: int, days: int) -> dict[str, Any]:
    rng = random.Random(2)
    start, history = END - (days + 3) * DAY, _Runs(rng)
    for number in range(1, runs + 1):
        add = history.status if rng.random() < 0.4 else history.pipeline
        add(f"{PROJECTS[(number - 1) % len(PROJECTS)]}-{number}", number, start + days * DAY * number // runs)
    history.events.sort(key=lambda event: event.at)
    background = _background(rng, events - len(history.events), start, days * DAY)
    merged = heapq.merge(history.events, background, key=lambda event: event.at)
    names: Counter[str] = Counter()
    (folder / "events").mkdir()
    for month, of_month in itertools.groupby(merged, lambda event: iso(event.at)[:7]):
        with (folder / "events" / f"{month}.jsonl").open("wb") as log:
            for event in of_month:
                names[event.name] += 1
                log.write(_line(rng, event))
    return {
        "events": names.total(),
        "names": names,
        "phases": {phase: _figures(seconds) | {"count": len(seconds)} for phase, seconds in history.visits.items()},
        "merges": _figures(history.merges) | {"merged": len(history.merges)},
    }


def _background(rng: random.Random, count: int, start: int, seconds: int) -> Iterator[_Event]:
    for number in range(count):
        at = start + seconds * number // count
        if rng.random() < 0.04:
            yield _Event(at, rng.choice(_OTHER_EVENTS), {"event.entity": "other"}, {"count": rng.randrange(100)})
        else:
            load = {"catalyst.node.in_flight_count": rng.randrange(8), "catalyst.node.max_parallel": 8}
            attributes = {"event.entity": "node", "event.action": "heartbeat", **load}
            yield _Event(at, "node.heartbeat", attributes, {name: rng.getrandbits(13) for name in _COUNTERS})


def _line(rng: random.Random, event: _Event) -> bytes:
    moment, host = iso(event.at), f"box{rng.randrange(4)}"
    line = {
        "ts": moment,
        "id": hex_id(rng, 16),
        "observedTs": moment,
        "severityText": "INFO",
        "severityNumber": 9,
        "traceId": hex_id(rng, 32),
        "spanId": hex_id(rng, 16),
        "resource": {"service.name": "catalyst.execution-core", "service.namespace": "catalyst", "host.name": host},
        "attributes": {"event.name": event.name, **event.attributes},
        "body": {"payload": event.payload},
    }
    return msgspec.json.encode(line) + b"\n"


def _figures(seconds: list[int]) -> dict[str, float]:
    return {"p50_seconds": statistics.median(seconds), "max_seconds": max(seconds)}
