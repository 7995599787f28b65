"""`state.json`, which lists the active orchestrators, and the history files that archived ones move to."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from msgspec.structs import replace

from telemetry.errors import BadRecordError
from telemetry.facts import Context, CopyKind, Fact, RunMark, Seen, Snapshot
from telemetry.sources.base import Origin, Parser
from telemetry.sources.catalyst import marks
from telemetry.sources.catalyst.fields import SOURCE, Json, code, cost_copy, listed, mapping, noted_pull, storable, word
from telemetry.sources.values import decoder, maybe_micros, to_branch, to_repo, to_ticket

_decode = decoder(Json)
_ENDED = ("completed", "failed", "abandoned")


class StateFile(Parser):
    """One content of the state file or of a history file."""

    name: ClassVar[str] = "catalyst-state"
    overwritten: ClassVar[bool] = True

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        if isinstance(record.get("orchestrators"), dict):
            return True
        is_entry = not record.keys().isdisjoint(("id", "projectKey", "repository", "usage", "lastHeartbeat"))
        return is_entry and "status" in record and "waves" not in record and isinstance(record.get("workers"), dict)

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        file: Json = _decode(record)
        entries = mapping(file["orchestrators"]) if "orchestrators" in file else {_archived_name(file, origin): file}
        at_us = maybe_micros(file.get("lastUpdated") or file.get("updatedAt"))
        found: list[Fact] = [Snapshot(Context(SOURCE), at_us, "state", storable(file) or "{}")]
        for name, entry in entries.items():
            found += _orchestrator_facts(name, mapping(entry))
        return found


def _archived_name(entry: Json, origin: Origin) -> str:
    if name := word(entry.get("id")) or (origin.path and origin.path.stem.rpartition("--")[0]):
        return name
    raise BadRecordError("neither the history file nor its name gives the orchestrator")


def _orchestrator_facts(name: str, entry: Json) -> Iterator[Fact]:
    """The orchestrator's own `usage` is left out: it is the sum of its workers'."""
    project, repo = word(entry.get("projectKey")), to_repo(word(entry.get("repository")))
    context = Context(SOURCE, orchestrator=name, project=project, repo=repo)
    times = (maybe_micros(entry.get(key)) for key in ("completedAt", "updatedAt", "lastHeartbeat", "startedAt"))
    at_us = next(filter(None, times), None)
    yield RunMark(context, at_us, marks.ORCHESTRATOR_END) if entry.get("status") in _ENDED else Seen(context, at_us)

    waits = {
        to_ticket(item.get("ticketId")): maybe_micros(item.get("since"))
        for item in listed(entry.get("attention"))
        if marks.awaits_person(item.get("type"))
    }
    for key, value in mapping(entry.get("workers")).items():
        worker = mapping(value)
        if ticket := to_ticket(key):
            run = replace(context, ticket=ticket, branch=to_branch(word(worker.get("branch"))))
            yield from _worker_facts(run, worker, waits.get(ticket))
            yield from _usage(run, worker, maybe_micros(entry.get("startedAt")), at_us)


def _worker_facts(run: Context, worker: Json, waiting_since_us: int | None) -> Iterator[Fact]:
    at_us = maybe_micros(worker.get("updatedAt"))
    yield Seen(run, at_us)
    yield from noted_pull(run, at_us, worker.get("pr"), code(worker.get("status")))
    if waiting_since_us:
        yield RunMark(run, waiting_since_us, marks.WAIT)


def _usage(run: Context, worker: Json, started_us: int | None, orchestrator_us: int | None) -> list[Fact]:
    at_us = maybe_micros(worker.get("completedAt") or worker.get("updatedAt"))
    ended_us = at_us if code(worker.get("status")) in marks.ENDED_STATUSES else None
    return cost_copy(
        run, at_us or orchestrator_us, worker.get("usage"), CopyKind.STATE, "worker", (started_us, ended_us)
    )
