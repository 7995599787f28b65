"""Reads one file from its cursor, in pieces that each commit with the cursor after them."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from io import BufferedReader
from pathlib import Path

import msgspec
from msgspec.structs import replace

from telemetry.errors import BadRecordError, TelemetryError
from telemetry.ingest.content import Content, identify, unknown_kind
from telemetry.ingest.discovery import Found, found, unreadable
from telemetry.ingest.documents import is_unfinished
from telemetry.ingest.jobs import BLANK, Failure, Job, Piece
from telemetry.ingest.limits import MB
from telemetry.ingest.lines import Block, read_chunks, split_lines
from telemetry.ingest.parsing import Parsing
from telemetry.sources.base import Origin, Parser
from telemetry.sources.registry import parsers
from telemetry.store.batch import Batch
from telemetry.store.cursors import Cursor

SETTLED_SECONDS = 2  # a file system's clock may be this coarse, so a younger file can change and keep its time
ABANDONED_SECONDS = 5  # a half-written document that is this old will stay so
PIECE_BYTES = 32 * MB
RANGE_BYTES = 4 * MB
_HASHED_BYTES = 4096
_CHEAP_TO_REREAD = MB


def read(job: Job) -> Iterator[Piece | Failure]:
    try:
        with open(job.file.path, "rb") as stream:
            yield from _Reading(job, stream).pieces()
    except OSError as error:
        yield Failure(job.file, error.strerror or str(error), isinstance(error, FileNotFoundError))
    except (TelemetryError, BadRecordError) as error:
        yield Failure(job.file, str(error))


def divide(job: Job) -> list[Job]:
    """Ranges that can be read in parallel, if the job is long and its parser carries nothing from line to line."""
    if job.size < 2 * RANGE_BYTES:
        return [job]
    try:
        with open(job.file.path, "rb") as stream:
            return _Reading(job, stream).ranges()
    except OSError, TelemetryError, BadRecordError:
        return [job]  # reading it will say what is wrong


def check_kind(file: Found) -> None:
    """Refuses a file unless it is of a known kind, or may yet turn out to be."""
    try:
        with open(file.path, "rb") as stream:
            reading = _Reading(Job(file), stream)
    except OSError as error:
        raise unreadable(file.name, error.strerror) from None
    except BadRecordError as error:
        raise unreadable(file.name, str(error)) from None
    if reading.source is None:
        raise unknown_kind(file.name, reading.content)


class _Reading:
    def __init__(self, job: Job, stream: BufferedReader) -> None:
        self._job, self._stream = job, stream
        self._file = file = found(job.file.path, os.fstat(stream.fileno()), job.file.named)
        self._age = abs(time.time() - file.modified_ns / 1e9)
        self._origin = Origin(Path(file.path), file.modified_ns // 1000)
        self._head = stream.peek(_HASHED_BYTES)[:_HASHED_BYTES]
        self._end = min(job.stop or file.size, file.size)
        self._waiting = False
        self._parser = self._resumed(job.cursor) if job.cursor else None
        self._before = job.cursor if self._parser is not None else None
        stream.seek(self._before.offset if self._before else 0)
        if self._before and self._parser is not None:
            lines = split_lines(read_chunks(stream, self._end - self._before.offset), self._before.line)
            self.content = Content(type(self._parser), lines, self._before.offset)
        else:
            self.content = identify(stream, self._origin, self._end)
            self._parser = _starting(self.content.kind, job.cursor) if self.content.kind else None

    @property
    def source(self) -> str | None:
        content = self.content
        if content.kind:
            return content.kind.name
        just_begun = content.fault and self._age < ABANDONED_SECONDS and self._head.startswith((b"{", b"\x1f\x8b"))
        return BLANK if content.blank or just_begun else None

    def pieces(self) -> Iterator[Piece]:
        if self._parser is None:
            self._waiting = self.source == BLANK and not self.content.blank
            yield Piece(self._file, None, self._last(Cursor(self._file.name, self.source)), Batch(), self._job.size)
            return
        parsing, before = Parsing(self._parser, self._origin), self._before
        offset = start = self.content.offset or 0
        line = before.line if before else 0
        for block in filter(self._is_ready, self.content.blocks):
            parsing.feed(block)
            offset += block.size
            line += len(block.records) - block.unterminated
            if parsing.full or offset - start >= PIECE_BYTES:
                after = self._cursor(offset, line)
                yield Piece(self._file, before, after, parsing.take(), offset - start)
                before, start = after, offset
        parsing.finish()
        after = self._cursor(offset, line)
        after = after if self._end < self._file.size and after.head else self._last(after)
        yield Piece(self._file, before, after, parsing.take(), offset - start)

    def ranges(self) -> list[Job]:
        if self._parser is None or self._parser.__struct_fields__ or self.content.offset is None:
            return [self._job]
        jobs = [Job(self._file, self._before)]
        for guess in range(self.content.offset + RANGE_BYTES, self._file.size - RANGE_BYTES, RANGE_BYTES):
            self._stream.seek(guess)
            if (line := self._stream.readline(RANGE_BYTES // 2)).endswith(b"\n"):
                jobs[-1].stop = cut = guess + len(line)
                jobs.append(Job(self._file, self._cursor(cut, 0)))
        return jobs

    def _is_ready(self, block: Block) -> bool:
        """False for what its writer may not have finished."""
        if block.unterminated and not self.content.compressed:
            return not is_unfinished(block.records[0])
        if block.broken and self._age < ABANDONED_SECONDS:
            overwritten = self._parser is not None and self._parser.overwritten
            certain = [broken for broken in block.broken if not (overwritten or broken.at_end)]
            self._waiting |= certain != block.broken
            block.broken = certain
        return True

    def _resumed(self, cursor: Cursor) -> Parser | None:
        """The parser as it was at the cursor, if the file has only grown since."""
        file, kind = self._file, parsers().get(cursor.source or "")
        untouched = (file.size, file.modified_ns) == (cursor.size, cursor.modified_ns) and file.size > _CHEAP_TO_REREAD
        if not (kind and cursor.head and (file.size > cursor.size or untouched)):
            return None
        try:
            fits = (cursor.head, cursor.tail) == self._hashes(cursor.offset)
            return msgspec.msgpack.decode(cursor.state, type=kind) if fits else None
        except msgspec.DecodeError:  # the state of another release
            return None

    def _cursor(self, offset: int, line: int) -> Cursor:
        """A cursor in the middle of the file. Without a head, it is one that no later read resumes from."""
        file, state = self._file, msgspec.msgpack.encode(self._parser)
        if self.content.offset is None:
            version = _hash(f"{file.size} {file.modified_ns}".encode())
            return Cursor(file.name, self.source, offset=offset, line=line, tail=version, state=state)
        return Cursor(file.name, self.source, offset, 0, False, offset, line, *self._hashes(offset), state)

    def _last(self, cursor: Cursor) -> Cursor:
        settled = self._age >= SETTLED_SECONDS and not self._waiting
        return replace(cursor, size=self._file.size, modified_ns=self._file.modified_ns, settled=settled)

    def _hashes(self, offset: int) -> tuple[bytes, bytes]:
        """Of the first bytes, and of those before `offset`."""
        position = self._stream.tell()
        self._stream.seek(max(0, offset - _HASHED_BYTES))
        tail = self._stream.read(min(offset, _HASHED_BYTES))
        self._stream.seek(position)
        return _hash(self._head[:offset]), _hash(tail)


def _starting(kind: type[Parser], cursor: Cursor | None) -> Parser:
    """A parser for a file's first byte. An overwritten file's parser goes on from the content before."""
    if kind.overwritten and cursor and cursor.source == kind.name:
        with suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(cursor.state, type=kind)
    return kind()


def _hash(data: bytes) -> bytes:
    return blake2b(data, digest_size=8).digest()
