"""Facts on their way to the store. A batch needs no database, so any process can fill one."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import astuple, replace

from telemetry.facts import Context, Event, Fact, Rank, Rejected, Request, Rollup, Seen
from telemetry.store.identity import content_key, digest, fact_key
from telemetry.store.merge import absorb

_UNTIMED = Rank.UNTIMED.value

type Row = tuple[Any, ...]


class Batch:
    """Rows hold a fact's fields and then its key. Rejects hold a line, a cause and a key."""

    def __init__(self) -> None:
        self.spans: dict[Context, list[int]] = {}  # first and last time, if any
        self.requests: dict[tuple[str, str | None, Context], Request] = {}
        self.rows: dict[type[Fact], list[Row]] = defaultdict(list)
        self.unnumbered_events: list[Row] = []
        self.unplaced_rollups: list[tuple[int, Rollup]] = []  # with their lines
        self.unnumbered_rejects: list[Row] = []
        self.rejects: list[Row] = []
        self.lines_before = 0

    def __len__(self) -> int:
        held = (self.requests, *self.rows.values(), self.unnumbered_events, self.unplaced_rollups)
        return sum(map(len, held)) + self.rejected

    def __bool__(self) -> bool:
        return bool(self.spans or self.rejected)

    @property
    def rejected(self) -> int:
        return len(self.rejects) + len(self.unnumbered_rejects)

    def add(self, found: Iterable[Fact], record: bytes = b"", line: int = 0) -> None:
        """Takes the facts of one record. `record` identifies snapshots, and events that have no id."""
        for fact in found:
            at_us = fact.at_us
            if type(fact) is Request:
                known = self.requests.setdefault((fact.id, fact.alias, fact.context), fact)
                if known is not fact:
                    absorb(known, fact)
                if fact.rank == _UNTIMED:
                    at_us = None
            elif type(fact) is Event and fact.id is None:
                self.unnumbered_events.append((*astuple(fact), content_key(record, at_us)))
            elif type(fact) is Rollup and fact.position is None:
                self.unplaced_rollups.append((line, fact))
            elif type(fact) is Rejected:
                self.rejects.append((line, fact.cause, digest(fact.id)))
                continue
            elif type(fact) is not Seen:
                self.rows[type(fact)].append((*astuple(fact), fact_key(fact, record)))
            span = self.spans.get(fact.context)
            if not span:
                self.spans[fact.context] = [] if at_us is None else [at_us, at_us]
            elif at_us is not None:
                if at_us > span[1]:
                    span[1] = at_us
                elif at_us < span[0]:
                    span[0] = at_us

    def placed_rollups(self) -> list[Row]:
        """The rows of the rollups that their lines order, once `lines_before` is known."""
        placed = (replace(rollup, position=line + self.lines_before) for line, rollup in self.unplaced_rollups)
        return [(*astuple(rollup), fact_key(rollup, b"")) for rollup in placed]

    def reject(self, line: int, cause: str, record: bytes) -> None:
        """Notes a broken record. Only a hash of it is kept."""
        self.unnumbered_rejects.append((line, cause, content_key(record, None)))
