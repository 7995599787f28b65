"""Brings the store up to date with a list of files."""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from telemetry.ingest.discovery import Found
from telemetry.ingest.jobs import Failure, Job, Piece, same_position
from telemetry.ingest.result import Progress
from telemetry.store.connect import BUSY_SECONDS
from telemetry.store.cursors import Cursor
from telemetry.store.transaction import Transaction
from telemetry.store.writer import Writer
lazy from telemetry.ingest.pool import reading_all
lazy from telemetry.ingest.reader import check_kind

COMMIT_SECONDS = 2


class Intake(ExitStack):
    """An open store and its cursors. With `labels`, those replace the labels of every file that it reads."""

    def __init__(self, db: Path, labels: dict[str, str] | None = None, patience: float = BUSY_SECONDS) -> None:
        super().__init__()
        self.db, self.labels, self._patience = db, labels, patience
        self.added = self.rejected = 0
        self.failures: dict[str, str] = {}  # path and cause

    @cached_property
    def writer(self) -> Writer:
        return self.enter_context(Writer(self.db, self._patience))

    @cached_property
    def cursors(self) -> dict[str, Cursor]:
        # A new store is made only once the workers are busy, and never if a named file is refused.
        return self.writer.cursors() if self.db.exists() else {}

    def reload(self) -> None:
        """Takes note of what other processes did to the store."""
        self.cursors = self.writer.cursors()

    def check_named(self, files: Collection[Found]) -> None:
        """Refuses a file that was named by itself and cannot be read, or is of no known kind."""
        for file in files:
            if file.named and not self.is_current(file):
                check_kind(file)

    def read(self, files: Collection[Found], progress: Progress | None = None) -> None:
        # Losing a race means that another ingest is reading the file. Of two that keep losing, one still finishes.
        for _ in range(3):
            if not (jobs := self._plan(files)):
                return
            with reading_all(jobs) as pieces:
                files = self._store(_reported(pieces, jobs, progress) if progress else pieces)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.writer.transaction() as transaction:
            yield transaction
        self.added += transaction.added
        self.rejected += transaction.rejected

    def mark_fed(self) -> None:
        with self.transaction() as transaction:
            transaction.mark_fed()

    def is_current(self, file: Found) -> bool:
        cursor = self.cursors.get(file.name)
        if not cursor or (file.named and cursor.source is None):  # this release may know the kind
            return False
        return cursor.settled and cursor.size == file.size and cursor.modified_ns == file.modified_ns

    def _plan(self, files: Collection[Found]) -> list[Job]:
        if self.labels is None:
            return [Job(file, self.cursors.get(file.name)) for file in files if not self.is_current(file)]
        remembered = self.writer.file_labels() if self.db.exists() else {}
        # Labels attach to what a file holds, so new ones need it read from zero.
        return [
            Job(file, None if relabelled else self.cursors.get(file.name))
            for file in files
            if (relabelled := remembered.get(file.name, {}) != self.labels) or not self.is_current(file)
        ]

    def _store(self, pieces: Iterator[Piece | Failure]) -> list[Found]:
        """Commits the pieces, and returns the files whose cursors another process moved meanwhile."""
        _ = self.writer  # opened now, while the workers start
        overtaken: dict[str, Found] = {}
        for first in pieces:
            moved: dict[str, Cursor] = {}
            with self.transaction() as transaction:
                deadline = time.monotonic() + COMMIT_SECONDS
                for piece in chain([first], pieces):
                    if isinstance(piece, Failure):
                        self._note(piece)
                    elif (name := piece.after.path) not in overtaken:
                        if cursor := self._write(transaction, piece):
                            moved[name] = cursor
                        else:
                            overtaken[name] = piece.file
                            moved[name] = transaction.cursor(name) or Cursor(name)
                    if late := time.monotonic() > deadline:
                        break
            self.cursors.update(moved)
            if late:
                self.writer.give_way()
        return list(overtaken.values())

    def _write(self, transaction: Transaction, piece: Piece) -> Cursor | None:
        """Stores a piece and returns the cursor after it, unless the stored cursor is not where the piece starts."""
        cursor, name = piece.after, piece.after.path
        labels = transaction.file_labels(name)
        if piece.before:
            stored = transaction.cursor(name)
            if not (stored and same_position(stored, piece.before)):
                return None
            # A range does not know how many lines precede it.
            piece.batch.lines_before = stored.line - piece.before.line
            cursor = replace(cursor, line=cursor.line + piece.batch.lines_before)
        else:
            transaction.forget(name)
            if self.labels is not None and self.labels != labels:
                transaction.relabel(name, labels := self.labels)
        if piece.batch:
            transaction.write(piece.batch, name, labels)
        transaction.save_cursor(cursor)
        self.failures.pop(piece.file.path, None)
        return cursor

    def _note(self, failure: Failure) -> None:
        if not failure.vanished:
            self.failures[failure.file.path] = failure.cause


def _reported(pieces: Iterator[Piece | Failure], jobs: list[Job], progress: Progress) -> Iterator[Piece | Failure]:
    done, total = 0, sum(job.size for job in jobs)
    for piece in pieces:
        done += piece.size if isinstance(piece, Piece) else 0
        progress(min(done, total), total)
        yield piece
