"""Writes another store's rows into this one, a page to a transaction.

Where both hold a row, the one that stays is chosen by its values alone, so the order of merges cannot matter.
"""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from telemetry.facts import Context
from telemetry.store import pruning
from telemetry.store.batch import Row
from telemetry.store.connect import check_read, explained
from telemetry.store.contexts import Contexts
from telemetry.store.others import OtherStore
from telemetry.store.repricing import replace_rates
from telemetry.store.requests import RequestWriter
from telemetry.store.sightings import SIGHTING_COLUMNS, to_sighting
from telemetry.store.tables import FACT_TABLES, fact_columns, insert_sql
from telemetry.store.tariffs import INSERT_RATE, RATE_COLUMNS, Tariffs, from_columns
from telemetry.store.writer import Writer

PAGE_ROWS = 10_000

type RateRows = dict[Row, Row]  # `RATE_COLUMNS` by model, day and variant

_FACT_COLUMNS = {table: [*fact_columns(kind), "key"] for kind, table in FACT_TABLES.items()}
# What is read of each table, starting with the id of a context. Joined contexts are made anew from the requests.
_READ = {
    "contexts": ["id", "first_us", "last_us"],
    "labels": ["context_id", "file", "name", "value"],
    **_FACT_COLUMNS,
    "rollups": [*_FACT_COLUMNS["rollups"], "(select strftime('%s', day) * 1000000 from rates where id = rate_id)"],
    "requests": list(SIGHTING_COLUMNS),
    "rejects": ["null", "at_us", "file", "line", "cause", "key"],
}
_ONLY = {"contexts": "not joined", "labels": "file <> ''"}  # a record's own labels are part of its context
_LABEL = """insert into labels (context_id, file, name, value) values (?, ?, ?, ?)
    on conflict do update set value = excluded.value where excluded.value < value"""
_REJECT = """insert into rejects (at_us, file, line, cause, key) values (?, ?, ?, ?, ?)
    on conflict (key) do update set (at_us, file, line) = (excluded.at_us, excluded.file, excluded.line)
    where excluded.at_us < at_us"""


class Page(NamedTuple):
    table: str
    rows: list[Row]
    contexts: dict[int, tuple[Context, str, str]]  # with their machine and file


def replay(other: OtherStore, writer: Writer) -> int:
    """Returns the number of rows that were new or changed. Rates must have been merged first."""
    added = 0
    for page in _pages(other):
        check_read(other.connection)
        with writer.transaction() as transaction:
            transaction.added += _write(transaction.connection, page)
        added += transaction.added
        writer.give_way()
    return added


def stored_rates(connection: sqlite3.Connection) -> RateRows:
    rows = connection.execute(f"select model, day, variant, {', '.join(RATE_COLUMNS)} from rates")
    return {row[:3]: row[3:] for row in rows}


def greater_rates(ours: RateRows, theirs: RateRows) -> RateRows:
    """Those of `theirs` that we lack or that are greater. An unknown price is the least."""

    def size(row: Row) -> list[int]:
        return [-1 if value is None else value for value in row]

    return {name: row for name, row in theirs.items() if name not in ours or size(row) > size(ours[name])}


def merge_rates(connection: sqlite3.Connection, theirs: RateRows) -> int:
    """Prices requests again where a rate is replaced, and returns the number of those rates."""
    ours, replaced = stored_rates(connection), {}
    for name, row in greater_rates(ours, theirs).items():
        if name not in ours:
            connection.execute(INSERT_RATE, (*name, *row))
        elif tariff := from_columns(row):
            select = "select id from rates where (model, day, variant) = (?, ?, ?)"
            replaced[connection.execute(select, name).fetchone()[0]] = tariff
    if replaced:
        replace_rates(connection, replaced)
    return len(replaced)


def _pages(other: OtherStore) -> Iterator[Page]:
    with explained(other.db):
        for table, columns in _READ.items():
            select = f"select {', '.join(columns)} from {table} where {_ONLY.get(table, 'true')} order by id"
            found = other.connection.execute(select)
            while rows := found.fetchmany(PAGE_ROWS):
                known, ids = Contexts(other.connection, ""), sorted({row[0] for row in rows} - {None})
                yield Page(table, rows, {each: (known.load(each), *known.place(each)) for each in ids})


def _write(connection: sqlite3.Connection, page: Page) -> int:
    contexts, tariffs = Contexts(connection, ""), Tariffs(connection)
    ids = {
        theirs: contexts.id_of(context, file or None, machine=machine)
        for theirs, (context, machine, file) in page.contexts.items()
    }
    rows: list[Row] = [(ids.get(row[0]), *row[1:]) for row in page.rows]
    match page.table:
        case "contexts":
            contexts.widen({ids[row[0]]: list(row[1:]) for row in page.rows if row[1] is not None})
            return 0
        case "labels":
            return connection.executemany(_LABEL, rows).rowcount
        case "rejects":
            return connection.executemany(_REJECT, [row[1:] for row in rows]).rowcount
        case "requests":
            requests = RequestWriter(connection, contexts, tariffs)
            requests.pending += [(ids[row[0]], to_sighting(page.contexts[row[0]][0], row)) for row in page.rows]
            return requests.flush()
        case "rollups":
            model, variant = map(_READ["rollups"].index, ("model", "variant"))
            rows = [(*row[:-1], tariffs.of(row[model], row[-1], row[variant])[0]) for row in rows]
    return connection.executemany(_upsert(page.table, pruning.cut_off(connection) or 0), rows).rowcount


def _upsert(table: str, pruned_before_us: int) -> str:
    values = _FACT_COLUMNS[table]
    columns = [*values, "rate_id"] if table == "rollups" else values
    changed = [column for column in columns if column != "key"]
    test = f"{_precedence('excluded', table)} < {_precedence(table, table)}"
    for bulk in _bulk_columns(table):
        test += f" and (excluded.{bulk} is null or excluded.at_us < {pruned_before_us} is not true)"
    return f"""
        {insert_sql(table, columns)}
        on conflict (key) do update set ({", ".join(changed)}) = ({", ".join(f"excluded.{c}" for c in changed)})
        where {test}
    """


def _precedence(row: str, table: str) -> str:
    """Sorts first the row that stays: an unpruned one, the first seen, a labelled one, then by the machine's name."""
    values = _FACT_COLUMNS[table][1:-1]
    context = f"from contexts where contexts.id = {row}.context_id"
    unlabelled = "not exists (select 1 from labels where (file, context_id) = (contexts.file, contexts.id))"
    terms = [
        *(f"{row}.{bulk} is null" for bulk in _bulk_columns(table)),
        *(f"coalesce({row}.{time}, 1 << 62)" for time in ("file_us", "at_us") if time in values),
        *(f"(select {term} {context})" for term in (unlabelled, "machine", "key")),
        f"json_array({', '.join(f'{row}.{column}' for column in values)})",
    ]
    return f"({', '.join(terms)})"


def _bulk_columns(table: str) -> list[str]:
    return [bulk.column for bulk in pruning.BULK.values() if bulk.table == table and bulk.column]
