"""Folds other stores into this one."""

from collections.abc import Iterable
from pathlib import Path

from telemetry.answers import Answer, Remark
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.store.closings import closings, save_closing
from telemetry.store.connect import check_read, explained, reading, setting
from telemetry.store.others import OtherStore
from telemetry.store.replay import RateRows, greater_rates, merge_rates, replay, stored_rates
from telemetry.store.writer import Writer
from telemetry.upkeep.books import Book, book_of, fullest, lines_of


def merge(workspace: Workspace, files: Iterable[Path], skip_closed_weeks: bool = False) -> Answer:
    """Whatever can be refused is refused before the first write. A merge that was cut short is finished by the next."""
    db, files = workspace.db, list(files)
    if not files:
        raise TelemetryError("There is nothing to merge. Name one store or more.")
    others = list(dict.fromkeys(file for file in files if not _is_same(file, db)))  # `*.db` may name this one too
    rates, books = _survey(db, others)
    keeper = db if skip_closed_weeks else fullest(books)
    rows, adopted = [], 0
    with Writer(db) as writer:
        with writer.transaction() as transaction:
            repriced = merge_rates(transaction.connection, rates)
        for file in others:
            with OtherStore(file) as other:
                added = replay(other, writer)
                rows.append({"file": str(file), "machine": setting(other.connection, "machine"), "added": added})
                _note_feeding(other, writer)
        if keeper != db:
            with OtherStore(keeper) as other:
                adopted = _adopt_weeks(other, writer)
    return Answer(
        report="merge",
        params={},
        remarks=_remarks(repriced, adopted, keeper),
        columns=["file", "machine", "added"],
        rows=rows,
        total={"added": sum(row["added"] for row in rows)},
    )


def _is_same(file: Path, db: Path) -> bool:
    return file.exists() and db.exists() and file.samefile(db)


def _survey(db: Path, others: list[Path]) -> tuple[RateRows, dict[Path, Book]]:
    """The others' winning rates, and every store's closed weeks."""
    rates: RateRows = {}
    books: dict[Path, Book] = {db: {}}
    for file in others:
        with OtherStore(file) as other, explained(file):
            rates |= greater_rates(rates, stored_rates(other.connection))
            books[file] = book_of(other.connection)
            check_read(other.connection)
    if db.exists():
        with reading(db) as connection:
            books[db] = book_of(connection)
    return rates, books


def _note_feeding(other: OtherStore, writer: Writer) -> None:
    """Merging an old store is not news, so this one counts as fed when the latest of them was."""
    with writer.transaction() as transaction:
        times = [setting(connection, "last_ingest_us") for connection in (other.connection, transaction.connection)]
        if latest := max(int(time or 0) for time in times):
            transaction.set("last_ingest_us", str(latest))


def _adopt_weeks(other: OtherStore, writer: Writer) -> int:
    with writer.transaction() as transaction:
        own = book_of(transaction.connection)
        fullest({writer.db: own, other.db: book_of(other.connection)})  # either may have closed a week meanwhile
        new = [closing for week, closing in closings(other.connection).items() if week not in own]
        for closing in new:
            save_closing(transaction.connection, closing, lines_of(other.connection, closing))
        check_read(other.connection)
    return len(new)


def _remarks(repriced: int, adopted: int, keeper: Path) -> list[Remark]:
    remarks = [
        Remark("rates_replaced", f"Rates replaced by a known or higher one, and repriced: {repriced:,}.", repriced),
        Remark("closed_weeks_adopted", f"Closed weeks taken from {keeper}: {adopted:,}.", adopted),
    ]
    return [remark for remark in remarks if remark.count]
