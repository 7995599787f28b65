"""Opens a store that is somebody else's: nothing is written in it or beside it."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from telemetry.errors import TelemetryError
from telemetry.store import connect


class OtherStore(ExitStack):
    """One consistent view of it in the current schema. An older one is read through an upgraded temporary copy."""

    def __init__(self, db: Path) -> None:
        super().__init__()
        self.db = db
        if not db.is_file():
            raise TelemetryError(f"There is no store at {db}. Check the path.")
        self._unlocked: tuple[int, int] | None = None
        with ExitStack() as stack, connect.explained(db):
            stack.push(self)
            self.connection = self._open(db.resolve())
            if connect.version_of(self.connection, db) < connect.VERSION:
                self.connection = self._upgraded()
            stack.pop_all()

    def check_unchanged(self) -> None:
        """Call this between reading rows and using them."""
        if self._unlocked and self._unlocked != self._stamp():
            raise TelemetryError(f"{self.db} changed while it was read. Run the command again.")

    def _open(self, db: Path) -> sqlite3.Connection:
        log = Path(f"{db}-wal")
        if log.exists() and Path(f"{db}-shm").exists():  # in use, so SQLite has the files that it needs for locking
            return self.enter_context(closing(connect.open_to_read(db)))
        self._unlocked = self._stamp()
        if not (log.exists() and log.stat().st_size):
            return self.enter_context(closing(connect.open_to_read(db, frozen=True)))
        copy = self._scratch()  # of a store that was itself copied, with commits still in its log
        shutil.copyfile(db, copy)
        shutil.copyfile(log, f"{copy}-wal")
        return self.enter_context(closing(connect.open_to_read(copy)))

    def _upgraded(self) -> sqlite3.Connection:
        from telemetry.store.migrate import run_migrations

        copy = self.enter_context(closing(sqlite3.connect(self._scratch(), isolation_level=None)))
        self.connection.backup(copy)
        run_migrations(copy)
        return copy

    def _scratch(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="telemetry-")), "copy.db")

    def _stamp(self) -> tuple[int, int]:
        status = os.stat(self.db)
        return status.st_size, status.st_mtime_ns
