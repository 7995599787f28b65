"""Upgrades a store and backs it up."""

import sqlite3
from contextlib import closing
from pathlib import Path

from telemetry.answers import Answer, Row
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.store import connect
from telemetry.store.backup import back_up, kept_before_upgrade
from telemetry.store.writer import Writer


def upgrade(workspace: Workspace) -> Answer:
    """Brings the store to this release's schema. One that is missing is created."""
    db = workspace.db
    before = connect.stored_version(db) if db.exists() else 0
    Writer(db).close()
    kept = str(kept_before_upgrade(db.resolve(), before)) if 0 < before < connect.VERSION else None
    row = {"store": str(db), "from_version": before or None, "version": connect.VERSION, "backup": kept}
    return _one_row("upgrade", row)


def backup(workspace: Workspace, target: Path, force: bool = False) -> Answer:
    """Copies the store as of one commit, in the schema that it has."""
    db = workspace.db
    connect.require(db)
    _check_target(db, target, force)
    with connect.explained(db), closing(connect.open_to_read(db)) as connection:
        connect.version_of(connection, db)
        try:
            back_up(connection, target)
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or error
            raise TelemetryError(f"Cannot write {target}: {cause}. Check its folder and the free space.") from None
    return _one_row("backup", {"file": str(target), "bytes": target.stat().st_size})


def _check_target(db: Path, target: Path, force: bool) -> None:
    if target.is_dir():
        raise TelemetryError(f"{target} is a folder. Name a file in it.")
    if str(target.resolve()) in connect.files_of(db):
        raise TelemetryError(f"{target} belongs to the store itself. Name another file.")
    if connect.has_log(target):  # SQLite would apply it to the copy
        raise TelemetryError(f"{target}-wal holds the commits of a database that may be in use. Name another file.")
    if target.exists() and not (force and target.is_file()):
        raise TelemetryError(f"{target} exists. Name another file, or add --force to replace it.")


def _one_row(report: str, row: Row) -> Answer:
    return Answer(report=report, params={}, columns=list(row), rows=[row])
