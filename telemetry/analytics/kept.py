"""Keeps models that depend on no question in the cache, as an index would be kept, until their tables change."""

from functools import cache
from hashlib import blake2b

from telemetry.analytics import catalog, feeds
from telemetry.analytics.cache import Cache
from telemetry.analytics.periods import Window
from telemetry.analytics.placeholders import TICKET_PATTERN
from telemetry.analytics.snapshot import StoreView


class KeptModels:
    def __init__(self, files: Cache, store: StoreView, window: Window) -> None:
        self._files = files
        self._store = store
        self._window = window

    def can_keep(self, name: str) -> bool:
        """A model that cuts history at `$until` is kept only whole."""
        if name in feeds.FEEDS or catalog.built_in("models", name).header.get("kept") != "yes":
            return False
        return self._window.until_us is None or "$until" not in definition(name)

    def find(self, name: str) -> str | None:
        """A query for the model's rows, if they are kept and current."""
        return self._files.select_kept(name, self._token(name)) if self.can_keep(name) else None

    def keep(self, name: str) -> None:
        """Saves the table of this name."""
        self._files.keep(name, self._token(name))

    def _token(self, name: str) -> str:
        tables = {"contexts", "labels", *map(feeds.table_of, _lineage(name) & feeds.FEEDS)}
        chunks = [self._store.chunks[table] for table in sorted(tables)]
        inputs = (chunks, TICKET_PATTERN, self._store.workspace.config.ticket_prefixes)
        return blake2b(f"{definition(name)}{inputs}".encode(), digest_size=12).hexdigest()


def definition(name: str) -> str:
    """The SQL of a model and of every model behind it."""
    return "".join(catalog.built_in("models", each).sql for each in sorted(_lineage(name) - feeds.FEEDS))


@cache
def _lineage(name: str) -> frozenset[str]:
    named = [] if name in feeds.FEEDS else catalog.tables_named(catalog.built_in("models", name).sql)
    inputs = [each for each in named if each in feeds.FEEDS or each in catalog.names("models")]
    return frozenset([name]).union(*map(_lineage, inputs))
