"""What any process has stored since a given position.

Writers take turns and only append, so row ids rise in the order of the commits, and a position misses nothing.
"""

import re
import sqlite3
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

from telemetry.analytics.catalog import built_in
from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window, maybe_datetime
from telemetry.analytics.selection import Selection, select
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Row
from telemetry.errors import TelemetryError

BATCH = 2_000

type Position = tuple[int, ...]  # the last row id that was seen of each kind


class _Kind(NamedTuple):
    table: str
    name: str
    fields: str = ""
    test: str = "true"


_TOKENS = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens"
_KINDS = {
    "event": _Kind("events", "name", ", payload"),
    "request": _Kind("requests", "'request'", f", model, {_TOKENS}", "owner_context_id is not null"),
    "snapshot": _Kind("snapshots", "'snapshot.' || kind"),
    "vitals": _Kind("vitals", "'vitals'", ", circulation_score, deferred_ratio, cold_zone_count, pane_pulse"),
    "cost_rollup": _Kind("rollups", "'cost_rollup'", ", model"),
}
_ATTRIBUTED = """
    create temp table arrivals as
    select *, {attribution}
    from (
        select owners.*, arrived.number, arrived.model, {day(arrived.at_us)} as day
        from (
            select unnest(
                from_json($records, '[{"number": "int", "context_id": "bigint", "at_us": "bigint", "model": "text"}]'),
                recursive := true
            )
        ) as arrived
        inner join owners on owners.context_id = arrived.context_id
    )
"""


class Interest(NamedTuple):
    """Which records a reader wants. Each part that is empty allows all."""

    kinds: list[str]
    names: list[str]
    selection: Selection


def interest(kinds: list[str], names: list[str], where: Iterable[tuple[str, str]]) -> Interest:
    if unknown := [kind for kind in kinds if kind not in _KINDS]:
        raise TelemetryError(f"There is no kind {unknown[0]!r}. Use {', '.join(_KINDS)}.")
    filters = select(built_in("reports", "spend"), None, where).where
    if "basis" in filters:
        raise TelemetryError("A record has no basis. Leave out that filter.")
    return Interest(kinds, names, Selection([], filters))


def present(connection: sqlite3.Connection) -> Position:
    ends = ", ".join(f"(select coalesce(max(id), 0) from {kind.table})" for kind in _KINDS.values())
    return tuple(connection.execute(f"select {ends}").fetchone())


def parse_position(text: str) -> Position:
    """`0` is the start of the store."""
    if text == "0":
        return (0,) * len(_KINDS)
    if not re.fullmatch("-".join(["[0-9]{1,18}"] * len(_KINDS)), text):
        raise TelemetryError("That is no id of this stream. Send the last one that you received, or 0 for everything.")
    return tuple(map(int, text.split("-")))


def position_text(position: Iterable[int]) -> str:
    return "-".join(map(str, position))


def read_after(store: StoreView, clock: Window, start: Position, wanted: Interest) -> tuple[list[Row], Position]:
    """A batch of records, each with the position just after it as its `id`, and the position that was reached."""
    ends = present(store.connection)
    position, found = list(map(min, start, ends, strict=True)), []  # a store that was replaced may end before `start`
    for index, kind in enumerate(_KINDS):
        if wanted.kinds and kind not in wanted.kinds:
            position[index] = ends[index]
            continue
        rows = _select(store, kind, f"and record.id > {position[index]} order by record.id limit {BATCH}")
        for row in rows:
            position[index] = row["id"]
            found.append(row | {"id": position_text(position)})
        if len(rows) < BATCH:
            position[index] = ends[index]
    return _published(store, clock, found, wanted), tuple(position)


def latest(store: StoreView, clock: Window, wanted: Interest, most: int) -> list[Row]:
    """The newest records by their own time, of the last that were stored."""
    depth = BATCH if wanted.selection.where else most
    found = [
        row | {"id": None}
        for kind in _KINDS
        for row in _select(store, kind, f"order by {'at_us' if kind == 'event' else 'record.id'} desc limit {depth}")
    ]
    found.sort(key=lambda row: row["at_us"] or 0, reverse=True)
    return _published(store, clock, found, wanted)[:most]


def _select(store: StoreView, kind: str, rest: str) -> list[Row]:
    table, name, fields, test = _KINDS[kind]
    context = "owner_context_id" if kind == "request" else "context_id"
    result = store.connection.execute(f"""
        select record.id, '{kind}' as kind, {name} as name, at_us, {context} as context_id,
            source, agent, session, orchestrator, ticket, phase {fields}
        from {table} as record cross join contexts on contexts.id = {context}
        where {test} {rest}
    """)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result]


def _published(store: StoreView, clock: Window, rows: list[Row], wanted: Interest) -> list[Row]:
    if wanted.names:
        rows = [row for row in rows if any(fnmatchcase(row["name"] or "", glob) for glob in wanted.names)]
    if rows and wanted.selection.where:
        rows = _selected(store, clock, rows, wanted.selection)
    for row in rows:
        del row["context_id"]
        at_us = row.pop("at_us")
        row["occurred_at"] = maybe_datetime(at_us)
        if row.get("payload"):
            row["payload"] = msgspec.json.decode(row["payload"])
    return rows


def _selected(store: StoreView, clock: Window, rows: list[Row], selection: Selection) -> list[Row]:
    """Filters by team, ticket and the rest as reports attribute them, not only as the record states them."""
    records = [
        {"number": number, "context_id": row["context_id"], "at_us": row["at_us"], "model": row.get("model")}
        for number, row in enumerate(rows)
    ]
    with Engine(store.workspace, clock, (), store) as engine:
        engine.rows(_ATTRIBUTED, {"records": msgspec.json.encode(records).decode()})
        matching = selection.applied("arrivals", engine.duck.table("arrivals").columns)
        return [rows[each["number"]] for each in engine.fetch(f"select number from ({matching}) order by number")[1]]
