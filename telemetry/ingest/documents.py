"""Finds the JSON objects in text that is not one to a line: indented, run together, or inside arrays.

It also mends what `json` reads and msgspec refuses, so it is the second chance of any line that fails.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from telemetry.ingest.limits import MAX_RECORD_BYTES, MAX_RECORD_VALUES, MB
from telemetry.ingest.lines import TOO_LONG, Block, Broken

NOT_JSON = "not valid JSON"
TOO_DEEP = "the JSON is nested too deeply"
TOO_CROWDED = f"the record has more than {MAX_RECORD_VALUES:,} values"

# Only a value's end is wanted, so the hooks build nothing.
_scan = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len).raw_decode
_validate = msgspec.json.Decoder(msgspec.Raw).decode
# Brackets and commas are passed over, which flattens arrays and pages. NULs are what a crash leaves in a log.
_BETWEEN = re.compile(r"(?:[\s\[\],\x00\x1e]|\xef\xbb\xbf)*+", re.ASCII)
_ARRAY_START = re.compile(rb"\s*\[\s*([\[\]{]|$)")
_SURROGATE = re.compile(rb"\\(?:(\\|u[dD][89abAB]..\\u[dD][c-fC-F]..)|u[dD][89a-fA-F]..)")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_TOO_MANY_VALUES = re.compile(rb'(?:(?:[^",\[{]++|%b)*+[,\[{]){%d}+' % (_STRING.pattern, MAX_RECORD_VALUES))


def is_json(record: bytes) -> bool:
    try:
        _validate(record)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return False
    return True


def is_crowded(record: bytes) -> bool:
    return len(record) > MAX_RECORD_VALUES and is_json(record) and _TOO_MANY_VALUES.match(record) is not None


def outline(record: bytes) -> Any:
    """The record's value without its long texts, or None if it is no JSON or too large to decode."""
    if len(record) > MAX_RECORD_VALUES:
        if not is_json(record) or is_crowded(record):
            return None
        record = _STRING.sub(lambda found: found[0] if found.end() - found.start() < MB else b'""', record)
    try:
        return msgspec.json.decode(record)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None


def is_unfinished(line: bytes) -> bool:
    """Whether a last line without a newline may be one that is still being written."""
    return not is_json(line) and any(broken.cause == NOT_JSON for broken in mend(line).broken)


def starts_document(lines: Iterator[bytes]) -> bool:
    """Whether text that starts with these non-blank lines is a document, rather than a record to a line."""
    first = next(lines, b"")
    if _ARRAY_START.match(first):
        return True
    if not first.lstrip().startswith(b"{") or is_json(first):
        return False
    return next(lines, b"").startswith((b" ", b"\t", b'"', b"}", b","))


def mend(record: bytes) -> Block:
    """The objects on one line, up to the first thing that is none."""
    if record.startswith(b"{") and is_json(whole := _repaired(record)):
        return Block([whole], [1])
    return _Splitter(compact=False).feed([record], last=True)


def split_documents(blocks: Iterable[Block]) -> Iterator[Block]:
    """Regroups lines into objects. These are compacted, so that layout is no part of a record's identity."""
    splitter = _Splitter(compact=True)
    for block in blocks:
        found = splitter.feed(block.records, last=block.unterminated)
        found.size = block.size
        found.broken += block.broken
        yield found
    yield splitter.feed([], last=True)


class _Splitter:
    def __init__(self, compact: bool) -> None:
        self._compact = compact
        self._waiting: list[bytes] = []  # the lines of an object that has not ended yet
        self._waiting_bytes = self._retry_bytes = 0
        self._line = 1
        self._next_object: re.Pattern[str] | None = None  # set while passing over a broken one

    def feed(self, lines: list[bytes], last: bool) -> Block:
        self._waiting += lines
        self._waiting_bytes += sum(map(len, lines))
        if not self._waiting or (self._waiting_bytes < self._retry_bytes and not last):
            return Block([], ())
        # As Latin-1, a character is a byte. As UTF-8, one emoji would make every character take four.
        text = b"\n".join(self._waiting).decode("latin-1")
        self._waiting = []
        block, end = self._split(text, last)
        rest = text[end:].encode("latin-1")
        self._waiting = [rest] if rest else []
        self._line += not rest
        self._waiting_bytes = len(rest)
        # Scanning a long object again only once it has doubled keeps the work linear.
        self._retry_bytes = min(2 * len(rest), MAX_RECORD_BYTES + 1) if len(rest) > MB else 0
        return block

    def _split(self, text: str, last: bool) -> tuple[Block, int]:
        """The objects in `text`, and where the unfinished one starts."""
        records: list[bytes] = []
        lines: list[int] = []
        broken: list[Broken] = []
        position = counted = 0
        last_line = text.rstrip().rfind("\n")
        while (start := self._find_start(text, position)) < len(text):
            self._line += text.count("\n", counted, start)
            counted = start
            try:
                position = _scan(text, start)[1]
            except (json.JSONDecodeError, RecursionError) as error:
                failed_at = getattr(error, "pos", start)
                unfinished = failed_at == len(text) and not last
                if unfinished and len(text) - start <= MAX_RECORD_BYTES:
                    return Block(records, lines, broken=broken), start - _indent(text, start)
                cause = TOO_LONG if unfinished else TOO_DEEP if isinstance(error, RecursionError) else NOT_JSON
                content = text[start : min(failed_at + 80, start + MB)].encode("latin-1")
                broken.append(Broken(self._line, cause, content, cause == NOT_JSON and failed_at > last_line))
                self._next_object = re.compile(rf"^[ \t]{{0,{_indent(text, start)}}}[\[{{]", re.MULTILINE)
                position = start + 1
                continue
            record = _repaired(text[start:position].encode("latin-1"))
            if cause := _fault(record):
                broken.append(Broken(self._line, cause, record))
            else:
                records.append(msgspec.json.format(record, indent=-1) if self._compact else record)
                lines.append(self._line)
        self._line += text.count("\n", counted)
        return Block(records, lines, broken=broken), len(text)

    def _find_start(self, text: str, position: int) -> int:
        if self._next_object:
            found = self._next_object.search(text, position)
            if not found:
                return len(text)
            self._next_object, position = None, found.start()
        between = _BETWEEN.match(text, position)
        return between.end() if between else position


def _repaired(record: bytes) -> bytes:
    """With U+FFFD for invalid UTF-8 and for half a surrogate pair."""
    if not record.isascii():
        chunks = (record[start : start + MB] for start in range(0, len(record), MB))
        record = b"".join(text.encode() for text in codecs.iterdecode(chunks, "utf-8", "replace"))
    return _SURROGATE.sub(lambda found: found[0] if found[1] else rb"\ufffd", record)


def _indent(text: str, start: int) -> int:
    before = text[max(0, start - 64) : start]
    return len(before) - len(before.rstrip(" \t"))


def _fault(value: bytes) -> str:
    """Why a value that `json` has read is no record, if it is none."""
    if not value.startswith(b"{"):
        return "not a JSON object"
    return "" if is_json(value) else "NaN or Infinity, which JSON does not allow"
