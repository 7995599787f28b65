"""Opens the SQLite file, and tells a store of this release from anything else."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from telemetry.errors import DamagedStoreError, StoreUnavailableError, TelemetryError
from telemetry.store.creation import create_schema
lazy from telemetry.store.writer import Writer

APPLICATION_ID = 0x544C4D59  # "TLMY"
VERSION = 1  # the newest revision in `migrations/`
BUSY_SECONDS = 60

_MAY_PASS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PROTOCOL")
# In a read-only folder or on a full disk, SQLite cannot make the files through which readers and writers meet.
_NO_SIDECARS = ("SQLITE_READONLY_DIRECTORY", "SQLITE_CANTOPEN", "SQLITE_IOERR_SHM", "SQLITE_FULL")


@contextmanager
def explained(db: Path) -> Iterator[None]:
    """Turns SQLite's failures into messages that name the store and the next step."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(_MAY_PASS):
            raise StoreUnavailableError(
                f"The store {db} is busy or its disk is full ({error}). Nothing committed is lost; try again."
            ) from error
        if name == "SQLITE_NOTADB":
            raise _foreign(db) from error
        if name.startswith("SQLITE_CORRUPT"):
            raise DamagedStoreError(f"The store {db} is damaged ({error}). Restore it from a backup.") from error
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
            raise TelemetryError(f"Cannot open {db} ({error}). Check its permissions, or pass another --db.") from error
        raise


def version_of(connection: sqlite3.Connection, db: Path) -> int:
    """The schema's version, 0 for an empty database. Refuses other programs' databases and newer stores."""
    owner, version, tables = connection.execute(
        "select *, (select count(*) from sqlite_master) from pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (tables or owner):
        return 0
    if owner != APPLICATION_ID:
        raise _foreign(db)
    if version > VERSION:
        raise TelemetryError(f"The store {db} was written by a newer release. Install that release to open it.")
    return int(version)


def files_of(db: Path) -> set[str]:
    """The real paths of a store and of what belongs to it."""
    store = os.path.realpath(db)
    return {store + suffix for suffix in ("", "-wal", "-shm", "-journal", "-lock", "-cache")}


def require(db: Path) -> None:
    if not db.is_file():
        raise TelemetryError(f"There is no store at {db}. Check the path, or run `telemetry ingest` to create it.")


def has_log(db: Path) -> bool:
    """Whether commits may be waiting in the write-ahead log."""
    try:
        return os.path.getsize(f"{db.resolve()}-wal") > 0
    except FileNotFoundError:
        return False


class Unlocked(sqlite3.Connection):
    """Reads a file that has no log, taking no lock and making no file. So a writer could change it meanwhile."""

    def __init__(self, db: Path) -> None:
        self.db, self.stamp = db, _stamp(db)
        super().__init__(_uri(db, "mode=ro&immutable=1"), uri=True, isolation_level=None, check_same_thread=False)


def open_to_read(db: Path) -> sqlite3.Connection:
    """A read-only connection, inside a read transaction."""
    connection = _connect(db, "mode=ro")
    try:
        connection.execute("begin")
        connection.execute("pragma schema_version")
    except sqlite3.Error as error:
        connection.close()
        if not error.sqlite_errorname.startswith(_NO_SIDECARS) or has_log(db):
            raise
        return Unlocked(db)
    return connection


def check_read(connection: sqlite3.Connection) -> None:
    """Call this between reading rows and using them."""
    if isinstance(connection, Unlocked) and _stamp(connection.db) != connection.stamp:
        raise TelemetryError(f"{connection.db} changed while it was read. Run the command again.")


def open_to_write(db: Path) -> sqlite3.Connection:
    """A durable connection. The caller holds the writer's lock and has checked the file's version."""
    connection = _connect(db, "mode=rw")
    if connection.execute("pragma journal_mode = wal").fetchone()[0] != "wal":
        connection.close()
        raise TelemetryError(f"The file system of {db} cannot hold a write-ahead log. Keep the store on a local disk.")
    for pragma in ("synchronous = full", "fullfsync = on", "foreign_keys = on", "cache_size = -64000"):
        connection.execute(f"pragma {pragma}")
    return connection


def stored_version(db: Path) -> int:
    with explained(db), closing(open_to_read(db)) as connection:
        return version_of(connection, db)


@contextmanager
def reading(db: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of an existing store. An older schema is upgraded first; an empty file reads as empty."""
    require(db)
    with explained(db), closing(open_to_read(db)) as connection:
        version = version_of(connection, db)
        if version == VERSION:
            yield connection
            check_read(connection)
            return
    if version:
        Writer(db).close()
    with reading(db) if version else empty_store() as connection:
        yield connection


def empty_store() -> closing[sqlite3.Connection]:
    """A store in memory that holds nothing."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    create_schema(connection, VERSION)
    return closing(connection)


def setting(connection: sqlite3.Connection, name: str) -> str | None:
    row = connection.execute("select value from settings where name = ?", (name,)).fetchone()
    return row[0] if row else None


def _connect(db: Path, options: str) -> sqlite3.Connection:
    uri = _uri(db, options)
    return sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _uri(db: Path, options: str) -> str:
    return f"file:{quote(os.fsencode(db.absolute()))}?{options}"  # `as_uri` would import an HTTP client


def _stamp(db: Path) -> tuple[int, int]:
    status = db.stat()
    return status.st_size, status.st_mtime_ns


def _foreign(db: Path) -> TelemetryError:
    return TelemetryError(
        f"{db} is not a telemetry store, and was left untouched. Check the path, or pass another --db."
    )
