"""Puts a report's rows in order, and sets the period before beside them."""

import re
from numbers import Number
from typing import Any

from telemetry.analytics.catalog import Query
from telemetry.answers import Answer, Row
from telemetry.errors import TelemetryError, suggest

CALENDAR = ("day", "week", "month")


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


def compare(answer: Answer, previous: Answer) -> None:
    """Adds `previous_X` and `change_X` for each figure X. A group that only the period before had gets a row too."""
    by: list[str] = answer.params["by"]
    figures = [column for column in answer.columns if column not in by]
    before = {tuple(row[each] for each in by): row for row in previous.rows}
    now = {tuple(row[each] for each in by): row for row in answer.rows}
    answer.rows = [
        dict(zip(by, group, strict=True)) | _beside(figures, now.get(group), before.get(group))
        for group in now | before
    ]
    answer.total = _beside(figures, answer.total, previous.total)
    answer.columns += [f"{prefix}_{column}" for column in figures for prefix in ("previous", "change")]
    answer.params |= {"previous_since": previous.params["since"], "previous_until": previous.params["until"]}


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
    return None if re.search(r"^(p\d+|max|min|mean|oldest)_|_(p\d+|per)_|_(share|rate|at)$", column) else 0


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
