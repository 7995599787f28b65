"""Copies a store while others may be writing to it."""

import glob
import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from telemetry.errors import TelemetryError
from telemetry.store.connect import check_read


def kept_before_upgrade(db: Path, version: int) -> Path:
    return Path(f"{db}.v{version}.backup")


def back_up(source: sqlite3.Connection, target: Path) -> None:
    """Writes a checked, private, single-file copy, which appears whole or not at all."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    os.close(handle)
    try:
        with closing(sqlite3.connect(name)) as copy:
            source.backup(copy)
            check_read(source)
            copy.execute("pragma journal_mode = delete")
            verdict = copy.execute("pragma quick_check").fetchone()[0]
        if verdict != "ok":
            raise TelemetryError(f"The store is damaged, so no backup was made: {verdict}")
        os.replace(name, target)
        _sync_folder(target.parent)
    finally:
        for suffix in ("", "-journal", "-wal", "-shm"):
            Path(name + suffix).unlink(missing_ok=True)


def remove_drafts(target: Path) -> None:
    """Removes what a killed backup left. The caller knows that no other is under way."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.tmp*"):
        draft.unlink()


def _sync_folder(folder: Path) -> None:
    """Makes a rename outlast a power cut."""
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
