"""Cuts bytes into numbered lines, a block at a time."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedIOBase, BytesIO

from msgspec import Struct

from telemetry.ingest.limits import MAX_RECORD_BYTES, MB

CHUNK_BYTES = MB // 8  # stays in the processor's cache between the read and the parse
TOO_LONG = f"the record is longer than {MAX_RECORD_BYTES // MB} MB"


class Broken(Struct):
    """A stretch of input that holds no record."""

    line: int
    cause: str
    content: bytes = b""  # only tells one reject from another
    at_end: bool = False  # a writer may yet complete it


class Block(Struct):
    """The records that one read completed, and the line on which each starts. A blank line is an empty record."""

    records: list[bytes]
    lines: Sequence[int]
    size: int = 0  # bytes of input that the block accounts for
    broken: list[Broken] = []
    unterminated: bool = False  # its only record is a last line without a newline


def read_chunks(stream: BufferedIOBase, limit: int = sys.maxsize) -> Iterator[bytes]:
    """Bytes as they become available, `limit` at most."""
    while limit > 0 and (chunk := stream.read1(min(CHUNK_BYTES, limit))):
        limit -= len(chunk)
        yield chunk


def split_lines(chunks: Iterable[bytes], lines_before: int = 0) -> Iterator[Block]:
    """One block for each chunk, then one for a last line that lacks its newline."""
    line, carry = lines_before + 1, _Carry()
    for chunk in chunks:
        end = chunk.find(b"\n")
        if end < 0:
            yield Block([], (), broken=carry.add(chunk, line))
            continue
        broken = carry.add(chunk[:end], line)
        size, records = carry.size - end, [carry.take()]
        # `find` runs on memchr, which makes this loop several times faster than `split` on long lines.
        find, start = chunk.find, end + 1
        while (end := find(b"\n", start)) >= 0:
            records.append(chunk[start:end].rstrip())
            start = end + 1
        yield Block(records, range(line, line + len(records)), size + start, broken)
        line += len(records)
        carry.add(chunk[start:], line)
    if 0 < carry.size <= MAX_RECORD_BYTES:
        size = carry.size
        yield Block([carry.take()], [line], size, unterminated=True)


class _Carry:
    """The start of a line that spans chunks. Past the limit it is only counted."""

    def __init__(self) -> None:
        self.size, self._bytes = 0, BytesIO()

    def add(self, part: bytes, line: int) -> list[Broken]:
        before, self.size = self.size, self.size + len(part)
        if self.size <= MAX_RECORD_BYTES:
            self._bytes.write(part)
        elif before <= MAX_RECORD_BYTES:
            self._bytes = BytesIO()
            return [Broken(line, TOO_LONG)]
        return []

    def take(self) -> bytes:
        whole = self._bytes.getvalue()
        self.size, self._bytes = 0, BytesIO()
        return whole.rstrip()
