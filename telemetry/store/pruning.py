"""Drops the bulk that no figure needs, and keeps it out afterwards.

A pruned store remembers its cut-off, and every later transaction holds its new rows to it. So reading a file again, or
merging a store that still has the bulk, restores nothing.
"""

import sqlite3
from collections import Counter
from typing import NamedTuple

from telemetry.store.connect import setting

_CUT_OFF = "pruned_before_us"
_LAST_ID = "pruned_last_id:"  # in front of a table's name, the highest id that it had when it was pruned


class Bulk(NamedTuple):
    table: str
    test: str
    column: str | None = None  # emptied in place of deleting the row

    @property
    def rows(self) -> str:
        return f"id between :first and :last and +at_us < :before and {self.test}"

    @property
    def removal(self) -> str:
        change = f"update {self.table} set {self.column} = null" if self.column else f"delete from {self.table}"
        return f"{change} where {self.rows}"


BULK = {
    "heartbeats": Bulk("events", "name glob '*heartbeat'"),
    "event payloads": Bulk("events", "payload is not null and name glob '*heartbeat' is not true", "payload"),
    "snapshot contents": Bulk("snapshots", "content is not null", "content"),
    "vitals": Bulk("vitals", "true"),
}
TABLES = sorted({bulk.table for bulk in BULK.values()})


def cut_off(connection: sqlite3.Connection) -> int | None:
    stored = setting(connection, _CUT_OFF)
    return None if stored is None else int(stored)


def set_cut_off(connection: sqlite3.Connection, before_us: int, last_ids: dict[str, int]) -> None:
    """Neither the cut-off nor a table's highest id ever moves back."""
    connection.executemany(
        "insert into settings values (?1, cast(?2 as text))"
        " on conflict do update set value = excluded.value where cast(value as integer) < ?2",
        [(_CUT_OFF, before_us), *((_LAST_ID + table, last_ids[table]) for table in TABLES)],
    )


def count(connection: sqlite3.Connection, before_us: int) -> Counter[str]:
    """What a prune would drop."""
    span = {"first": 0, "last": 2**63 - 1, "before": before_us}
    counts = {name: f"select count(*) from {bulk.table} where {bulk.rows}" for name, bulk in BULK.items()}
    return Counter({name: connection.execute(select, span).fetchone()[0] for name, select in counts.items()})


def drop(connection: sqlite3.Connection, table: str, first: int, last: int, before_us: int) -> Counter[str]:
    """Drops the bulk among the rows with ids from `first` to `last`."""
    span = {"first": first, "last": last, "before": before_us}
    own = {name: bulk for name, bulk in BULK.items() if bulk.table == table}
    return Counter({name: connection.execute(bulk.removal, span).rowcount for name, bulk in own.items()})


def drop_numbering(connection: sqlite3.Connection, before_us: int) -> None:
    """Forgets how often files held the heartbeats that are gone. The keys are `store.occurrences`'s."""
    connection.execute(
        """delete from occurrences where substr(key, 9, 4) between x'00000001' and ?
            and not exists (select 1 from events where events.key = substr(occurrences.key, 9))""",
        ((before_us // 1_000_000).to_bytes(4),),
    )


def keep_ids_rising(connection: sqlite3.Connection, before: dict[str, int]) -> None:
    """Moves new rows off the ids of pruned ones, which SQLite hands out again. Streams resume by id."""
    for table in TABLES:
        if (used := int(setting(connection, _LAST_ID + table) or 0)) > before[table]:
            (last,) = connection.execute(f"select coalesce(max(id), 0) from {table}").fetchone()
            shift = max(used, last) - before[table]
            connection.execute(f"update {table} set id = id + ? where id > ?", (shift, before[table]))


def drop_arrivals(connection: sqlite3.Connection, before: dict[str, int], before_us: int) -> int:
    """Prunes the rows that a transaction added, and returns how many of them are gone."""
    dropped = sum(
        (drop(connection, table, before[table] + 1, 2**63 - 1, before_us) for table in TABLES), Counter[str]()
    )
    return sum(rows for name, rows in dropped.items() if not BULK[name].column)
