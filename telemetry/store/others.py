"""Opens a store that is somebody else's: nothing is written in it or beside it."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from telemetry.errors import TelemetryError
from telemetry.store import connect
lazy from telemetry.store.migrate import run_migrations


class OtherStore(ExitStack):
    """One consistent view of it in the current schema. An older one is read through an upgraded temporary copy."""

    def __init__(self, db: Path) -> None:
        super().__init__()
        self.db = db
        if not db.is_file():
            raise TelemetryError(f"There is no store at {db}. Check the path.")
        with ExitStack() as stack, connect.explained(db):
            stack.push(self)
            self.connection = self.enter_context(closing(self._open(db.resolve())))
            if connect.version_of(self.connection, db) < connect.VERSION:
                self.connection = self._upgraded()
            stack.pop_all()

    def _open(self, db: Path) -> sqlite3.Connection:
        if Path(f"{db}-wal").exists() and Path(f"{db}-shm").exists():  # SQLite has the files that it needs to lock it
            return connect.open_to_read(db)
        if not connect.has_log(db):
            return connect.Unlocked(db)
        copy = self._scratch()  # of a store that was itself copied, with commits still in its log
        shutil.copyfile(db, copy)
        shutil.copyfile(f"{db}-wal", f"{copy}-wal")
        return connect.open_to_read(copy)

    def _upgraded(self) -> sqlite3.Connection:
        copy = self.enter_context(closing(sqlite3.connect(self._scratch(), isolation_level=None)))
        self.connection.backup(copy)
        connect.check_read(self.connection)
        run_migrations(copy)
        return copy

    def _scratch(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="telemetry-")), "copy.db")
