"""The engine, with its feeds drawn from a lake. `queries/lake/` makes one store's tables of what all have published."""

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
# Which of a record's rows counts, as in `store.replay`: an unpruned one, the first seen, a labelled one, by machine.
_PRECEDENCE = {
    "payload": "payload is null",
    "content": "content is null",
    "file_us": "file_us",
    "at_us": "at_us",
    "labelled_us": "labelled_us desc, machine, context_id",
    "id": "digest, id",
}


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
            view = LakeView(workspace, stack.enter_context(empty_store()), self.lake, self.rows)
            super().__init__(workspace, window, dimensions, view)
            stack.push(self._resources)
            stack.enter_context(parquet.explained(place))
            self.duck.execute("set parquet_metadata_cache = true")
            self.allow_spilling()
            self._resources = stack.pop_all()

    def _select_feed(self, name: str) -> str:
        feed = feeds.describe(self.store.connection, name)
        if feed.table not in PUBLISHED or not self.store.count(feed.table):
            return feeds.no_rows(feed.columns)
        rows = f"select * from lake_{feed.table}"
        if feed.table in KEYED:
            rows = _first_by_key(feed.table, lake_columns(self.store.connection, feed.table))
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


def _first_by_key(table: str, columns: Collection[str]) -> str:
    order = ", ".join(term for column, term in _PRECEDENCE.items() if column in columns)
    return f"select * from {_PUBLISHED}{table} qualify row_number() over (partition by key order by {order}) = 1"
