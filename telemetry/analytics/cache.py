"""Hands stored rows to DuckDB through a disposable folder of Parquet files beside the store.

A file is named by its chunk's token and its own checksum, so a stale or damaged one is never used.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from zlib import crc32
lazy from concurrent.futures import ThreadPoolExecutor

import duckdb

from telemetry.analytics import literals
from telemetry.analytics.feeds import Feed, no_rows
from telemetry.store.chunks import Chunk

_IN_USE_SECONDS = 120  # another process may still be reading a file that it touched this recently
_FORMAT = "format parquet, parquet_version 'v2', dictionary_size_limit 512"  # half the default size, and as quick
_ONE_FILE = "from read_parquet(?, hive_partitioning = false)"


class Cache:
    def __init__(self, db: Path, store: sqlite3.Connection, duck: duckdb.DuckDBPyConnection) -> None:
        self._folder = _folder_of(db)
        self._store = store
        self._duck = duck
        self._reading = Lock()
        self.files_in_use: list[str] = []

    def select(self, feed: Feed, chunks: list[Chunk]) -> str:
        """A query that gives all of a feed's rows."""
        if not chunks:
            return no_rows(feed.columns)
        try:
            files = self._refresh(feed, chunks)
        except OSError, duckdb.IOException:  # a read-only folder or a full disk
            return self._in_memory(feed, chunks)
        return self._select(files)

    def select_kept(self, model: str, token: str) -> str | None:
        """A query for the rows that `keep` saved under this token."""
        with suppress(OSError):
            for name in self._files_of(model):
                if name.startswith(f"{model}-{token}-") and name.endswith(".parquet") and self._is_sound(name):
                    return self._select([name])
        return None

    def keep(self, model: str, token: str) -> None:
        """Saves the table that has a model's name, where the folder can be written."""
        with suppress(OSError, duckdb.IOException):
            _sweep(self._folder, self._files_of(model))
            self._write(self._duck, f"from {model}", (), f"{model}-{token}")

    def misleading(self, feed: Feed, chunks: list[Chunk]) -> Iterator[Path]:
        """The files that a query would trust, though their rows are not the store's."""
        fingerprint = "select count(*), sum(hash(held)) from ({}) as held"
        for chunk in chunks:
            for path in Path(self._folder).glob(f"{_stem(feed, chunk)}-*.parquet"):
                if self._is_sound(path.name):
                    cached = self._duck.execute(fingerprint.format(_ONE_FILE), [str(path)]).fetchone()
                    stored = self._duck.execute(fingerprint.format(feed.unpack_sql()), feed.read(self._store, chunk))
                    if cached != stored.fetchone():
                        yield path

    def _select(self, names: list[str]) -> str:
        files = [os.path.join(self._folder, name) for name in names]
        self.files_in_use += files
        return f"select * from read_parquet([{', '.join(map(literals.text, files))}], hive_partitioning = false)"

    def _files_of(self, table: str) -> set[str]:
        if any(mark in self._folder for mark in "*?["):
            raise OSError("DuckDB would read this path as a glob")
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        return {name for name in os.listdir(self._folder) if name.startswith(f"{table}-")}

    def _refresh(self, feed: Feed, chunks: list[Chunk]) -> list[str]:
        present = self._files_of(feed.name)
        by_stem = {name.rpartition("-")[0]: name for name in present if name.endswith(".parquet")}
        found = {chunk: by_stem.get(_stem(feed, chunk)) for chunk in chunks}
        sound = {chunk: name for chunk, name in found.items() if name and self._is_sound(name)}
        missing = [chunk for chunk in chunks if chunk not in sound]
        sound |= zip(missing, _side_by_side(partial(self._build, feed), missing), strict=True)
        names = [sound[chunk] for chunk in chunks]
        _sweep(self._folder, present.difference(names))
        return names

    def _is_sound(self, name: str) -> bool:
        path = os.path.join(self._folder, name)
        with suppress(OSError):
            os.utime(path)
        with suppress(FileNotFoundError):
            if name.endswith(_checksum(path)):
                return True
            os.unlink(path)
        return False

    def _build(self, feed: Feed, chunk: Chunk) -> str:
        with self._reading:
            arrays = feed.read(self._store, chunk)
        with self._duck.cursor() as duck:
            return self._write(duck, feed.unpack_sql(), arrays, _stem(feed, chunk))

    def _write(self, duck: duckdb.DuckDBPyConnection, sql: str, values: tuple[str, ...], stem: str) -> str:
        draft = os.path.join(self._folder, f"{stem}-{os.urandom(6).hex()}.tmp")
        try:
            duck.execute(f"copy ({sql}) to {literals.text(draft)} ({_FORMAT})", values)
            os.chmod(draft, 0o600)
            name = stem + _checksum(draft)
            os.replace(draft, os.path.join(self._folder, name))
        finally:
            Path(draft).unlink(missing_ok=True)
        return name

    def _in_memory(self, feed: Feed, chunks: list[Chunk]) -> str:
        table = f"loaded_{feed.name}"
        self._duck.execute(f"create temp table {table} as {no_rows(feed.columns)}")
        for chunk in chunks:
            self._duck.execute(f"insert into {table} {feed.unpack_sql()}", feed.read(self._store, chunk))
        return f"select * from {table}"


def sweep_outdated(db: Path, chunks: dict[str, list[Chunk]]) -> None:
    """Removes the files of rows that have changed since, which a query does only for the tables that it reads."""
    folder, tokens = _folder_of(db), {chunk.token for own in chunks.values() for chunk in own}
    with suppress(OSError):
        _sweep(folder, {name for name in os.listdir(folder) if tokens.isdisjoint(name.split("-"))})


def _side_by_side(build: Callable[[Chunk], str], chunks: list[Chunk]) -> list[str]:
    """SQLite reads one chunk while DuckDB writes others."""
    if len(chunks) < 2:
        return list(map(build, chunks))
    with ThreadPoolExecutor(3) as threads:
        return list(threads.map(build, chunks))


def _folder_of(db: Path) -> str:
    return f"{db.resolve()}-cache"


def _stem(feed: Feed, chunk: Chunk) -> str:
    return f"{feed.name}-{crc32(repr(feed.columns).encode()):08x}-{chunk.number}-{chunk.token}"


def _sweep(folder: str, names: set[str]) -> None:
    for path in (Path(folder, name) for name in names):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _IN_USE_SECONDS:
                path.unlink()


def _checksum(path: str) -> str:
    with open(path, "rb") as file:
        return f"-{crc32(file.read()):08x}.parquet"
