"""Tables for people: in a terminal, and in Markdown."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

lazy from tabulate import SEPARATING_LINE, tabulate

from telemetry.answers import Answer, Row
from telemetry.config.units import find_zone
from telemetry.outputs.bars import with_bars
from telemetry.outputs.cells import cell, distinct_headings, is_number, moment, printable

# An underscore inside a word is no markup, and neither is a dollar sign before a number.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])|\$(?!\d)")
_PROSE, _PROSE_WIDTH = ("description", "dimensions", "cause"), 50
_HEADING_WIDTH = 8
_PRICE_NOTES = {
    "list": "Costs are list-price estimates, not an invoice.",
    "configured": "Costs are estimates at the config's prices, not an invoice.",
}


def to_table(answer: Answer, width: int | None = None) -> str:
    """`width` is the terminal's, if there is one."""
    body = _body(with_bars(answer), partial(grid, width=width))
    return "\n\n".join(filter(None, [_title(answer), body, "\n".join(_notes(answer))])) + "\n"


def to_markdown(answer: Answer) -> str:
    title, *notes = map(escape_markdown, [_title(answer), *_notes(answer)])
    return "\n\n".join([f"### {title}", _body(answer, markdown_grid), *notes]) + "\n"


def lay_out(answer: Answer) -> dict[str, Any]:
    """The texts of an answer's table, for a page to draw."""
    columns = _shown_columns(answer)
    sides = _alignments(columns, answer.rows)
    return {
        "title": _title(answer),
        "columns": [
            {"name": column, "heading": heading, "side": side}
            for (column, heading), side in zip(distinct_headings(columns).items(), sides, strict=True)
        ],
        "cells": _cells(columns, answer.rows, zone_of(answer)),
        "total_cells": _total_row(answer, columns),
        "notes": _notes(answer),
    }


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def grid(
    headings: Mapping[str, str], rows: Sequence[Row], zone: tzinfo, total: Sequence[str] = (), width: int | None = None
) -> str:
    """Aligned columns under their headings, with numbers to the right. Past `width`, headings take more lines."""
    lines: list[Any] = _cells(headings, rows, zone)
    for index in (index for index, column in enumerate(headings) if column in _PROSE):
        for line in lines:
            line[index] = textwrap.fill(line[index], _PROSE_WIDTH, break_long_words=False, break_on_hyphens=False)
    if total:
        lines += [SEPARATING_LINE, total] if rows else [total]
    draw = partial(tabulate, lines, disable_numparse=True, colalign=_alignments(headings, rows))
    table = draw(list(headings.values()))
    if width and len(table.partition("\n")[0]) > width:
        return draw([textwrap.fill(text, _HEADING_WIDTH, break_long_words=False) for text in headings.values()])
    return table


def markdown_grid(headings: Mapping[str, str], rows: Sequence[Row], zone: tzinfo, total: Sequence[str] = ()) -> str:
    lines = [[escape_markdown(text) for text in line] for line in [headings.values(), *_cells(headings, rows, zone)]]
    lines.insert(1, ["---:" if side == "right" else "---" for side in _alignments(headings, rows)])
    if total:
        lines.append([text and f"**{escape_markdown(text)}**" for text in total])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _body(answer: Answer, draw: Callable[..., str]) -> str:
    if not answer.rows and not any((answer.total or {}).get(column) for column in answer.columns):
        return "No rows."
    columns = _shown_columns(answer)
    # A query's author chose its names.
    headings = (
        {column: printable(column) for column in columns} if answer.report == "sql" else distinct_headings(columns)
    )
    return draw(headings, answer.rows, zone_of(answer), _total_row(answer, columns))


def _shown_columns(answer: Answer) -> list[str]:
    """Three columns for every figure would fit no screen, so only the main figure is compared."""
    columns = answer.columns
    if "previous_since" not in answer.params:
        return columns
    compared = [column for column in columns if f"change_{column}" in columns]
    added = {f"{prefix}_{column}" for column in compared for prefix in ("previous", "change")}
    shown = [column for column in columns if column not in added]
    for main in ([column for column in compared if column in ("cost_usd", "p50_seconds")] or compared)[:1]:
        after = shown.index(main) + 1
        shown[after:after] = [f"previous_{main}", f"change_{main}"]
    return shown


def _cells(columns: Iterable[str], rows: Sequence[Row], zone: tzinfo) -> list[list[str]]:
    return [[cell(column, row.get(column), zone) for column in columns] for row in rows]


def _alignments(columns: Iterable[str], rows: Sequence[Row]) -> list[str]:
    def side(column: str) -> str:
        known = next((row[column] for row in rows if row.get(column) is not None), None)
        measure = known is None and column.endswith(("_usd", "_seconds", "_tokens", "_share"))
        return "right" if measure or is_number(known) else "left"

    return [side(column) for column in columns]


def zone_of(answer: Answer) -> tzinfo:
    return find_zone(answer.params["tz"]) if answer.params.get("tz") else UTC


def _total_row(answer: Answer, columns: list[str]) -> list[str]:
    total, zone = answer.total or {}, zone_of(answer)
    if not any(column in total for column in columns):
        return []
    cells = [cell(column, total[column], zone) if column in total else "" for column in columns]
    return [cells[0] or "Total", *cells[1:]]


def _title(answer: Answer) -> str:
    params = answer.params
    by = ", ".join(params.get("by") or ())
    title = answer.report if by in answer.report else f"{answer.report} by {by}"  # not "phases by phase"
    if ticket := params.get("ticket"):
        title += f" of {ticket}"
    if where := params.get("where"):
        title += " where " + ", ".join(f"{dimension}={' or '.join(values)}" for dimension, values in where.items())
    if "tz" in params:
        title += f": {_span(params.get('since'), params.get('until'), zone_of(answer))} ({params['tz']})"
    if "previous_since" in params:
        title += f", against {_span(params['previous_since'], params['previous_until'], zone_of(answer))}"
    return printable(title)


def _span(since: datetime | None, until: datetime | None, zone: tzinfo) -> str:
    first = since and moment(since, zone).removesuffix(" 00:00:00")
    last = until and moment(until, zone)
    if until and last and last.endswith(" 00:00:00"):  # a whole day is named by itself, not by the midnight after it
        last = moment(until - timedelta(seconds=1), zone)[:10]
    if first and last:
        return first if first == last else f"{first} to {last}"
    return f"since {first}" if first else f"until {last}" if last else "all history"


def _notes(answer: Answer) -> list[str]:
    notes = []
    if answer.left_out:
        notes.append(f"Showing {len(answer.rows):,} of {len(answer.rows) + answer.left_out:,} rows.")
    if answer.rows and (note := _PRICE_NOTES.get(answer.params.get("prices", ""))):
        notes.append(note)
    if answer.data_through:
        notes.append(f"Data through {moment(answer.data_through, zone_of(answer))}.")
    return notes
