"""Stores each context once, with its labels and the time over which it was used."""

import sqlite3

import msgspec
from msgspec import structs

from telemetry.facts import Context
from telemetry.store.identity import digest

_FIELDS = [name for name in Context.__struct_fields__ if name != "labels"]
_COLUMNS = ", ".join(f'"{name}"' for name in _FIELDS)
_INSERT = (
    f"insert into contexts ({_COLUMNS}, key, machine, file, joined, has_requests)"
    f" values ({'?, ' * len(_FIELDS)} ?, ?, ?, ?, 0)"
)
_WIDEN = """update contexts set first_us = min(coalesce(first_us, ?1), ?1), last_us = max(coalesce(last_us, ?2), ?2)
    where id = ?3 and (first_us is null or ?1 < first_us or ?2 > last_us)"""
_LABEL = """insert into labels (context_id, file, name, value) values (?, ?, ?, ?)
    on conflict do update set value = excluded.value where value != excluded.value"""


class Contexts:
    """The contexts of one transaction."""

    def __init__(self, connection: sqlite3.Connection, machine: str) -> None:
        self._connection = connection
        self._machine = machine
        self._ids: dict[tuple[Context, str | None, bool, str], int] = {}
        self._loaded: dict[int, Context] = {}
        self._places: dict[int, tuple[str, str]] = {}

    def id_of(self, context: Context, file: str | None = None, joined: bool = False, machine: str = "") -> int:
        """A context with no session and no ticket is kept apart for each file, so that files can differ in labels."""
        identity = (context, None if context.session or context.ticket else file, joined, machine or self._machine)
        if identity not in self._ids:
            self._ids[identity] = self._find_or_add(*identity)
            self._loaded[self._ids[identity]] = context
        return self._ids[identity]

    def load(self, context_id: int) -> Context:
        if context_id not in self._loaded:
            execute = self._connection.execute
            row = execute(f"select {_COLUMNS} from contexts where id = ?", (context_id,)).fetchone()
            labels = execute("select name, value from labels where file = '' and context_id = ?", (context_id,))
            self._loaded[context_id] = structs.replace(Context(*row), labels=tuple(sorted(labels)))
        return self._loaded[context_id]

    def place(self, context_id: int) -> tuple[str, str]:
        """The machine and the file that tell equal contexts apart."""
        if context_id not in self._places:
            select = "select machine, coalesce(file, '') from contexts where id = ?"
            self._places[context_id] = self._connection.execute(select, (context_id,)).fetchone()
        return self._places[context_id]

    def widen(self, spans: dict[int, list[int]]) -> None:
        self._connection.executemany(_WIDEN, [(*span, context_id) for context_id, span in spans.items() if span])

    def mark_requests(self, context_ids: set[int]) -> None:
        self._connection.execute(
            "update contexts set has_requests = 1 where id in (select value from json_each(?)) and not has_requests",
            (msgspec.json.encode(context_ids).decode(),),
        )

    def label(self, context_ids: list[int], file: str, labels: dict[str, str]) -> None:
        self._connection.executemany(_LABEL, [(each, file, *label) for each in context_ids for label in labels.items()])

    def relabel(self, file: str, labels: dict[str, str]) -> None:
        """Replaces the labels that a file gave, also on contexts that it no longer mentions."""
        known = "select context_id from labels where file = ?1 union select id from contexts where file = ?1"
        # Another machine, whose store was merged in, may have had a file of the same name.
        context_ids = [each for (each,) in self._connection.execute(known, (file,)) if self._is_own(each)]
        delete = "delete from labels where file = ? and context_id = ?"
        self._connection.executemany(delete, [(file, each) for each in context_ids])
        self.label(context_ids, file, labels)

    def _is_own(self, context_id: int) -> bool:
        return self.place(context_id)[0] == self._machine

    def _find_or_add(self, context: Context, file: str | None, joined: bool, machine: str) -> int:
        key = digest(context, machine, file, joined)
        if row := self._connection.execute("select id from contexts where key = ?", (key,)).fetchone():
            return int(row[0])
        values = [getattr(context, name) for name in _FIELDS]
        context_id = self._connection.execute(_INSERT, (*values, key, machine, file, joined)).lastrowid or 0
        self.label([context_id], "", dict(context.labels))
        return context_id
