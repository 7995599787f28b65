"""Numbers a file's equal records, so that two equal lines are two rows and a copy of the file adds none."""

import sqlite3
from itertools import batched

from telemetry.store.batch import Row
from telemetry.store.identity import digest

_AT_ONCE = 500


def numbered(connection: sqlite3.Connection, rows: list[Row], file: str | None) -> list[Row]:
    """The rows, with each one's number among its equals added to its key, which is its last value."""
    prefix = _prefix(file or "")
    counts = _load(connection, prefix, [row[-1] for row in rows]) if file else {}
    result = []
    for row in rows:
        count = counts[row[-1]] = counts.get(row[-1], 0) + 1
        result.append(row if count == 1 else (*row[:-1], row[-1] + count.to_bytes(5)))
    if file:
        connection.executemany("replace into occurrences values (?, ?)", [(prefix + k, n) for k, n in counts.items()])
    return result


def forget(connection: sqlite3.Connection, file: str) -> None:
    prefix = _prefix(file)
    connection.execute("delete from occurrences where key between ? and ?", (prefix, prefix + b"\xff" * 32))


def _load(connection: sqlite3.Connection, prefix: bytes, keys: list[bytes]) -> dict[bytes, int]:
    counts: dict[bytes, int] = {}
    for some in batched((prefix + key for key in keys), _AT_ONCE, strict=False):
        select = f"select key, count from occurrences where key in ({', '.join('?' * len(some))})"
        counts |= {key[len(prefix) :]: count for key, count in connection.execute(select, some)}
    return counts


def _prefix(file: str) -> bytes:
    return digest(file)[:8]
