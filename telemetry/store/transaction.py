"""Everything that one commit can hold: facts, rejects, labels, cursors and settings."""

import socket
import sqlite3

import msgspec

from telemetry.clock import present_us
from telemetry.facts import Context, Event, Fact, Rollup
from telemetry.store import chunks, cursors, occurrences, pruning
from telemetry.store.batch import Batch, Row
from telemetry.store.connect import setting
from telemetry.store.contexts import Contexts
from telemetry.store.cursors import Cursor
from telemetry.store.requests import RequestWriter, Tally
from telemetry.store.tables import FACT_TABLES, fact_columns
from telemetry.store.tariffs import Tariffs

FILE_LABELS = "labels:"  # in front of a file's name, the setting that holds its labels
_MAX_PENDING_REQUESTS = 20_000


class Transaction:
    """`added` counts the rows that were new or changed, and `rejected` the new rejects."""

    def __init__(self, connection: sqlite3.Connection, tally: Tally | None = None) -> None:
        self.connection = connection
        self.added = 0
        self.rejected = 0
        self._last_ids = chunks.last_ids(connection)
        self._refilled: set[str] = set()
        self._contexts = Contexts(connection, self._machine())
        self._tariffs = Tariffs(connection)
        self._requests = RequestWriter(connection, self._contexts, self._tariffs, tally)

    def write(
        self, batch: Batch, file: str | None = None, labels: dict[str, str] | None = None, scope: str | None = None
    ) -> None:
        """Stores a batch. Equal records are numbered on from those of the same `scope`, by default the file."""
        ids = {context: self._contexts.id_of(context, file) for context in batch.spans}
        self._contexts.widen({ids[context]: span for context, span in batch.spans.items()})
        if file and labels:
            self._contexts.label(list(ids.values()), file, labels)
        for kind, rows in batch.rows.items():
            self._insert(kind, rows, ids, bool(labels))
        if batch.unplaced_rollups:
            self._insert(Rollup, batch.placed_rollups(), ids, bool(labels))
        if batch.unnumbered_events:
            events = occurrences.numbered(self.connection, batch.unnumbered_events, scope or file)
            self._insert(Event, events, ids, bool(labels))
        if batch.rejected:
            rejects = occurrences.numbered(self.connection, batch.unnumbered_rejects, scope or file)
            self._reject(batch.rejects + rejects, file, batch.lines_before)
        self._requests.pending += [(ids[request.context], request) for request in batch.requests.values()]
        if len(self._requests.pending) > _MAX_PENDING_REQUESTS:
            self.added += self._requests.flush()

    def forget(self, file: str) -> None:
        """Starts counting a file's equal records from zero."""
        occurrences.forget(self.connection, file)

    def file_labels(self, file: str) -> dict[str, str]:
        return msgspec.json.decode(setting(self.connection, FILE_LABELS + file) or "{}", type=dict[str, str])

    def relabel(self, file: str, labels: dict[str, str]) -> None:
        self._contexts.relabel(file, labels)
        self._refilled.add("labels")
        self.set(FILE_LABELS + file, msgspec.json.encode(labels).decode())

    def cursor(self, path: str) -> Cursor | None:
        return cursors.find_cursor(self.connection, path)

    def save_cursor(self, cursor: Cursor) -> None:
        cursors.save_cursor(self.connection, cursor)

    def set(self, name: str, value: str) -> None:
        self.connection.execute("replace into settings values (?, ?)", (name, value))

    def mark_fed(self) -> None:
        """Notes that the sources were read just now, whether or not anything was new."""
        self.set("last_ingest_us", str(present_us()))

    def finish(self) -> None:
        self.added += self._requests.flush()
        if cut_off := pruning.cut_off(self.connection):
            pruning.keep_ids_rising(self.connection, self._last_ids)
        chunks.note_appends(self.connection, self._last_ids, self._refilled)
        if cut_off:
            self.added -= pruning.drop_arrivals(self.connection, self._last_ids, cut_off)

    def _machine(self) -> str:
        """The name that this machine had when it made the store. Laptops change theirs with the network."""
        if (machine := setting(self.connection, "machine")) is None:
            self.set("machine", machine := socket.gethostname())
        return machine

    def _insert(self, kind: type[Fact], rows: list[Row], ids: dict[Context, int], labelled: bool) -> None:
        columns = [*fact_columns(kind), "key"]
        if kind is Rollup:
            columns.append("rate_id")
            rows = [(*row, self._rate_id(Rollup(*row[:-1]))) for row in rows]
        # A record that is read again from a labelled file moves to that file's context, which has the labels.
        repeat = "update set context_id = ?1 where context_id != ?1" if labelled else "nothing"
        insert = (
            f"insert or fail into {FACT_TABLES[kind]} ({', '.join(columns)}) values ({', '.join('?' * len(columns))})"
            f" on conflict (key) do {repeat}"
        )
        last_id = f"select coalesce(max(id), 0) from {FACT_TABLES[kind]}"  # a row that only moves is not added
        (before,) = self.connection.execute(last_id).fetchone()
        self.connection.executemany(insert, [(ids[row[0]], *row[1:]) for row in rows])
        self.added += self.connection.execute(last_id).fetchone()[0] - before

    def _rate_id(self, rollup: Rollup) -> int | None:
        return self._tariffs.of(rollup.model, rollup.at_us or rollup.file_us, rollup.variant)[0]

    def _reject(self, rejects: list[Row], file: str | None, lines_before: int) -> None:
        now_us = present_us()
        self.rejected += self.connection.executemany(
            "insert into rejects (at_us, file, line, cause, key) values (?, ?, ?, ?, ?) on conflict (key) do nothing",
            [(now_us, file, line + lines_before, cause, key) for line, cause, key in rejects],
        ).rowcount
