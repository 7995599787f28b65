"""Gives records to a parser, so that one that fails costs nothing but itself."""

import re

import msgspec

from telemetry.errors import BadRecordError
from telemetry.ingest.documents import NOT_JSON, TOO_CROWDED, TOO_DEEP, is_crowded, mend
from telemetry.ingest.limits import MAX_RECORD_VALUES
from telemetry.ingest.lines import Block
from telemetry.sources.base import Origin, Parser
from telemetry.store.batch import Batch

BATCH_ROWS = 10_000

# The parts of msgspec's messages that come from our own structs. The rest may quote the record.
_SAFE_CAUSE = re.compile(r"Expected `[\w |]+`(, got `\w+`| [<>]=? [\d.e+-]+)?|Object missing required field `[\w.]+`")
_FIELD = re.compile(r" - at `(\$[\w.\[\]]*)`$")


class Parsing:
    """A parser at work, and the batch that it is filling."""

    def __init__(self, parser: Parser, origin: Origin) -> None:
        self.parser, self._origin, self._batch = parser, origin, Batch()

    @property
    def full(self) -> bool:
        return len(self._batch) >= BATCH_ROWS

    def feed(self, block: Block) -> None:
        parse, origin, add = self.parser.parse, self._origin, self._batch.add
        for line, record in zip(block.lines, block.records, strict=True):
            if len(record) > MAX_RECORD_VALUES and is_crowded(record):
                self._batch.reject(line, TOO_CROWDED, record[:MAX_RECORD_VALUES])
            elif record:
                try:
                    if facts := [*parse(record, origin)]:
                        add(facts, record, line)
                except Exception as error:
                    self._retry(line, record, error)
        for broken in block.broken:
            self._batch.reject(broken.line, broken.cause, broken.content)

    def finish(self) -> None:
        try:
            self._batch.add([*self.parser.finish(self._origin)])
        except Exception as error:
            self._batch.reject(0, describe(error), b"")

    def take(self) -> Batch:
        batch, self._batch = self._batch, Batch()
        return batch

    def _retry(self, line: int, record: bytes, error: Exception) -> None:
        """Keeps what can be mended. What cannot is one reject for the line."""
        mended = mend(record)
        explained = isinstance(error, BadRecordError) or not mended.broken
        if mended.records == [record] or (explained and not mended.records):
            self._batch.reject(line, describe(error), record)
            return
        faults = [(broken.cause, broken.content) for broken in mended.broken]
        for part in mended.records:
            try:
                self._batch.add([*self.parser.parse(part, self._origin)], part, line)
            except Exception as part_error:
                faults.append((describe(part_error), part))
        if faults:
            self._batch.reject(line, *faults[0])


def describe(error: Exception) -> str:
    """A cause that is safe to store: it never quotes the record."""
    if isinstance(error, BadRecordError):
        return str(error)
    if isinstance(error, msgspec.ValidationError):
        cause, field = _SAFE_CAUSE.match(str(error)), _FIELD.search(str(error))
        return cause[0] + (f" at `{field[1]}`" if field else "") if cause else "a value is not of the expected form"
    if isinstance(error, msgspec.DecodeError):
        return NOT_JSON
    return (
        TOO_DEEP
        if isinstance(error, RecursionError)
        else f"the record has an unexpected shape ({type(error).__name__})"
    )
