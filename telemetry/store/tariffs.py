"""Keeps each model's rates for each UTC day as they were when first used."""

import sqlite3
from datetime import date, timedelta
from typing import Any

from telemetry.clock import DAY_US, present_us
from telemetry.prices.rates import Rates, Tariff
from telemetry.store.tables import insert_sql
lazy from telemetry.prices import lookup

RATE_COLUMNS = [
    *(f"{name}_pico" for name in Rates._fields),
    "long_above",
    *(f"long_{name}_pico" for name in Rates._fields),
]
INSERT_RATE = insert_sql("rates", ["model", "day", "variant", *RATE_COLUMNS])
_NO_RATES = (None,) * len(Rates._fields)

type Priced = tuple[int | None, Tariff | None]


class Tariffs:
    """The rates of one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._known: dict[tuple[str | None, int, str], Priced] = {}
        self._now_us = present_us()

    def of(self, model: str | None, at_us: int | None, variant: str) -> Priced:
        """The row in `rates` and its tariff. Undated usage takes today's."""
        identity = (model, (at_us or self._now_us) // DAY_US, variant)
        if (priced := self._known.get(identity)) is None:
            day = date(1970, 1, 1) + timedelta(identity[1])
            priced = self._known[identity] = self._find_or_add(model, day, variant) if model else (None, None)
        return priced

    def _find_or_add(self, model: str, day: date, variant: str) -> Priced:
        identity, columns = (model, day.isoformat(), variant), ", ".join(RATE_COLUMNS)
        select = f"select id, {columns} from rates where (model, day, variant) = (?, ?, ?)"
        if row := self._connection.execute(select, identity).fetchone():
            return row[0], from_columns(row[1:])
        listed = lookup.tariff(model, day, variant)
        return self._connection.execute(INSERT_RATE, (*identity, *to_columns(listed))).lastrowid, listed


def to_columns(tariff: Tariff | None) -> tuple[int | None, ...]:
    if tariff is None:
        return (None,) * len(RATE_COLUMNS)
    return (*tariff.base, tariff.long_above, *(tariff.long or _NO_RATES))


def from_columns(row: tuple[Any, ...]) -> Tariff | None:
    width = len(Rates._fields)
    if row[0] is None:
        return None
    return Tariff(Rates(*row[:width]), row[width], None if row[-1] is None else Rates(*row[width + 1 :]))
