"""What passes between the process that writes and those that read."""

from msgspec import Struct

from telemetry.ingest.discovery import Found
from telemetry.store.batch import Batch
from telemetry.store.cursors import Cursor

BLANK = ""  # a cursor's source while the file holds nothing to tell its kind by


class Job(Struct, gc=False):
    """A file to read: from `cursor` if that still fits it, else from zero; up to the byte `stop`, else to its end."""

    file: Found
    cursor: Cursor | None = None
    stop: int | None = None

    @property
    def size(self) -> int:
        """About how many bytes there are to read."""
        end = self.stop or self.file.size
        return end - self.cursor.offset if self.cursor and self.cursor.head and self.cursor.offset <= end else end


class Piece(Struct, gc=False):
    """What was read between two cursors. Without `before`, it starts at zero."""

    file: Found
    before: Cursor | None
    after: Cursor
    batch: Batch
    size: int = 0


class Failure(Struct, gc=False):
    """A file that could not be read. Its cursor stays, so the next ingest tries again."""

    file: Found
    cause: str
    vanished: bool = False


def same_position(one: Cursor, other: Cursor) -> bool:
    """Whether two cursors have the same records behind them."""
    return (one.source, one.offset, one.head, one.tail) == (other.source, other.offset, other.head, other.tail)
