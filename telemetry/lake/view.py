"""A lake, in the place of the store that the engine asks its few small questions."""

import socket
import sqlite3
from collections.abc import Callable

from telemetry.analytics import feeds
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Row
from telemetry.config import Workspace
from telemetry.lake.manifests import Manifest


class LakeView(StoreView):
    """`connection` is an empty store, which knows the tables' columns. `ask` runs a query over the feeds."""

    stale_advice = "Run `telemetry ingest` and `telemetry publish` where the agents work."
    _prefix = feeds.PREFIX

    def __init__(
        self, workspace: Workspace, connection: sqlite3.Connection, lake: Manifest, ask: Callable[[str], list[Row]]
    ) -> None:
        super().__init__(workspace, connection, exists=False)  # so no cache is read or kept beside the store
        self._lake = lake
        self._ask = ask
        self.machine = socket.gethostname()
        self.latest_us = lake.latest_us or None
        self.last_ingest_us = lake.last_ingest_us or None

    def count(self, table: str) -> int:
        """Repeats are included."""
        return sum(self._lake.files[name].rows for name in self._lake.files_of(table))

    def holds(self, question: str) -> bool:
        """Such questions only save work, so it is safe to say yes."""
        return True

    def ticket_prefixes(self) -> set[str]:
        return self._lake.ticket_prefixes

    def rejects(self) -> int:
        return self.count("rejects") and int(self._ask("select count(*) as n from stored_rejects")[0]["n"])

    def _number(self, query: str) -> int | None:
        number: int | None = self._ask(query)[0]["n"]
        return number

    def stated_pids(self) -> set[int]:
        return {row["pid"] for row in self._ask("select distinct pid from stored_run_marks where pid is not null")}
