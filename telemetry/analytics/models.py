"""Composes the models that a question needs, and no others.

A model that several steps read is computed once into a temporary table. The rest are written into the step that reads
them, so that DuckDB can skip the columns and rows that it does not need.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from telemetry.analytics import catalog, feeds
from telemetry.analytics.catalog import Query
from telemetry.analytics.kept import KeptModels
from telemetry.analytics.snapshot import StoreView


class Models:
    def __init__(
        self,
        define: Callable[[str, str, str], None],
        store: StoreView,
        dimensions: Collection[str] | None,
        fill: Callable[[str], str],
        select_feed: Callable[[str], str],
        kept: KeptModels | None = None,
    ) -> None:
        self._define = define
        self._store = store
        self._dimensions = dimensions
        self._fill = fill
        self._select_feed = select_feed
        self._kept = kept
        self._sql: dict[str, str] = {}
        self._inputs: dict[str, list[str]] = {}
        self._created: set[str] = set()
        self._views: set[str] = set()

    def is_idle(self, query: Query) -> bool:
        """Whether a model's or a remark's header shows that it can have no rows, or that nobody asked for them."""
        tables = [feeds.table_of(name) for name in query.words("empty without")]
        if tables and not any(self._store.count(table) for table in tables):
            return True
        asked = self._dimensions is None or query.header.get("only for") in (None, *self._dimensions)
        return not asked or ("only if" in query.header and not self._store.holds(query.header["only if"]))

    def create(self, names: Iterable[str], as_views: bool = False) -> None:
        """Makes these models and feeds readable by name."""
        wanted = [name for name in dict.fromkeys(names) if is_known(name)]
        ordered = self._with_inputs(wanted, set())
        readers = Counter(wanted)
        for name in reversed(ordered):
            shared = readers[name] > 1 or (name in wanted and not as_views)
            once = self._is_to_keep(name) or (shared and not self._is_large(name))
            readers.update(dict.fromkeys(self._inputs[name], 1 if once else readers[name]))
            readers[name] = 0 if once else readers[name]
        for name in ordered:
            if not readers[name] or (name in wanted and name not in self._views):
                kind = "view" if readers[name] else "table"
                self._define(kind, name, self._statement(name))
                (self._views if kind == "view" else self._created).add(name)
                if self._kept and self._is_to_keep(name):
                    self._kept.keep(name)

    def _statement(self, name: str) -> str:
        inputs = self._with_inputs(self._inputs[name], set())
        steps = ", ".join(f"{each} as not materialized ({self._sql[each]})" for each in inputs)
        return f"with {steps} select * from ({self._sql[name]})" if steps else self._sql[name]

    def _with_inputs(self, names: Iterable[str], seen: set[str]) -> list[str]:
        """Those of the names and their inputs that are not yet tables, each after what it reads."""
        ordered = []
        for name in names:
            if name not in seen and name not in self._created:
                seen.add(name)
                self._load(name)
                ordered += [*self._with_inputs(self._inputs[name], seen), name]
        return ordered

    def _load(self, name: str) -> None:
        if name in self._sql:
            return
        if name in feeds.FEEDS:
            self._sql[name] = self._select_feed(name)
        elif "returns" in (model := catalog.built_in("models", name)).header and self.is_idle(model):
            self._sql[name] = feeds.no_rows(_returned_columns(model))
        elif "otherwise" in model.header and self.is_idle(model):
            self._load(feed := model.header["otherwise"])
            self._sql[name] = self._sql[feed]
        else:
            self._sql[name] = (self._kept and self._kept.find(name)) or self._fill(model.sql)
        self._inputs[name] = [each for each in catalog.tables_named(self._sql[name]) if is_known(each)]

    def _is_to_keep(self, name: str) -> bool:
        return bool(self._inputs[name] and self._kept and self._kept.can_keep(name))

    def _is_large(self, name: str) -> bool:
        """Files, stand-ins and models with a row for each request or event are never copied."""
        return not self._inputs[name] or catalog.built_in("models", name).header.get("large") == "yes"


def is_known(name: str) -> bool:
    return name in feeds.FEEDS or name in catalog.names("models")


def _returned_columns(model: Query) -> dict[str, str]:
    pairs = re.findall(r'"?(\w+)"? (\w+(?:\([^)]*\)|\[\])?)', model.header["returns"])
    return dict(pairs)
