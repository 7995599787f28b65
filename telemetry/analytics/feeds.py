"""What DuckDB may read of the SQLite tables. A feed is known to SQL as `stored_NAME`."""

import sqlite3
from typing import NamedTuple

from telemetry.store.chunks import Chunk
from telemetry.store.tables import CHUNKED

PREFIX = "stored_"
_TYPES = {"INTEGER": "bigint", "REAL": "double", "TEXT": "varchar"}
_PER_REQUEST = "id owner_context_id at_us"
# Requests are many, so their long text is a feed of its own that only a few questions pay for.
_PARTS = {
    "requests": (
        "requests",
        f"{_PER_REQUEST} context_id model shows shared rate_id reported_nano priced_nano input_tokens output_tokens"
        " cache_read_tokens cache_write_tokens cache_write_1h_tokens web_searches",
    ),
    "request_texts": ("requests", f"{_PER_REQUEST} record_id alias tools"),
}
FEEDS = frozenset(PREFIX + name for name in (*CHUNKED, *_PARTS))


class Feed(NamedTuple):
    name: str
    table: str
    columns: dict[str, str]  # with DuckDB's types

    def read(self, connection: sqlite3.Connection, chunk: Chunk) -> tuple[str, ...]:
        """A JSON array for each column, which is the quickest way from SQLite to DuckDB."""
        arrays = ", ".join(f'json_group_array("{column}")' for column in self.columns)
        row: tuple[str, ...] = connection.execute(
            f"select {arrays} from {self.table} where id between ? and ?", chunk.ids
        ).fetchone()
        return row

    def unpack_sql(self) -> str:
        """A DuckDB query that turns what `read` returns into rows."""
        lists = (f"""unnest(from_json("{name}", '["{kind}"]')) as "{name}\"""" for name, kind in self.columns.items())
        # The subquery keeps the planner from unpacking the arrays itself, value by value.
        arrays = (f'? as "{name}"' for name in self.columns)
        return f"select {', '.join(lists)} from (select {', '.join(arrays)})"


def table_of(name: str) -> str:
    name = name.removeprefix(PREFIX)
    return _PARTS[name][0] if name in _PARTS else name


def columns_of(connection: sqlite3.Connection, table: str) -> dict[str, str]:
    stored = connection.execute("select name, type from pragma_table_info(?)", (table,))
    return {column: _TYPES[kind] for column, kind in stored if kind in _TYPES}


def describe(connection: sqlite3.Connection, name: str) -> Feed:
    table = table_of(name)
    types = columns_of(connection, table)
    part = _PARTS.get(name.removeprefix(PREFIX))
    return Feed(name, table, {column: types[column] for column in part[1].split()} if part else types)


def no_rows(columns: dict[str, str]) -> str:
    nulls = ", ".join(f'cast(null as {kind}) as "{column}"' for column, kind in columns.items())
    return f"select {nulls} where false"
