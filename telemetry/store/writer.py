"""The one way to change a store: a transaction under a lock file, which all writing processes share."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from telemetry.errors import StoreUnavailableError, TelemetryError
from telemetry.store import connect
from telemetry.store.backup import back_up, kept_before_upgrade, remove_drafts
from telemetry.store.connect import BUSY_SECONDS, explained
from telemetry.store.creation import create_schema
from telemetry.store.cursors import Cursor, all_cursors
from telemetry.store.requests import Tally
from telemetry.store.transaction import FILE_LABELS, Transaction
lazy from telemetry.store.migrate import run_migrations

_POLL_SECONDS = 0.005


class Writer:
    """Creates the store or upgrades it. `patience` is how many seconds to wait for another writer."""

    def __init__(self, db: Path, patience: float = BUSY_SECONDS) -> None:
        self.db = db.resolve()
        self._lock = FileLock(f"{self.db}-lock", timeout=patience, mode=0o600, thread_local=False)
        self._create_file()
        connect.stored_version(self.db)  # refuses a foreign file before anything is written in or beside it
        with self.locked():
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(StoreUnavailableError), self.locked():  # closing may checkpoint
            self.connection.close()
        self.connection.close()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self._lock.acquire(poll_interval=_POLL_SECONDS)
        except Timeout:
            raise StoreUnavailableError(f"Another process keeps writing to {self.db}. Try again later.") from None
        except OSError as error:
            raise self._unwritable(error) from None
        try:
            with explained(self.db):
                yield
        finally:
            self._lock.release()

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Commits durably when the block ends, or stores nothing."""
        with self.locked():
            self._follow_file()
            self.connection.execute("begin immediate")
            try:
                connect.version_of(self.connection, self.db)  # a newer release may have upgraded it meanwhile
                transaction = Transaction(self.connection, self._tally)
                yield transaction
                transaction.finish()
                self.connection.commit()
            finally:
                self.connection.rollback()

    def give_way(self) -> None:
        """A pause between commits, in which a writer that is waiting gets the lock."""
        time.sleep(2 * _POLL_SECONDS)

    def compact(self) -> None:
        """Gives the file's free pages back to the system."""
        with self.locked():
            self._follow_file()
            self.connection.execute("vacuum")
            self.connection.execute("pragma busy_timeout = 1000")  # a long reader only puts off the shrinking
            self.connection.execute("pragma wal_checkpoint(truncate)")
            self._be_patient()

    def cursors(self) -> dict[str, Cursor]:
        with explained(self.db):
            return all_cursors(self.connection)

    def settings_under(self, prefix: str) -> dict[str, str]:
        """The settings whose names start with `prefix`, by the rest of their names."""
        select = "select name, value from settings where name >= ?1 and name < ?1 || char(0x10ffff)"
        with explained(self.db):
            return {name.removeprefix(prefix): value for name, value in self.connection.execute(select, (prefix,))}

    def file_labels(self) -> dict[str, dict[str, str]]:
        return {file: msgspec.json.decode(labels) for file, labels in self.settings_under(FILE_LABELS).items()}

    def _create_file(self) -> None:
        if not self.db.exists():
            try:
                self.db.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.db.touch(mode=0o600)
            except OSError as error:
                raise self._unwritable(error) from None

    def _open(self) -> None:
        self.connection: sqlite3.Connection = connect.open_to_write(self.db)
        self._be_patient()
        self._inode = self.db.stat().st_ino
        version = connect.version_of(self.connection, self.db)
        if not version:
            create_schema(self.connection, connect.VERSION)
        elif version < connect.VERSION:
            remove_drafts(kept := kept_before_upgrade(self.db, version))
            back_up(self.connection, kept)
            run_migrations(self.connection)
        self._tally = Tally(self.connection)

    def _be_patient(self) -> None:
        self.connection.execute(f"pragma busy_timeout = {round(self._lock.timeout * 1000)}")

    def _follow_file(self) -> None:
        """Reopens a store that was deleted or replaced, since commits to the old file would be lost."""
        if not self.db.exists() or self.db.stat().st_ino != self._inode:
            self.connection.close()
            self._create_file()
            connect.stored_version(self.db)
            self._open()

    def _unwritable(self, error: OSError) -> TelemetryError:
        return TelemetryError(f"Cannot write the store {self.db}: {error.strerror}. Pass another --db.")


def existing_writer(db: Path) -> Writer:
    """A writer for a command that changes a store but must not create one."""
    with connect.reading(db):  # refuses a missing one
        pass
    return Writer(db)
