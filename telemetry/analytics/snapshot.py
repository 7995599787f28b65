"""The store as one question sees it, and the few small things that are quicker to ask SQLite for."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

lazy import psutil

from telemetry.answers import Remark
from telemetry.clock import present_us
from telemetry.config import Workspace
from telemetry.store.chunks import all_chunks
from telemetry.store.connect import empty_store, reading, setting
from telemetry.store.tables import FACT_TABLES

_STALE_SECONDS = 86_400
_CLOCK_SKEW_US = 300_000_000


class StoreView:
    """Everything is read in one transaction, so all tables agree."""

    stale_advice = "Run `telemetry ingest`, or add --fresh."
    _prefix = ""  # of a table's name in a query

    def __init__(self, workspace: Workspace, connection: sqlite3.Connection, exists: bool) -> None:
        self.workspace = workspace
        self.connection = connection
        self.exists = exists
        self.chunks = all_chunks(connection)

    def count(self, table: str) -> int:
        return sum(chunk.rows for chunk in self.chunks[table])

    def holds(self, question: str) -> bool:
        """Whether a SQLite query finds any row."""
        return self.connection.execute(question).fetchone() is not None

    @cached_property
    def machine(self) -> str:
        return setting(self.connection, "machine") or ""

    @cached_property
    def last_ingest_us(self) -> int | None:
        stored = setting(self.connection, "last_ingest_us")
        return int(stored) if stored else None

    @cached_property
    def latest_us(self) -> int | None:
        """The greatest time of any record, even one in the future."""
        latest: int | None = self.connection.execute("select max(last_us) from contexts").fetchone()[0]
        return latest

    def newest_us(self, now_us: int) -> int | None:
        """The time of the newest record that is not in the future."""
        limit_us = now_us + _CLOCK_SKEW_US
        if (self.latest_us or 0) <= limit_us:
            return self.latest_us
        # A context knows only its first and last time, so one that ends in the future needs a look at its records.
        times = [("contexts", "first_us"), ("contexts", "last_us"), *((each, "at_us") for each in FACT_TABLES.values())]
        found = [self._greatest(table, column, f"{column} <= {limit_us}") for table, column in times]
        ahead = f"context_id in (select id from {self._prefix}contexts where last_us > {limit_us})"
        found.append(self._greatest("requests", "at_us", f"at_us <= {limit_us} and {ahead}"))
        return max(filter(None, found), default=None)

    def through_us(self, now_us: int = 0) -> int | None:
        """How far the data goes. A clock that is set back hides no record from an answer, so it does not count here."""
        return self.newest_us(max(now_us, present_us()))

    def _greatest(self, table: str, column: str, condition: str) -> int | None:
        return self._number(f"select max({column}) as n from {self._prefix}{table} where {condition}")

    def _number(self, query: str) -> int | None:
        number: int | None = self.connection.execute(query).fetchone()[0]
        return number

    def ticket_prefixes(self) -> set[str]:
        rows = self.connection.execute("select distinct rtrim(ticket, '0123456789'), project_key from contexts")
        return {prefix.removesuffix("-") for row in rows for prefix in row if prefix}

    def rejects(self) -> int:
        return self.count("rejects")

    def stated_pids(self) -> set[int]:
        return {row[0] for row in self.connection.execute("select distinct pid from run_marks where pid is not null")}

    def gone_pids(self) -> list[int]:
        return sorted(self.stated_pids() - set(psutil.pids()))

    def remarks(self, now_us: int) -> list[Remark]:
        """What makes any answer from this store doubtful."""
        if self.last_ingest_us is None and not self.count("contexts"):
            advice = "Run `telemetry ingest` to read your agents' files, or `telemetry demo` to see an example."
            return [Remark("empty_store", f"Nothing has been ingested yet. {advice}", 1)]
        found = []
        if rejects := self.rejects():
            message = f"Records that could not be read: {rejects:,}. `telemetry doctor` says why."
            found.append(Remark("rejected_records", message, rejects))
        age = (now_us - (self.last_ingest_us or now_us)) / 1e6
        if age > (self.workspace.config.checks.max_data_age or _STALE_SECONDS):
            message = f"The store was last fed {age / 3600:,.1f} hours ago. {self.stale_advice}"
            found.append(Remark("stale_store", message, 1))
        return found


@contextmanager
def view_of(workspace: Workspace) -> Iterator[StoreView]:
    """A missing store is an error if the user named it, and otherwise reads as empty."""
    exists = workspace.named or os.path.exists(workspace.db)
    with reading(workspace.db) if exists else empty_store() as connection:
        yield StoreView(workspace, connection, exists)
