"""Adds to a lake what it lacks of a store."""

from collections.abc import Collection
from datetime import date, timedelta

import duckdb
from msgspec import Struct

from telemetry.analytics import feeds
from telemetry.analytics.snapshot import StoreView, view_of
from telemetry.clock import DAY_US, present_us
from telemetry.config import Workspace
from telemetry.config.workspace import AnyPath
from telemetry.lake import parquet
from telemetry.lake.compaction import compact_lake
from telemetry.lake.manifests import Draft, Manifest, Publisher, contents
from telemetry.lake.outgoing import Outgoing
from telemetry.lake.places import Place, place_at
from telemetry.lake.tables import DATED, PUBLISHED, lake_columns
from telemetry.store.identity import digest

# A label or a rate can change back, so it is compared with its newest version alone.
_VERSIONED_BY = {"labels": "context_id, file, name", "rates": "id, publisher"}
_QUIET_US = 3_600_000_000  # an ingest that found nothing is noted this often, so that the lake does not look stale


class Published(Struct):
    """`compacted` counts the small files that were folded into larger ones, and `deleted` the expired ones."""

    lake: str
    rows: int = 0
    files: int = 0
    compacted: int = 0
    deleted: int = 0


def publish(workspace: Workspace, location: AnyPath, compact: bool = False) -> Published:
    place = place_at(location)
    with view_of(workspace) as store, parquet.drafting(place) as (duck, draft):
        _Publish(place, store, duck, draft).run()
    result = Published(place.url, sum(file.rows for file in draft.files.values()), len(draft.files))
    if compact:
        result.compacted, result.deleted = compact_lake(place)
    return result


class _Publish:
    def __init__(self, place: Place, store: StoreView, duck: duckdb.DuckDBPyConnection, draft: Draft) -> None:
        self._place = place
        self._store = store
        self._duck = duck
        self._draft = draft
        self._lake = contents(place)

    def run(self) -> None:
        store, lake, key = self._store, self._lake, _identity(self._store)
        tokens = {table: [chunk.token for chunk in store.chunks[table]] for table in PUBLISHED if store.chunks[table]}
        before = lake.publishers.get(key, Publisher(store.machine, 0, {}))
        changed = [table for table in PUBLISHED if tokens.get(table) != before.tokens.get(table)]
        if not changed and (store.last_ingest_us or 0) <= lake.last_ingest_us + _QUIET_US:
            return
        now_us = max(present_us(), before.published_us + 1)  # even if the clock was set back
        outgoing = Outgoing(self._duck, store, key, now_us)
        for table in changed:
            self._add(table, outgoing, set(before.tokens.get(table, ())))
        manifest = Manifest(
            publishers={key: Publisher(store.machine, now_us, tokens)},
            ticket_prefixes=store.ticket_prefixes(),
            latest_us=store.latest_us or 0,
            last_ingest_us=store.last_ingest_us or 0,
        )
        self._draft.commit(manifest)

    def _add(self, table: str, outgoing: Outgoing, known_tokens: Collection[str]) -> None:
        chunks = [chunk for chunk in self._store.chunks[table] if chunk.token not in known_tokens]
        rows = outgoing.select(table, chunks)
        known = self._select_known(table)
        rows = f"select * from ({rows}) as own anti join ({known}) as known using (digest)"
        if table == "labels":
            rows += f" union all {outgoing.select_removals(known)}"
        parquet.write(self._duck, self._draft, rows, f"data/{table}", by_date=table in DATED)
        if table in DATED:
            self._duck.execute(f"drop table own_{table}")

    def _select_known(self, table: str) -> str:
        """The lake's rows that could be the store's own. A machine that is new to the lake reads nothing."""
        is_known = any(each.machine == self._store.machine for each in self._lake.publishers.values())
        names = self._lake.files_of(table) if is_known else []
        if table in DATED:
            days = self._duck.execute(f"select distinct at_us // {DAY_US} from own_{table}").fetchall()
            folders = {f"date={'none' if day is None else date(1970, 1, 1) + timedelta(day)}" for (day,) in days}
            names = [name for name in names if name.split("/")[2] in folders]
        if not names:
            return feeds.no_rows(lake_columns(self._store.connection, table))
        rows = parquet.select_files(self._place.local(names))
        if table in _VERSIONED_BY:
            rows += f" qualify row_number() over (partition by {_VERSIONED_BY[table]} order by published_us desc) = 1"
        return rows


def _identity(store: StoreView) -> str:
    """CI runners can share a name and a path, so a store is also known by the first context that it met."""
    first = store.connection.execute("select key from contexts order by id limit 1").fetchone()
    return digest(store.machine, str(store.workspace.db.resolve()), first).hex()
