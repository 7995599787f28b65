"""The engine, with its feeds drawn from a lake. `queries/lake/` makes one store's tables of what all have published."""

import tempfile
from collections.abc import Collection
from contextlib import ExitStack

from telemetry.analytics import catalog, feeds, literals
from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.lake import parquet
from telemetry.lake.manifests import contents
from telemetry.lake.places import Place
from telemetry.lake.tables import KEYED, PUBLISHED, lake_columns
from telemetry.lake.view import LakeView
from telemetry.store.connect import empty_store

_PUBLISHED = "published_"  # in front of a table's name, its rows in the lake's files


class LakeEngine(Engine):
    """Reads the files that the manifests named when it was made, whatever is published or compacted meanwhile."""

    def __init__(
        self, place: Place, workspace: Workspace, window: Window, dimensions: Collection[str] | None = None
    ) -> None:
        self.place = place
        self.lake = contents(place)
        if not self.lake.replaces:
            raise TelemetryError(f"There is no lake at {place.url}. Check the path, or run `telemetry publish` to it.")
        self._defined: set[str] = set()
        with ExitStack() as stack:
            spill = stack.enter_context(tempfile.TemporaryDirectory(prefix="telemetry-"))
            view = LakeView(workspace, stack.enter_context(empty_store()), self.lake, self.rows)
            super().__init__(workspace, window, dimensions, view)
            stack.push(self._resources)
            stack.enter_context(parquet.explained(place))
            self.duck.execute(f"set temp_directory = {literals.text(spill)}; set parquet_metadata_cache = true")
            self._resources = stack.pop_all()

    def _select_feed(self, name: str) -> str:
        feed = feeds.describe(self.store.connection, name)
        if feed.table not in PUBLISHED or not self.store.count(feed.table):
            return feeds.no_rows(feed.columns)
        rows = _first_by_key(feed.table) if feed.table in KEYED else f"select * from lake_{feed.table}"
        self._define_inputs(rows)
        return f"select {', '.join(map(literals.name, feed.columns))} from ({rows}) as feed"

    def _define_inputs(self, sql: str) -> None:
        for name in catalog.tables_named(sql):
            if name in self._defined:
                continue
            if name.startswith(_PUBLISHED):
                table = name.removeprefix(_PUBLISHED)
                self._define_files(name, self.lake.files_of(table), lake_columns(self.store.connection, table))
            elif name in catalog.names("lake"):
                step = catalog.built_in("lake", name)
                self._define_inputs(step.sql)
                self.define("view" if step.header.get("large") == "yes" else "table", name, step.sql)
            self._defined.add(name)

    def _define_files(self, name: str, files: list[str], columns: dict[str, str]) -> None:
        paths = self.place.local(files)
        self.cache.files_in_use += paths
        self.define("view", name, parquet.select_files(paths) if paths else feeds.no_rows(columns))


def _first_by_key(table: str) -> str:
    """Of a record that several stores hold: the one that was labelled last, else that of the first machine by name."""
    unpruned = {"events": "payload is null, ", "snapshots": "content is null, "}.get(table, "")
    order = "at_us, digest" if table == "rejects" else f"labelled_us desc nulls last, {unpruned}machine, digest, id"
    return f"select * from {_PUBLISHED}{table} qualify row_number() over (partition by key order by {order}) = 1"
