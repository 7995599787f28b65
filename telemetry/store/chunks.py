"""Names each run of rows by a random token that changes with them, so that a cache of them is never stale.

Triggers replace the token when a row is updated or deleted. Appends are too many for a trigger, so the writer does it.
"""

import sqlite3
from typing import NamedTuple

from telemetry.store.tables import CHUNKED

BITS = 14  # a chunk is 16,384 row ids; the triggers hold the same number


class Chunk(NamedTuple):
    number: int
    token: str
    rows: int

    @property
    def ids(self) -> tuple[int, int]:
        return self.number << BITS, ((self.number + 1) << BITS) - 1


def all_chunks(connection: sqlite3.Connection) -> dict[str, list[Chunk]]:
    """The chunks that hold rows, by table."""
    found: dict[str, list[Chunk]] = {table: [] for table in CHUNKED}
    for table, *chunk in connection.execute(
        "select table_name, number, token, rows from chunks where rows order by 1, 2"
    ):
        found[table].append(Chunk(*chunk))
    return found


def last_ids(connection: sqlite3.Connection) -> dict[str, int]:
    ends = ", ".join(f"(select coalesce(max(id), 0) from {table})" for table in CHUNKED)
    return dict(zip(CHUNKED, connection.execute(f"select {ends}").fetchone(), strict=True))


def note_appends(connection: sqlite3.Connection, before: dict[str, int], refilled: set[str]) -> None:
    """Renames the chunks that rows were added to. In `refilled` tables, new rows may have taken deleted rows' ids."""
    for table, last in last_ids(connection).items():
        first = 0 if table in refilled else before[table] + 1
        for number in range(first >> BITS, (last >> BITS) + 1) if last >= first else ():
            counted = f"select ?, ?, lower(hex(randomblob(8))), count(*) from {table} where id between ? and ?"
            connection.execute(f"replace into chunks {counted}", (table, number, *Chunk(number, "", 0).ids))
