"""Copies a store while others may be writing to it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from telemetry.errors import TelemetryError


def back_up(source: sqlite3.Connection, target: Path) -> None:
    """Writes a checked, private, single-file copy, which appears whole or not at all."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".tmp")
    os.close(handle)
    try:
        with closing(sqlite3.connect(name)) as copy:
            source.backup(copy)
            copy.execute("pragma journal_mode = delete")
            verdict = copy.execute("pragma quick_check").fetchone()[0]
        if verdict != "ok":
            raise TelemetryError(f"The store is damaged, so no backup was made: {verdict}")
        os.replace(name, target)
    finally:
        Path(name).unlink(missing_ok=True)
