"""Turns a store's rows into the lake's, in DuckDB. Row ids become hashes of what identifies the row."""

import duckdb
import msgspec

from telemetry.analytics import feeds, literals
from telemetry.analytics.snapshot import StoreView
from telemetry.lake.tables import KEYED, lake_columns
from telemetry.store.chunks import Chunk
from telemetry.store.contexts import Contexts
from telemetry.store.transaction import FILE_LABELS

# A prune empties the last two, which makes no row new.
_UNDIGESTED = ("id", "published_us", "labelled_us", "digest", "payload", "content")


def stable_hash(text: str) -> str:
    """63 bits that are the same in every release of DuckDB, which its own `hash` is not."""
    return f"cast(md5_number_lower({text}) >> 1 as bigint)"


def digest_of(*columns: str) -> str:
    return stable_hash(f"cast(json_array({', '.join(columns)}) as varchar)")


class Outgoing:
    def __init__(self, duck: duckdb.DuckDBPyConnection, store: StoreView, publisher: str, now_us: int) -> None:
        self._duck = duck
        self._store = store
        self._publisher = publisher
        self._now_us = now_us
        for table in ("contexts", "labels", "rates"):
            self._load(table, store.chunks[table])
        duck.execute(f"""
            create table context_ids as
            select
                id as local_id, {stable_hash("key")} as lake_id, machine,
                id in (select context_id from own_labels where file = '') as has_labels,
                id in (select context_id from own_labels where file <> '') as has_file_labels
            from own_contexts
            where joined = 0;
            create table rate_ids as
            select id as local_id, {digest_of("model", "day", "variant")} as lake_id from own_rates
        """)

    def select(self, table: str, chunks: list[Chunk]) -> str:
        """A query for a table's rows: those of these chunks, and for labels and rates all."""
        if table not in ("labels", "rates"):
            self._load(table, chunks)
        columns = lake_columns(self._store.connection, table)
        values = {name: f"own.{literals.name(name)}" for name in columns} | self._values(table)
        digested = [values[name] for name in columns if name not in _UNDIGESTED]
        values["digest"] = digest_of(*digested, *(["has_file_labels"] if "labelled_us" in columns else []))
        joins = ""
        if table == "contexts":
            self._describe_contexts()
            joins = "join context_ids as places on places.local_id = own.id join descriptions using (local_id)"
        if "context_id" in columns:
            joins = "join context_ids as places on places.local_id = own.context_id"
        if table == "rates" or "rate_id" in columns:
            joins += f" left join rate_ids on rate_ids.local_id = own.{'id' if table == 'rates' else 'rate_id'}"
        selected = ", ".join(f'cast({values[name]} as {kind}) as "{name}"' for name, kind in columns.items())
        return f"select {selected} from own_{table} as own {joins}"

    def select_removals(self, current_labels: str) -> str:
        """A row without a value for each of the lake's labels that its file no longer gives."""
        settings = self._store.connection.execute("select name from settings where name glob ?", (f"{FILE_LABELS}*",))
        files = ", ".join(["null", *(literals.text(name.removeprefix(FILE_LABELS)) for (name,) in settings)])
        return f"""
            select context_id, file, name, null as value, {self._now_us} as published_us, 0 as digest
            from ({current_labels}) as stated
            anti join ({self.select("labels", [])}) as own using (context_id, file, name)
            where value is not null and file in ({files}) and context_id in (select lake_id from context_ids)
        """

    def _values(self, table: str) -> dict[str, str]:
        ids = {"contexts": "places.lake_id", "rates": "rate_ids.lake_id"}
        return {
            # A fact's id keeps the order of storing, which settles ties in time.
            "id": ids.get(table, f"(own.id << 31) + ({stable_hash('own.key')} >> 32)"),
            "context_id": "places.lake_id",
            "rate_id": "rate_ids.lake_id",
            "machine": "places.machine",
            "description": "description",
            "has_labels": "has_labels",
            "record_hash": stable_hash("own.record_id"),
            "alias_hash": stable_hash("own.alias"),
            "publisher": literals.text(self._publisher),
            "published_us": str(self._now_us),
            "labelled_us": f"case when has_file_labels then {self._now_us} end",
        }

    def _load(self, table: str, chunks: list[Chunk]) -> None:
        columns, source = feeds.columns_of(self._store.connection, table), table
        if table in (*KEYED, "contexts"):
            source = f"(select {', '.join(map(literals.name, columns))}, hex(key) as key from {table})"
            columns["key"] = "varchar"
        feed = feeds.Feed(table, source, columns)
        self._duck.execute(f"create or replace table own_{table} as {feeds.no_rows(columns)}")
        for chunk in chunks:
            self._duck.execute(f"insert into own_{table} {feed.unpack_sql()}", feed.read(self._store.connection, chunk))

    def _describe_contexts(self) -> None:
        """The text by which `store.merge.claim` orders contexts."""
        contexts = Contexts(self._store.connection, self._store.machine)
        ids = [row[0] for row in self._duck.execute("select id from own_contexts").fetchall()]
        feed = feeds.Feed("descriptions", "", {"local_id": "bigint", "description": "varchar"})
        arrays = [msgspec.json.encode(each).decode() for each in (ids, [repr(contexts.load(each)) for each in ids])]
        self._duck.execute(f"create table descriptions as {feed.unpack_sql()}", arrays)
