"""Reads standard input or a pipe as it arrives. Nothing is spooled to disk, because a stream may hold prompts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader, RawIOBase
from queue import Queue
from threading import Thread
from typing import IO, Any

from telemetry.errors import StoreUnavailableError
from telemetry.ingest.content import identify, unknown_kind
from telemetry.ingest.intake import Intake
from telemetry.ingest.lines import CHUNK_BYTES
from telemetry.ingest.parsing import Parsing
from telemetry.sources.base import Origin
from telemetry.store.batch import Batch

_FIRST_BYTES = 8  # enough to tell compression, encoding and framing
_CHUNKS_AHEAD = 64


def read_stream(intake: Intake, source: IO[bytes], name: str) -> None:
    """Commits whenever the stream pauses. Its labels are part of its name, so no later stream replaces them."""
    inflow = _Inflow(source)
    content = identify(BufferedReader(inflow), Origin())
    if content.blank:
        return
    if content.kind is None:
        raise unknown_kind(name, content)
    labels = intake.labels or {}
    file = " ".join([name, *(f"{key}={value}" for key, value in sorted(labels.items()))])
    scope = os.urandom(16).hex()  # streams that run at once each count their own equal lines

    def commit(batch: Batch, last: bool = False) -> None:
        with intake.transaction() as transaction:
            transaction.write(batch, file, labels, scope)
            transaction.mark_fed()
            if last:
                transaction.forget(scope)

    parsing = Parsing(content.kind(), Origin())
    try:
        for block in content.blocks:
            parsing.feed(block)
            if (parsing.full or inflow.idle) and (batch := parsing.take()):
                commit(batch)
    except KeyboardInterrupt:
        parsing.finish()
        with suppress(StoreUnavailableError):
            commit(parsing.take(), last=True)
        raise
    parsing.finish()
    commit(parsing.take(), last=True)


class _Inflow(RawIOBase):
    """A stream that a thread reads ahead, so that it can say whether the next read would wait."""

    def __init__(self, source: IO[bytes]) -> None:
        self._arrived: Queue[bytes | OSError] = Queue(_CHUNKS_AHEAD)
        self._chunks = self._received()
        self._rest = b""
        self._position = 0
        # A thread that waits inside a buffered standard input would hold its lock when Python exits.
        Thread(target=self._fetch, args=(getattr(source, "raw", source),), daemon=True).start()

    @property
    def idle(self) -> bool:
        return not self._rest and self._arrived.empty()

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        wanted = 1 if self._position else _FIRST_BYTES
        while len(self._rest) < wanted and (chunk := next(self._chunks, b"")):
            self._rest += chunk
        part, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _received(self) -> Iterator[bytes]:
        while chunk := self._arrived.get():
            if isinstance(chunk, OSError):
                raise chunk
            yield chunk

    def _fetch(self, source: IO[bytes]) -> None:
        try:
            while chunk := source.read(CHUNK_BYTES):
                self._arrived.put(chunk)
        except OSError as error:
            self._arrived.put(error)
        self._arrived.put(b"")
