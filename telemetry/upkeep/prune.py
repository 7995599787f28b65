"""Drops old bulk, and gives its space back."""

from collections import Counter
from pathlib import Path

from telemetry.analytics.cache import sweep_outdated
from telemetry.analytics.periods import When, Window, parse_start, to_datetime
from telemetry.answers import Answer, Remark
from telemetry.clock import present_us
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.store import chunks, pruning
from telemetry.store.connect import reading
from telemetry.store.writer import Writer, existing_writer

DEFAULT_AGE = "90d"
ROWS_AT_ONCE = 100_000

_EARLIER_PRUNE = Remark("pruned_further", "An earlier prune had a later cut-off, which still holds.", 1)


def prune(workspace: Workspace, clock: Window, before: When = None, dry_run: bool = False) -> Answer:
    """Drops the bulk from before a time. A prune that was cut short is finished by the next."""
    db, asked_us = workspace.db, parse_start("--before", DEFAULT_AGE if before is None else before, clock)
    if asked_us > present_us():
        raise TelemetryError("The cut-off is in the future, so it would drop what is yet to come. Give a past one.")
    with reading(db) as connection:
        before_us = max(asked_us, pruning.cut_off(connection) or 0)
        dropped = pruning.count(connection, before_us) if dry_run else Counter[str]()
    size = _size(db)
    if not dry_run:
        with existing_writer(db) as writer:
            dropped = _drop(writer, before_us)
            writer.compact()
            sweep_outdated(db, chunks.all_chunks(writer.connection))
    return Answer(
        report="prune",
        params={"before": to_datetime(before_us), "applied": not dry_run, "freed_bytes": max(size - _size(db), 0)},
        remarks=[_EARLIER_PRUNE] if before_us > asked_us else [],
        columns=["bulk", "dropped"],
        rows=[{"bulk": name, "dropped": dropped[name]} for name in pruning.BULK],
        total={"dropped": dropped.total()},
    )


def _drop(writer: Writer, before_us: int) -> Counter[str]:
    with writer.transaction() as transaction:
        last_ids = chunks.last_ids(transaction.connection)
        pruning.set_cut_off(transaction.connection, before_us, last_ids)
    dropped = Counter[str]()
    for table in pruning.TABLES:
        for first in range(1, last_ids[table] + 1, ROWS_AT_ONCE):
            with writer.transaction() as transaction:
                dropped += pruning.drop(transaction.connection, table, first, first + ROWS_AT_ONCE - 1, before_us)
            writer.give_way()
    with writer.transaction() as transaction:
        pruning.drop_numbering(transaction.connection, before_us)
    return dropped


def _size(db: Path) -> int:
    return sum(path.stat().st_size for path in (db, Path(f"{db.resolve()}-wal")) if path.exists())
