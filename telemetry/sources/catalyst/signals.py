"""Signal files: one for each worker of a status run, and one for each phase of a pipeline run."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from telemetry.errors import BadRecordError
from telemetry.facts import Context, CopyKind, Fact, RunMark, Snapshot
from telemetry.sources.base import Origin, Parser
from telemetry.sources.catalyst import marks
from telemetry.sources.catalyst.fields import (
    SOURCE,
    Json,
    code,
    cost_copy,
    foreign_id,
    is_own_session,
    mapping,
    noted_pull,
    storable,
    text,
    word,
)
from telemetry.sources.values import decoder, maybe_micros, to_ticket

_decode = decoder(Json)
_SIGNAL_PATH = re.compile(
    r"(?:.*/)?(?:(?P<orchestrator>[^/]+)/workers|archives)/(?P<ticket>[A-Za-z]\w*-\d+)"
    r"(?:|/signal-final|/phase-(?P<phase>[a-z-]+))\.json"
)
_PHASE_NAME = re.compile(r"phase-([a-z-]+)\.json")
_OWN_KEYS = ("orchestrator", "startedAt", "updatedAt", "completedAt", "phaseTimestamps")
_OUTCOMES = {"done": "complete"} | {
    status: status for status in ("failed", "skipped", "stalled", "aborted", "turn-cap-exhausted")
}
_is_pid = re.compile(r"([1-9]\d{0,8})(?:\.0)?").fullmatch


class _Signal(Struct):
    """What both kinds of file state."""

    context: Context
    status: str
    started_us: int | None
    updated_us: int | None
    completed_us: int | None
    stamps: dict[str, int]  # each status's latest entry


class SignalFile(Parser):
    """One content of a worker's or a phase's signal file."""

    name: ClassVar[str] = "catalyst-signal"
    overwritten: ClassVar[bool] = True

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        if not isinstance(record.get("status"), str) or "ts" in record or "event" in record:
            return False
        if "deploy_state" in record or "deploy_sha" in record:
            return True
        return bool(to_ticket(record.get("ticket"))) and ("phase" in record or not record.keys().isdisjoint(_OWN_KEYS))

    @classmethod
    def expects(cls, path: Path) -> bool:
        return bool(_SIGNAL_PATH.fullmatch(path.as_posix()))

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        file: Json = _decode(record)
        signal = _signal(file, origin.path)
        context, status = signal.context, signal.status
        times = (signal.started_us, signal.updated_us, signal.completed_us, maybe_micros(file.get("lastHeartbeat")))
        at_us = max(filter(None, (*times, *signal.stamps.values())), default=None)
        ended = status in (_OUTCOMES if context.phase else marks.ENDED_STATUSES)
        ended_us = signal.completed_us or signal.updated_us if ended else None
        attempt = f"{context.phase or 'worker'}@{signal.started_us}"
        kind = CopyKind.PHASE_SIGNAL if context.phase else CopyKind.SIGNAL
        return [
            Snapshot(context, at_us, "phase-signal" if context.phase else "worker-signal", storable(file) or "{}"),
            *(_phase_marks(signal, ended_us, at_us) if context.phase else _status_marks(signal, ended_us)),
            *_worker_marks(signal, file, at_us),
            *noted_pull(context, at_us, file.get("pr"), status),
            *noted_pull(context, at_us, file.get("draftPr"), None),
            *cost_copy(context, at_us, file.get("cost"), kind, attempt, (signal.started_us, ended_us)),
        ]


def _signal(file: Json, path: Path | None) -> _Signal:
    status = code(file.get("status"))
    if not status:
        raise BadRecordError("the signal file has no status")
    started_us, updated_us, completed_us = map(maybe_micros, map(file.get, ("startedAt", "updatedAt", "completedAt")))
    stated = ((code(key), maybe_micros(ts)) for key, ts in mapping(file.get("phaseTimestamps")).items())
    stamps = {key: at_us for key, at_us in stated if key and at_us}
    return _Signal(_context(file, path), status, started_us, updated_us, completed_us, stamps)


def _context(file: Json, path: Path | None) -> Context:
    """Who the file says it is, or else its path: the deploy monitor rebuilds its file without either name."""
    found = _SIGNAL_PATH.fullmatch(path.as_posix()) if path else None
    place = found.groupdict() if found else {}
    ticket = to_ticket(file.get("ticket")) or to_ticket(place.get("ticket"))
    if not ticket:
        raise BadRecordError("neither the signal file nor its path names a ticket")
    phase = code(file.get("phase"))
    if found and not place["phase"]:
        phase = None  # a worker's `phase` is a step number, whatever an agent typed there
    elif phase not in marks.PHASES:
        named = _PHASE_NAME.match(path.name) if path else None
        phase = named[1] if named else "monitor-deploy" if "deploy_state" in file else None
    folder = place.get("orchestrator")
    by_daemon = phase and folder in (None, "execution-core")
    return Context(
        SOURCE,
        orchestrator=foreign_id(file.get("orchestrator")) or (ticket if by_daemon else folder),
        ticket=ticket,
        phase=phase,
        directory=text(file.get("worktreePath")),
        host=word(mapping(file.get("host")).get("name") or file.get("host.name")),
    )


def _worker_marks(signal: _Signal, file: Json, at_us: int | None) -> Iterator[Fact]:
    if pid := _is_pid(str(file.get("pid"))):
        yield RunMark(signal.context, at_us, marks.SIGNAL, pid=int(pid[1]))
    if marks.needs_person(signal.status):
        yield RunMark(signal.context, at_us, marks.WAIT)
    if is_own_session(own_session := file.get("catalystSessionId")):
        yield RunMark(signal.context, None, marks.SESSION, own_session)


def _status_marks(signal: _Signal, ended_us: int | None) -> list[Fact]:
    entries = list(signal.stamps.items())
    if signal.started_us:
        entries.append(("dispatched", signal.started_us))
    # Some writers change the status without stamping it. It then began at the write, after all that is stamped.
    latest_us = max((at_us for _, at_us in entries), default=0)
    if (signal.status, latest_us) not in entries:
        later = [at_us for at_us in (ended_us, signal.updated_us) if at_us and at_us >= latest_us]
        entries += [(signal.status, at_us) for at_us in later[:1]]
    elif ended_us and all(at_us < ended_us for status, at_us in entries if status != signal.status):
        # A merge webhook stamps `done` when it arrives, which can be hours late, and `completedAt` with the merge.
        entries.remove((signal.status, latest_us))
        entries.append((signal.status, min(signal.completed_us or latest_us, latest_us)))
    return [RunMark(signal.context, at_us, marks.STATUS, status) for status, at_us in entries]


def _phase_marks(signal: _Signal, ended_us: int | None, at_us: int | None) -> list[Fact]:
    outcome = _OUTCOMES.get(signal.status)
    if outcome and (ended_us := ended_us or signal.stamps.get(signal.status)):
        return [RunMark(signal.context, ended_us, marks.FILE_END, outcome, started_us=signal.started_us)]
    if outcome or not signal.started_us:
        return []
    return [RunMark(signal.context, at_us, marks.FILE_OPEN, started_us=signal.started_us)]
