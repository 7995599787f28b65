"""Tells what a stream holds (compression, encoding, layout and kind) and opens it as blocks of records."""

import codecs
import gzip
import json
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from compression import zstd
from io import BufferedReader
from itertools import islice
from typing import Any

from msgspec import Struct

from telemetry.errors import BadRecordError, TelemetryError
from telemetry.ingest import limits
from telemetry.ingest.documents import NOT_JSON, mend, outline, split_documents, starts_document
from telemetry.ingest.lines import CHUNK_BYTES, Block, Broken, read_chunks, split_lines
from telemetry.sources.base import Origin, Parser
from telemetry.sources.registry import parsers, recognise

_GZIP_MAGIC, _ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_HEAD_BYTES = 4096


class Content(Struct):
    """An open stream of records. Without a `kind`, it is either `blank` or nothing that we know."""

    kind: type[Parser] | None
    blocks: Iterator[Block]
    offset: int | None = None  # where the blocks start, if a later read can resume in the middle
    compressed: bool = False
    blank: bool = False
    fault: str = ""  # why it holds no JSON object at all


def identify(file: BufferedReader, origin: Origin, limit: int = sys.maxsize) -> Content:
    """Reads just enough of `file` to know its kind. Plain lines end after `limit` bytes."""
    stream = _decompress(file)
    compressed = stream is not file
    try:
        head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    except EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError:
        return Content(None, iter(()), fault="its compressed data is damaged")
    if head and not head.startswith(b"{"):
        for kind in parsers().values():
            if (records := kind.unpack(head, stream, origin)) is not None:
                return Content(kind, _until_damage(Block([record], [n]) for n, record in enumerate(records, 1)))

    # Leading NULs are the hole that copy-and-truncate leaves under a writer, not UTF-32.
    encoding = "utf-8" if head.startswith(bytes(4)) else json.detect_encoding(head)
    skipped = len(stream.read(len(codecs.BOM_UTF8))) if encoding == "utf-8-sig" else 0
    chunks = _bounded(read_chunks(stream), file) if compressed else read_chunks(stream, limit - skipped)
    if recoded := not encoding.startswith("utf-8"):
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
    content = _sniff(_until_damage(split_lines(chunks)), origin, None if compressed or recoded else skipped)
    content.compressed = compressed
    return content


def unknown_kind(name: str, content: Content) -> TelemetryError:
    fault = f" ({content.fault})" if content.fault else ""
    return TelemetryError(
        f"{name} is of no kind that telemetry reads{fault}. Give it the files of Catalyst, Castellan, Claude Code or"
        " Codex, OTLP exports, or pull requests saved from GitHub."
    )


def _decompress(file: BufferedReader) -> Any:
    magic = file.peek(len(_ZSTD_MAGIC))
    if magic.startswith(_GZIP_MAGIC):
        return gzip.GzipFile(fileobj=file)
    return zstd.ZstdFile(file) if magic.startswith(_ZSTD_MAGIC) else file


def _bounded(chunks: Iterator[bytes], file: BufferedReader) -> Iterator[bytes]:
    expanded = 0
    for chunk in chunks:
        expanded += len(chunk) + limits.BYTES_PER_LINE * chunk.count(b"\n")
        if expanded > limits.FREE_EXPANSION_BYTES + limits.MAX_EXPANSION_RATIO * file.tell():
            raise BadRecordError(f"the file expands more than {limits.MAX_EXPANSION_RATIO} times; unpack it to read on")
        yield chunk


def _until_damage(blocks: Iterator[Block]) -> Iterator[Block]:
    """Ends with one reject where the rest of a stream cannot be reached."""
    line = 0
    try:
        for block in blocks:
            line = block.lines[-1] if block.lines else line
            yield block
    except EOFError:
        yield Block([], (), broken=[Broken(line + 1, "the file is cut short", at_end=True)])
    except gzip.BadGzipFile, zlib.error, zstd.ZstdError:
        yield Block([], (), broken=[Broken(line + 1, "the compressed data is damaged")])
    except BadRecordError as error:
        yield Block([], (), broken=[Broken(line + 1, str(error))])


def _sniff(blocks: Iterator[Block], origin: Origin, offset: int | None) -> Content:
    ahead = _Lookahead(blocks)
    document = starts_document(ahead.records())
    if document:
        ahead = _Lookahead(split_documents(ahead.rewind()))
    blank = invalid = True
    for record in islice(ahead.records(), limits.MAX_SNIFFED_RECORDS):
        blank = False
        for value in _objects(record):
            invalid = False
            if kind := _claimed(value):
                if kind.overwritten and not document:
                    return Content(kind, split_documents(ahead.rewind()))
                return Content(kind, ahead.rewind(), None if document else offset)
    if blank and not ahead.damage:
        return Content(None, iter(()), blank=True)
    path = origin.path
    expected = next((kind for kind in parsers().values() if invalid and path and kind.expects(path)), None)
    damage = ahead.damage or Broken(1, NOT_JSON)
    if expected and expected.overwritten:
        return Content(expected, iter([Block([], (), broken=[damage])]))
    return Content(expected, ahead.rewind(), fault=f"from line {damage.line}: {damage.cause}" if invalid else "")


def _claimed(value: Any) -> type[Parser] | None:
    try:
        return recognise(value)
    except Exception:  # a record of a shape that no source foresaw proves nothing
        return None


def _objects(record: bytes) -> list[Any]:
    if b"{" not in record:
        return []
    if isinstance(value := outline(record), dict):
        return [value]
    return [outline(mended) for mended in mend(record).records[: limits.MAX_SNIFFED_RECORDS]]


class _Lookahead:
    """Looks at the first records of a stream without using them up."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks = blocks
        self._seen: deque[Block] = deque()
        self._bytes = 0
        self.damage: Broken | None = None  # the first

    def records(self) -> Iterator[bytes]:
        """The non-blank records, from the first."""
        for seen in list(self._seen):
            yield from filter(None, seen.records)
        while self._bytes < limits.MAX_SNIFFED_BYTES and (block := next(self._blocks, None)):
            self._seen.append(block)
            self._bytes += max(block.size, CHUNK_BYTES // 16) + 8 * len(block.records)  # an empty block costs too
            self.damage = self.damage or next(iter(block.broken), None)
            yield from filter(None, block.records)

    def rewind(self) -> Iterator[Block]:
        while self._seen:
            yield self._seen.popleft()
        yield from self._blocks
