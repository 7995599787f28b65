"""Commits pulled facts together with the place to go on from, so that neither is ever ahead of the other."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Fact, Rejected
from telemetry.ingest.parsing import describe
from telemetry.pull.client import ApiError
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer

COMMIT_SECONDS = 2.0


class PullResult(Struct):
    """`listed` counts the sessions or pull requests that the API showed, and `added` the rows that were new."""

    listed: int = 0
    added: int = 0
    rejected: int = 0


class Journal:
    """The writes of one API, under a name that rejects show as their file."""

    def __init__(self, writer: Writer, name: str, result: PullResult) -> None:
        self.result = result
        self._writer, self._name, self._prefix = writer, name, f"pull {name} "
        self._start()

    def states[State](self, shape: type[State]) -> dict[str, State]:
        saved = self._writer.settings_under(self._prefix)
        return {key: msgspec.json.decode(value, type=shape) for key, value in saved.items()}

    def add(self, facts: Iterable[Fact]) -> None:
        self._batch.add(facts)

    def remember(self, key: str, state: Struct) -> None:
        """Saves `state`, as it is by then, with the next commit."""
        self._states[key] = state

    @contextmanager
    def rejecting(self, what: str, record: Any) -> Iterator[None]:
        """Turns a broken record into a reject."""
        try:
            yield
        except (BadRecordError, msgspec.ValidationError) as error:
            # Known by its id where it has one, because the rest may change from poll to poll.
            identity = record.get("id", record) if isinstance(record, dict) else record
            self.add([Rejected(Context(""), None, f"{what}: {describe(error)}", ascii((self._name, what, identity)))])

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Keeps what was read even if a request fails. Only a whole pull counts as feeding the store."""
        try:
            yield
        except ApiError:
            self.commit()
            raise
        self.commit(fed=True)

    def commit_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.commit()

    def commit(self, fed: bool = False) -> None:
        batch, states = self._batch, self._states
        self._start()
        if not (batch or states or fed):
            return
        with self._writer.transaction() as tx:
            tx.write(batch, file=self._name)
            for key, state in states.items():
                tx.set(self._prefix + key, msgspec.json.encode(state).decode())
            if fed:
                tx.mark_fed()
        self.result.added += tx.added
        self.result.rejected += tx.rejected

    def _start(self) -> None:
        self._batch = Batch()
        self._states: dict[str, Struct] = {}
        self._due = time.monotonic() + COMMIT_SECONDS
