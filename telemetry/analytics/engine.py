"""A DuckDB connection over one consistent view of the store."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any, Self
lazy import tempfile

import duckdb

from telemetry.analytics import catalog, feeds, literals
from telemetry.analytics.cache import Cache
from telemetry.analytics.kept import KeptModels
from telemetry.analytics.models import Models
from telemetry.analytics.periods import Window, maybe_datetime
from telemetry.analytics.placeholders import Placeholders
from telemetry.analytics.snapshot import StoreView, view_of
from telemetry.answers import Row
from telemetry.config import Workspace

OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}


class Engine:
    """`dimensions` lets models skip the work for costly ones that are not asked for. None asks for all.

    `store` is a view that the caller has open already.
    """

    _spills = False

    def __init__(
        self,
        workspace: Workspace,
        window: Window,
        dimensions: Collection[str] | None = None,
        store: StoreView | None = None,
    ) -> None:
        self.workspace = workspace
        self.window = window
        matched = [dimension for rule in workspace.config.teams for dimension in rule.match]
        with ExitStack() as stack:
            self.store = store or stack.enter_context(view_of(workspace))
            self.duck = stack.enter_context(duckdb.connect(config=OFFLINE))
            self.duck.execute("set enable_progress_bar = false")
            self.cache = Cache(workspace.db, self.store.connection, self.duck)
            self.placeholders = Placeholders(workspace.config, window, self.store)
            asked = None if dimensions is None else [*dimensions, *matched]
            kept = KeptModels(self.cache, self.store, window) if self.store.exists else None
            self.models = Models(self.define, self.store, asked, self.placeholders.fill, self._select_feed, kept)
            self._resources = stack.pop_all()
        self.take_rows = _take_rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        # On Ctrl-C DuckDB raises an error of its own, and leaves the query running for `close` to wait on.
        if isinstance(failure[1], RuntimeError) and str(failure[1]) == "Query interrupted":
            self.duck.interrupt()
            self._resources.close()
            raise KeyboardInterrupt from None
        self._resources.__exit__(*failure)

    @property
    def data_through(self) -> datetime | None:
        through_us = self.store.through_us(self.window.now_us)
        return maybe_datetime(through_us)

    def rows(self, sql: str, values: dict[str, Any] | None = None) -> list[Row]:
        """Runs trusted SQL, which may name models, feeds and placeholders. `values` binds further `$names`."""
        sql = self.placeholders.fill(sql)
        self.models.create(catalog.tables_named(sql))
        return self.fetch(sql, values)[1]

    def fetch(
        self, sql: str, values: dict[str, Any] | None = None, limit: int | None = None
    ) -> tuple[list[str], list[Row]]:
        """The columns and rows of finished SQL. Times are in UTC."""
        result = self.duck.execute(sql, values)
        columns = distinct_names([column[0] for column in result.description])
        times = [name for name, column in zip(columns, result.description, strict=True) if column[1] == "TIMESTAMP"]
        found = self.take_rows(result, limit)
        rows = [dict(zip(columns, row, strict=True)) for row in found]
        for name in times:
            for row in rows:
                row[name] = row[name] and row[name].replace(tzinfo=UTC)
        return columns, rows

    def allow_spilling(self) -> None:
        """Lets work that outgrows the memory use a private folder, which lasts as long as the engine."""
        if not self._spills:
            folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="telemetry-"))
            self._resources.callback(self.duck.close)  # before its folder goes
            self.duck.execute(f"set temp_directory = {literals.text(folder)}")
            self._spills = True

    def define(self, kind: str, name: str, sql: str) -> None:
        """Makes finished SQL readable by name, as a `table` or a `view`."""
        self.duck.execute(f"create or replace temp {kind} {name} as {sql}")

    def _select_feed(self, name: str) -> str:
        feed = feeds.describe(self.store.connection, name)
        return self.cache.select(feed, self.store.chunks[feed.table])


type EngineMaker = Callable[[Workspace, Window, Collection[str] | None], Engine]


def _take_rows(result: duckdb.DuckDBPyConnection, limit: int | None) -> list[tuple[Any, ...]]:
    return result.fetchall() if limit is None else result.fetchmany(limit)


def distinct_names(names: list[str]) -> list[str]:
    """Numbers repeated column names, so that no column is lost from a row."""
    found: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in found:
            candidate = f"{name}_{(number := number + 1)}"
        found[candidate] = None
    return list(found)
