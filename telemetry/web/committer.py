"""Group commit: one thread reads the requests that are waiting and stores them all with one sync to disk.

The same thread decodes and writes. SQLite gives up the interpreter lock for each row, and would have to win it back
from a decoding thread every time.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

from telemetry.errors import TelemetryError
from telemetry.facts import Fact, Rejected
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer

PATIENCE_SECONDS = 3.0  # twice this is still within the 10 seconds that exporters wait for a reply
REJECTS_FILE = "(OTLP receiver)"
_FACTS_PER_COMMIT = 20_000

Outcome = Future[list[Rejected]]


class _Delivery(NamedTuple):
    facts: list[Fact]
    outcome: Outcome


class Committer:
    """`patience` is how many seconds a commit waits for another process's."""

    def __init__(self, db: Path, patience: float = PATIENCE_SECONDS) -> None:
        Writer(db).close()  # at the start, a long ingest or an upgrade is worth waiting for
        self._writer = Writer(db, patience)
        self._waiting: deque[tuple[Callable[[], list[Fact]], Outcome]] = deque()
        self._thread = ThreadPoolExecutor(1, "committer")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self._writer.close()

    def submit(self, read: Callable[[], list[Fact]]) -> Outcome:
        """Stores the facts that `read` returns. The future gives their rejects once they are durable."""
        outcome: Outcome = Future()
        self._waiting.append((read, outcome))
        self._thread.submit(self._work)
        return outcome

    def _work(self) -> None:
        group: list[_Delivery] = []
        size = 0
        while self._waiting and size < _FACTS_PER_COMMIT:
            read, outcome = self._waiting.popleft()
            if not outcome.set_running_or_notify_cancel():
                continue
            try:
                group.append(_Delivery(read(), outcome))
                size += 1 + len(group[-1].facts)
            except Exception as problem:
                outcome.set_exception(problem)
        if group:
            self._settle(group)

    def _settle(self, group: list[_Delivery]) -> None:
        try:
            self._commit(group)
        except Exception as problem:
            for delivery in group:
                if len(group) == 1 or isinstance(problem, TelemetryError):
                    delivery.outcome.set_exception(problem)
                else:  # the store is well, so one request is at fault and must not fail the others
                    self._settle([delivery])
        else:
            for facts, outcome in group:
                outcome.set_result([fact for fact in facts if type(fact) is Rejected])

    def _commit(self, group: list[_Delivery]) -> None:
        batch = Batch()
        for delivery in group:
            batch.add(delivery.facts)
        with self._writer.transaction() as transaction:
            transaction.write(batch, file=REJECTS_FILE)
            transaction.mark_fed()
