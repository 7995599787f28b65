"""What a source must provide."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, ClassVar

from msgspec import Struct

from telemetry.facts import Fact


class Origin(Struct, frozen=True):
    """The file that a record came from. Standard input and HTTP have neither a path nor a time."""

    path: Path | None = None
    modified_us: int | None = None


class Parser(Struct):
    """Reads one file's records, in order.

    Its fields are the state that it carries from record to record. They are saved with the file's cursor, so they hold
    no content. A parser without fields may be given the parts of a large file in parallel.
    """

    name: ClassVar[str]
    overwritten: ClassVar[bool] = False  # the file is one document, replaced on each write; the fields outlast it

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        """Whether this record proves the file to be of this kind. No two sources claim one record."""
        return False

    @classmethod
    def expects(cls, path: Path) -> bool:
        """Whether a file at this path that is not valid JSON is a broken one of this kind."""
        return False

    @classmethod
    def unpack(cls, head: bytes, stream: IO[bytes], origin: Origin) -> Iterator[bytes] | None:
        """The records of a binary file that starts with `head`, or None if it is not of this kind."""
        return None

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        """The facts in one record.

        Raises `BadRecordError` or one of msgspec's errors, before changing any state, if the record is broken.
        """
        raise NotImplementedError

    def finish(self, origin: Origin) -> Iterable[Fact]:
        """The facts that were held back, at the end of a read. The file may still grow, and `parse` then goes on."""
        return ()
