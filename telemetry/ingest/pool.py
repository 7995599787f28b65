"""Reads jobs in order: in this process if they are few, else in one process per core.

Workers are plain child processes rather than `multiprocessing`'s. Forking is unsafe beside threads and an open SQLite
connection, and spawning runs the caller's script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, cycle

from telemetry.errors import TelemetryError
from telemetry.ingest.jobs import Failure, Job, Piece
from telemetry.ingest.limits import MB
from telemetry.ingest.reader import RANGE_BYTES, divide, read

MAX_WORKERS = 6  # one writer cannot keep up with more, and each costs memory
MIN_POOLED_BYTES = 24 * MB  # less is read before a worker has started
_BYTES_PER_FILE = 32_000  # opening a file takes as long as reading this much

Worker = subprocess.Popen[bytes]


@contextmanager
def reading_all(jobs: list[Job]) -> Iterator[Iterator[Piece | Failure]]:
    """The jobs' pieces, in order."""
    count = min(os.process_cpu_count() or 1, MAX_WORKERS)
    if count < 2 or sum(map(_weight, jobs)) < MIN_POOLED_BYTES:
        yield chain.from_iterable(map(read, jobs))
        return
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker()) for _ in range(count)]
        tasks = _group([part for job in jobs for part in divide(job)])
        for number, worker in enumerate(workers):
            _send(worker, tasks[number::count])
        yield (piece for _, worker in zip(tasks, cycle(workers)) for piece in _receive(worker))


def _weight(job: Job) -> int:
    return job.size + _BYTES_PER_FILE


def _group(jobs: list[Job]) -> list[list[Job]]:
    """Tasks of about equal size, so that dealing them in turn keeps every worker busy."""
    tasks: list[list[Job]] = []
    room = 0
    for job in jobs:
        if room <= 0:
            tasks.append([])
            room = RANGE_BYTES
        tasks[-1].append(job)
        room -= _weight(job)
    return tasks


@contextmanager
def _worker() -> Iterator[Worker]:
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "telemetry.ingest.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("TELEMETRY_DEBUG") else subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    with suppress(BrokenPipeError), worker:
        try:
            yield worker
        finally:
            worker.kill()


def _send(worker: Worker, tasks: list[list[Job]]) -> None:
    assert worker.stdin
    try:
        pickle.dump(tasks, worker.stdin)
        worker.stdin.close()
    except OSError:
        raise _died(worker) from None


def _receive(worker: Worker) -> Iterator[Piece | Failure]:
    """The pieces of the worker's next task."""
    assert worker.stdout
    try:
        while piece := pickle.load(worker.stdout):
            yield piece
    except EOFError, pickle.UnpicklingError:
        raise _died(worker) from None


def _died(worker: Worker) -> TelemetryError:
    worker.kill()
    return TelemetryError(
        f"A process that was reading files ended with status {worker.wait()}, perhaps for lack of memory."
        " Nothing is lost: run the ingest again, with TELEMETRY_DEBUG=1 if this repeats."
    )
