"""Checks of a store. Each yields a sentence for every fault that it finds, and changes nothing."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from zlib import crc32

from telemetry.facts import Rank, Request
from telemetry.store.chunks import BITS, all_chunks
from telemetry.store.connect import empty_store
from telemetry.store.contexts import Contexts
from telemetry.store.identity import digest
from telemetry.store.merge import claim, joined_context, merged
from telemetry.store.sightings import SIGHTING_COLUMNS, to_sighting
from telemetry.store.tables import CHUNKED, FACT_TABLES
from telemetry.store.tariffs import RATE_COLUMNS, from_columns

type Faults = Iterator[str]

_COUNTS = "input_tokens output_tokens cache_read_tokens cache_write_tokens cache_write_1h_tokens web_searches"
_MERGED = ("model", "variant", "tools", "reported_nano", *_COUNTS.split())
_REPEATED = "select record_id from requests group by record_id having count(*) > 1"
_ALIASES = "select alias from requests where record_id <> alias"
_FILE_TIMED = ("snapshots", "rollups")  # a copy of the file, under another context, may give these another time


def pages(connection: sqlite3.Connection) -> Faults:
    yield from (verdict for (verdict,) in connection.execute("pragma integrity_check") if verdict != "ok")


def references(connection: sqlite3.Connection) -> Faults:
    for table, row, parent, _ in connection.execute("pragma foreign_key_check"):
        yield f"Row {row} of {table} refers to a row of {parent} that is missing."


def schema(connection: sqlite3.Connection) -> Faults:
    parts = "select type, name from sqlite_master"
    with empty_store() as fresh:
        missing = set(fresh.execute(parts)) - set(connection.execute(parts))
    yield from (f"The {kind} {name} is missing." for kind, name in sorted(missing))


def chunk_counts(connection: sqlite3.Connection) -> Faults:
    listed = all_chunks(connection)
    for table in CHUNKED:
        counted = set(connection.execute(f"select id >> {BITS}, count(*) from {table} group by 1"))
        wrong = counted ^ {(chunk.number, chunk.rows) for chunk in listed[table]}
        yield from (f"Chunk {number} of {table} has the wrong count." for number in sorted(dict(wrong)))


def contexts(connection: sqlite3.Connection) -> Faults:
    for context_id, key, machine, file, joined in connection.execute(
        "select id, key, machine, file, joined from contexts"
    ):
        if key != digest(Contexts(connection, machine).load(context_id), machine, file, bool(joined)):
            yield f"Context {context_id} differs from its key."
    flagged = "select id from contexts where has_requests <> (id in (select context_id from requests))"
    yield from (f"Context {each} is wrong about having requests." for (each,) in connection.execute(flagged))
    times = {table: "at_us" for table in FACT_TABLES.values() if table not in _FILE_TIMED}
    for table, time in (times | {"requests": f"iif(rank = {Rank.UNTIMED:d}, null, seen_us)"}).items():
        outside = f"""select distinct context_id from {table} cross join contexts on contexts.id = context_id
            where {time} is not null and {time} between first_us and last_us is not true"""
        yield from (f"The times of context {each} leave out its {table}." for (each,) in connection.execute(outside))


def requests(connection: sqlite3.Connection) -> Faults:
    connection.create_function("crc", 1, lambda text: crc32(text.encode()) if text else None, deterministic=True)
    questions = {
        "cannot be found by its checksum": "record_crc is not crc(record_id) or alias_crc is not crc(alias)",
        "is not joined to its reply": f"record_id = alias and alias in ({_ALIASES})",
        "is not merged": f"""((owner_context_id, at_us, shows, shared) is not (context_id, seen_us, 1, 0))
            and record_id not in ({_REPEATED})""",
    }
    for fault, test in questions.items():
        found = connection.execute(f"select record_id from requests where {test}")
        yield from (f"Request {each} {fault}." for (each,) in found)
    select = f"""select {", ".join(SIGHTING_COLUMNS)}, at_us, owner_context_id, shows, shared from requests
        where record_id in ({_REPEATED}) order by record_id"""
    for request_id, rows in groupby(connection.execute(select), itemgetter(SIGHTING_COLUMNS.index("record_id"))):
        known = Contexts(connection, "")
        group = [(to_sighting(known.load(row[0]), row), row[0], row[-4:]) for row in rows]
        if not _is_merged(sorted(group, key=lambda each: (claim(each[0]), known.place(each[1]))), known):
            yield f"Request {request_id} is not merged."


def prices(connection: sqlite3.Connection) -> Faults:
    rates = connection.execute(f"select id, {', '.join(RATE_COLUMNS)} from rates")
    tariffs = {row[0]: from_columns(row[1:]) for row in rates}
    for request_id, priced, rate_id, is_own_rate, *counts in connection.execute(f"""
        select record_id, priced_nano, rate_id,
            requests.model is rates.model and (rate_id is null or requests.variant = rates.variant
                and coalesce(date(nullif(at_us, 0) / 1000000, 'unixepoch'), day) = day),
            {", ".join(_COUNTS.split())}
        from requests left join rates on rates.id = rate_id
    """):
        tariff = tariffs.get(rate_id)
        if not is_own_rate or priced != (tariff and tariff.cost_nano(*counts)):
            yield f"Request {request_id} is not priced at the rates of its model and day."


CHECKS: dict[str, Callable[[sqlite3.Connection], Faults]] = {
    "pages": pages,
    "references": references,
    "schema": schema,
    "chunks": chunk_counts,
    "contexts": contexts,
    "requests": requests,
    "prices": prices,
}


def _is_merged(group: list[tuple[Request, int, tuple[int, ...]]], known: Contexts) -> bool:
    """Whether the rows of one request, the owner's first, are as `store.merge` describes them."""
    ranked = [request for request, _, _ in group]
    whole, owner = merged(ranked), group[0][2][1]
    if owner is None or known.load(owner) != joined_context(ranked):
        return False
    if known.place(owner)[0] != known.place(group[0][1])[0]:
        return False
    for place, (request, _, stored) in enumerate(group):
        session = [other for other in ranked if other.context.session == request.context.session]
        shared = len({other.context.source for other in session}) > 1
        if stored != (whole.at_us, None if place else owner, request is session[0], shared):
            return False
    distinct = len({(context_id, request.alias) for request, context_id, _ in group}) == len(group)
    return distinct and all(getattr(request, name) == getattr(whole, name) for request in ranked for name in _MERGED)
