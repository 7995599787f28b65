"""Closed weeks and their lines. They are written once and never change."""

import sqlite3
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import msgspec

from telemetry.answers import Remark
from telemetry.store.tables import insert_sql


class Closing(NamedTuple):
    """What a closed week's statement takes from the config and the store, as it was at the close."""

    week: str
    zone: str
    billing_account: str
    closed_us: int
    data_through_us: int | None
    remarks: list[Remark]


class Line(NamedTuple):
    """Exact amounts, at the finest grain that any format needs. An amount that nothing states is None."""

    week: str  # the week that carries it
    day: str  # the day of use; for a correction, the Monday of `week`
    corrects_period: str | None
    team: str
    cost_center: str | None
    project: str | None
    ticket: str | None
    model: str | None
    agent: str | None
    cost_nano: int | None
    list_nano: int | None
    negotiated_nano: int | None  # the part of the cost that the config's prices set
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    total_tokens: int | None
    unpriced_tokens: int | None


def closings(connection: sqlite3.Connection) -> dict[str, Closing]:
    """Every closed week by its name, oldest first."""
    rows = connection.execute(f"select {', '.join(Closing._fields)} from closed_weeks order by week")
    return {row[0]: Closing._make((*row[:-1], msgspec.json.decode(row[-1], type=list[Remark]))) for row in rows}


def closed_lines(connection: sqlite3.Connection, first: date, end: date) -> list[Line]:
    """The lines of the days from `first` up to, but not including, `end`."""
    select = f"select {', '.join(Line._fields)} from statement_lines where day >= ? and day < ? order by id"
    return list(map(Line._make, connection.execute(select, (first.isoformat(), end.isoformat()))))


def save_closing(connection: sqlite3.Connection, closing: Closing, lines: Iterable[Line]) -> None:
    """Closes a week, within a `Writer`'s transaction."""
    remarks = msgspec.json.encode(closing.remarks).decode()
    connection.execute(insert_sql("closed_weeks", Closing._fields), (*closing[:-1], remarks))
    connection.executemany(insert_sql("statement_lines", Line._fields), lines)
