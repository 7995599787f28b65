"""Group commit: one thread stores all the batches that are waiting, with one sync to disk."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

from telemetry.errors import TelemetryError
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer

PATIENCE_SECONDS = 3.0  # twice this is still within the 10 seconds that exporters wait for a reply
REJECTS_FILE = "(OTLP receiver)"


class _Delivery(NamedTuple):
    batch: Batch
    outcome: Future[None]


class Committer:
    """`patience` is how many seconds a commit waits for another process's."""

    def __init__(self, db: Path, patience: float = PATIENCE_SECONDS) -> None:
        Writer(db).close()  # at the start, a long ingest or an upgrade is worth waiting for
        self._writer = Writer(db, patience)
        self._waiting: deque[_Delivery] = deque()
        self._thread = ThreadPoolExecutor(1, "committer")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self._writer.close()

    def submit(self, batch: Batch) -> Future[None]:
        """The future is done once the batch is durable."""
        delivery = _Delivery(batch, Future())
        self._waiting.append(delivery)
        self._thread.submit(self._work)
        return delivery.outcome

    def _work(self) -> None:
        waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if group := [delivery for delivery in waiting if delivery.outcome.set_running_or_notify_cancel()]:
            self._settle(group)

    def _settle(self, group: list[_Delivery]) -> None:
        try:
            with self._writer.transaction() as transaction:
                for delivery in group:
                    transaction.write(delivery.batch, file=REJECTS_FILE)
                transaction.mark_fed()
        except Exception as problem:
            for delivery in group:
                if len(group) == 1 or isinstance(problem, TelemetryError):
                    delivery.outcome.set_exception(problem)
                else:  # the store is well, so one batch is at fault and must not fail the others
                    self._settle([delivery])
        else:
            for delivery in group:
                delivery.outcome.set_result(None)
