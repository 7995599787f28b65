"""The files that a Collector's file exporter writes, and saved request bodies."""

import re
from collections.abc import Iterator
from typing import IO, Any

from telemetry.errors import BadRecordError
from telemetry.facts import Fact
from telemetry.sources.base import Origin, Parser
from telemetry.sources.otlp import protobuf_messages
from telemetry.sources.otlp.bodies import MAX_BODY_BYTES, ZSTD_MAGIC, inflated
from telemetry.sources.otlp.export import read_json, read_protobuf, rejected

# No JSON starts with these, so they mark the records that `unpack` makes.
_PROTOBUF, _UNREADABLE = b"\x01", b"\x02"

_starts_as_json = re.compile(rb'\{\s*"resource(Logs|Metrics|Spans)"').match
# A resource's first attribute up to its value, or else the scope after a resource that has none. JSON can start with
# a newline too, but never holds the byte 0x12.
_starts_as_protobuf = re.compile(
    rb"\n@((\n@){3}[^\x12]*\x12|(\n\x00|\n\x02\x10\x00)?\x12@[\n\x12])".replace(b"@", rb"[\x80-\xff]{0,3}[\x01-\x7f]")
).match


class OtlpFile(Parser):
    name = "otel"

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        return "resourceLogs" in record or "resourceMetrics" in record or "resourceSpans" in record

    @classmethod
    def unpack(cls, head: bytes, stream: IO[bytes], origin: Origin) -> Iterator[bytes] | None:
        if _starts_as_protobuf(head):
            return map(_record, _whole(stream))
        length, first = int.from_bytes(head[:4]), head[4:]
        starts_as_request = first.startswith(ZSTD_MAGIC) or _starts_as_json(first) or _starts_as_protobuf(first)
        if starts_as_request and 0 < length <= MAX_BODY_BYTES:
            return map(_record, _frames(stream))
        return None

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        if record.startswith(_UNREADABLE):
            return [rejected(record, "an export request is damaged or over 64 MiB")]
        if not record.startswith(_PROTOBUF):
            return read_json(record)
        try:
            return read_protobuf(record[1:])
        except BadRecordError as error:  # raised, it would send the reader looking for JSON in these bytes
            return [rejected(record, str(error))]


def _whole(stream: IO[bytes]) -> Iterator[bytes]:
    yield stream.read(MAX_BODY_BYTES + 1)


def _frames(stream: IO[bytes]) -> Iterator[bytes]:
    """Requests that each follow their length. A last one that is still being written waits."""
    while len(prefix := stream.read(4)) == 4:
        length = int.from_bytes(prefix)
        if length > MAX_BODY_BYTES:
            raise BadRecordError("a frame is damaged or over 64 MiB, so the frames after it cannot be found")
        body = stream.read(length)
        if len(body) < length:
            return
        yield body


def _record(body: bytes) -> bytes:
    try:
        body = inflated(body, "zstd" if body.startswith(ZSTD_MAGIC) else "identity")
    except BadRecordError:
        return _UNREADABLE + body
    if body.startswith(b"{"):
        return body
    protobuf_messages.request_types()  # a missing extra stops the ingest here, since the file is not at fault
    return _PROTOBUF + body
