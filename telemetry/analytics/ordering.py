"""Puts a report's rows in order, and sets the period before beside them."""

import re
from collections.abc import Iterator
from datetime import date
from numbers import Number
from typing import Any

from telemetry.analytics.catalog import Query
from telemetry.analytics.periods import Period, Unit, Window, start_of
from telemetry.answers import Answer, Row
from telemetry.errors import TelemetryError, suggest

CALENDAR: tuple[Unit, ...] = ("day", "week", "month")


def sort_rows(answer: Answer, report: Query, sort: str | None) -> None:
    """By `sort`; then by time, the report's own order and the other dimensions. Unknown values come last."""
    by: list[str] = answer.params["by"]
    usual = [*(each for each in by if each in CALENDAR), *report.words("sort"), *by]
    keys = [*(sort.split(",") if sort else ()), *(() if _orders_itself(report.sql) else usual)]
    for key in reversed(keys):
        column, descending = _direction(key.strip(), answer)
        known = [row for row in answer.rows if row[column] is not None]
        known.sort(key=lambda row: row[column], reverse=descending)
        answer.rows = known + [row for row in answer.rows if row[column] is None]


def compare(answer: Answer, previous: Answer, window: Window) -> None:
    """Adds `previous_X` and `change_X` for each figure X. A group that only the period before had gets a row too."""
    by: list[str] = answer.params["by"]
    figures = [column for column in answer.columns if column not in by]
    before = {tuple(row[each] for each in by): row for row in _moved_forward(previous.rows, by, window)}
    now = {tuple(row[each] for each in by): row for row in answer.rows}
    answer.rows = [
        dict(zip(by, group, strict=True)) | _beside(figures, now.get(group), before.get(group))
        for group in now | before
    ]
    answer.total = _beside(figures, answer.total if now else None, previous.total if previous.rows else None)
    answer.columns += [f"{prefix}_{column}" for column in figures for prefix in ("previous", "change")]
    answer.params |= {"previous_since": previous.params["since"], "previous_until": previous.params["until"]}


def _moved_forward(rows: list[Row], by: list[str], window: Window) -> list[Row]:
    """Names the nth day, week or month of the period before as the window's nth, so that Monday meets Monday."""
    for unit in (each for each in CALENDAR if each in by):
        names = dict(zip(_calendar(window.previous(), unit), _calendar(window, unit), strict=False))
        rows = [row | {unit: names[row[unit]]} for row in rows if row[unit] in names]
    return rows


def _calendar(window: Window, unit: Unit) -> Iterator[date | str]:
    period = Period.containing(unit, window.day_of(window.since_us or 0))
    while start_of(period.first, window.zone) < (window.until_us or window.now_us):
        yield period.first if unit == "day" else period.name
        period = period.next()


def _beside(figures: list[str], now: Row | None, before: Row | None) -> Row:
    row = {column: _figure(now, column) for column in figures}
    for column in figures:
        new, old = row[column], _figure(before, column)
        row[f"previous_{column}"] = old
        comparable = isinstance(new, Number) and isinstance(old, Number)
        row[f"change_{column}"] = round(new - old, 9) if comparable else None
    return row


def _figure(row: Row | None, column: str) -> Any:
    """A group that is absent from a period has nothing to add up, and no statistic."""
    if row is not None:
        return row[column]
    return (
        None
        if re.search(r"^(p\d+|max|min|mean|oldest)_|_(p\d+|per)_|_(share|rate|ratio|score|pulse|at)$|^status$", column)
        else 0
    )


def _direction(key: str, answer: Answer) -> tuple[str, bool]:
    """`-x` or `x:desc` falls and `+x` or `x:asc` rises. Otherwise numbers fall and all else rises."""
    column = re.sub(r"^[+-]|:(asc|desc)$", "", key)
    if column not in answer.columns:
        advice = suggest(column, answer.columns) or f"It has: {', '.join(answer.columns)}."
        raise TelemetryError(f"The report {answer.report} has no column {column!r} to sort by. {advice}")
    if column != key:
        return column, key.startswith("-") or key.endswith(":desc")
    return column, column not in answer.params["by"] and any(isinstance(row[column], Number) for row in answer.rows)


def _orders_itself(sql: str) -> bool:
    while (outer := re.sub(r"\([^()]*\)", "", sql)) != sql:
        sql = outer
    return re.search(r"\border\s+by\b", sql, re.IGNORECASE) is not None
