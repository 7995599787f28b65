"""Hands stored rows to DuckDB through a disposable folder of Parquet files beside the store.

A file is named by its chunk's token and its own checksum, so a stale or damaged one is never used.
"""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import duckdb

from telemetry.analytics import literals
from telemetry.analytics.feeds import Feed, no_rows
from telemetry.store.chunks import Chunk

_IN_USE_SECONDS = 120  # another process may still be reading a file that it touched this recently


class Cache:
    def __init__(self, db: Path, store: sqlite3.Connection, duck: duckdb.DuckDBPyConnection) -> None:
        self._folder = f"{db.resolve()}-cache"
        self._store = store
        self._duck = duck
        self.files_in_use: list[str] = []

    def select(self, feed: Feed, chunks: list[Chunk]) -> str:
        """A query that gives all of a feed's rows."""
        if not chunks:
            return no_rows(feed.columns)
        try:
            files = self._refresh(feed, chunks)
        except (OSError, duckdb.IOException):  # a read-only folder or a full disk
            return self._in_memory(feed, chunks)
        self.files_in_use += files
        return f"select * from read_parquet([{', '.join(map(literals.text, files))}], hive_partitioning = false)"

    def _refresh(self, feed: Feed, chunks: list[Chunk]) -> list[str]:
        if any(mark in self._folder for mark in "*?["):
            raise OSError("DuckDB would read this path as a glob")
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        present = {name for name in os.listdir(self._folder) if name.startswith(f"{feed.name}-")}
        by_stem = {name.rpartition("-")[0]: name for name in present if name.endswith(".parquet")}
        layout = crc32(repr(feed.columns).encode())
        names = []
        for chunk in chunks:
            stem = f"{feed.name}-{layout:08x}-{chunk.number}-{chunk.token}"
            name = by_stem.get(stem)
            names.append(name if name and self._is_sound(name) else self._build(feed, chunk, stem))
        self._sweep(present.difference(names))
        return [os.path.join(self._folder, name) for name in names]

    def _is_sound(self, name: str) -> bool:
        path = os.path.join(self._folder, name)
        with suppress(OSError):
            os.utime(path)
        with suppress(FileNotFoundError):
            if name.endswith(_checksum(path)):
                return True
            os.unlink(path)
        return False

    def _build(self, feed: Feed, chunk: Chunk, stem: str) -> str:
        draft = os.path.join(self._folder, f"{stem}-{os.urandom(6).hex()}.tmp")
        try:
            copy = f"copy ({feed.unpack_sql()}) to {literals.text(draft)} (format parquet)"
            self._duck.execute(copy, feed.read(self._store, chunk))
            os.chmod(draft, 0o600)
            name = stem + _checksum(draft)
            os.replace(draft, os.path.join(self._folder, name))
        finally:
            Path(draft).unlink(missing_ok=True)
        return name

    def _sweep(self, names: set[str]) -> None:
        for path in (Path(self._folder, name) for name in names):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _IN_USE_SECONDS:
                    path.unlink()

    def _in_memory(self, feed: Feed, chunks: list[Chunk]) -> str:
        table = f"loaded_{feed.name}"
        self._duck.execute(f"create temp table {table} as {no_rows(feed.columns)}")
        for chunk in chunks:
            self._duck.execute(f"insert into {table} {feed.unpack_sql()}", feed.read(self._store, chunk))
        return f"select * from {table}"


def _checksum(path: str) -> str:
    with open(path, "rb") as file:
        return f"-{crc32(file.read()):08x}.parquet"
