"""Turns request bodies into batches: small ones on the spot, large ones in worker processes.

A few agents send only small ones, so their server never starts a worker.
"""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
from codecs import BOM_UTF8
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Self

import msgspec

from telemetry.errors import BadRecordError
from telemetry.facts import Fact
from telemetry.ingest.documents import TOO_CROWDED, is_crowded, mend
from telemetry.ingest.parsing import describe
from telemetry.sources.otlp.bodies import MAX_BODY_BYTES, BodyTooLargeError, inflated
from telemetry.sources.otlp.export import read_json, read_protobuf
from telemetry.store.batch import Batch

_SMALL_BYTES = 128 * 1024  # a few milliseconds of work
_MAX_WORKERS = 3  # one writer cannot keep up with more


class Body(NamedTuple):
    content: bytes
    encoding: str
    is_protobuf: bool
    signal: str


class Decoder:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    async def decode(self, body: Body) -> Batch:
        """Raises `BadRecordError` if the body as a whole cannot be read."""
        with suppress(BodyTooLargeError):
            return _decode(body, _SMALL_BYTES)
        pool = self._pool = self._pool or _new_pool()
        try:
            return await asyncio.wrap_future(pool.submit(_decode, body, MAX_BODY_BYTES))
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = None
            raise


def _decode(body: Body, limit: int) -> Batch:
    batch = Batch()
    if content := inflated(body.content, body.encoding, limit):
        try:
            batch.add(read_protobuf(content, body.signal) if body.is_protobuf else _read_json(content))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadRecordError(describe(error)) from None
    return batch


def _read_json(content: bytes) -> list[Fact]:
    if is_crowded(content):
        raise BadRecordError(TOO_CROWDED)
    try:
        return read_json(content)
    except msgspec.DecodeError, UnicodeDecodeError:
        # Agents cut long texts at a fixed length, which can leave half a character.
        mended = mend(content)
        if mended.broken or len(mended.records) != 1 or not content.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
            raise
        return read_json(mended.records[0])


def _new_pool() -> ProcessPoolExecutor:
    # Forking is unsafe beside threads and an open SQLite connection.
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _become_worker)


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides when to stop
    gc.set_threshold(200_000)  # decoding makes many objects and no cycles
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    """A server that is killed cannot stop its workers."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
