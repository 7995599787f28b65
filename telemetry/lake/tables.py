"""A store's rows as the lake holds them: under keys that mean the same on every machine."""

import sqlite3

from telemetry.analytics import feeds
from telemetry.store.tables import FACT_TABLES

KEYED = (*FACT_TABLES.values(), "rejects")  # the tables whose repeats are dropped by `key`
DATED = (*KEYED, "requests")
PUBLISHED = ("contexts", "labels", "rates", *DATED)

# How a store merged its own requests says nothing of the lake's.
_LOCAL = {
    "contexts": "joined",
    "labels": "id",
    "requests": "id priced_nano owner_context_id shows shared record_crc alias_crc",
}
_ADDED = {
    "contexts": {"description": "varchar", "has_labels": "boolean"},
    "labels": {"published_us": "bigint"},
    "rates": {"publisher": "varchar", "published_us": "bigint"},
    "requests": {"record_hash": "bigint", "alias_hash": "bigint"},
    **{table: {"key": "varchar", "machine": "varchar", "labelled_us": "bigint"} for table in FACT_TABLES.values()},
    "rejects": {"key": "varchar"},
}


def lake_columns(connection: sqlite3.Connection, table: str) -> dict[str, str]:
    """With DuckDB's types. `digest` tells a publisher which rows the lake has already."""
    local = _LOCAL.get(table, "").split()
    kept = {name: kind for name, kind in feeds.columns_of(connection, table).items() if name not in local}
    return kept | _ADDED[table] | {"digest": "bigint"}
