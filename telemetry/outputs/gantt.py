"""A ticket's timeline as a Gantt chart for a terminal."""

import textwrap
from collections import Counter
from datetime import datetime, tzinfo

from rich.cells import cell_len, set_cell_size

from telemetry.answers import Answer, Row, known_sum
from telemetry.outputs.axis import Axis
from telemetry.outputs.cells import cell, duration, moment, printable
from telemetry.outputs.tables import lay_out, zone_of

type Span = tuple[float, float]
type Columns = dict[str, list[str]]  # by heading: a text for each row, then one for the total

_GAP = "  "
_FOLD = "≈"
_LEAST_NAME, _GOOD_NAME, _LEAST_CHART, _GOOD_CHART = 8, 20, 6, 30
_RIGHT = ("time", "cost")


def to_gantt(answer: Answer, width: int) -> str:
    texts, zone = lay_out(answer), zone_of(answer)
    if not answer.rows:
        parts = [[texts["title"]], ["No phase, pull request or spend is known in this window."], texts["notes"]]
        return "\n\n".join(_wrapped(part, width) for part in parts if part) + "\n"
    # Beside visits, the spend outside them is scattered, so a bar from its first to its last request would mislead.
    has_visits = any(row["kind"] == "phase" for row in answer.rows)
    spans = [None if has_visits and row["kind"] == "spend" else _span(row) for row in answer.rows]
    moments = [at for span in spans for at in span or ()]
    columns = _columns(answer, moments, zone)
    axis = Axis(moments, _fit(columns, width))
    bars = [_bar(row, span, axis) if span else "" for row, span in zip(answer.rows, spans, strict=True)]
    notes = [*_repeats(answer.rows), *_fold_notes(axis), *texts["notes"]]
    chart = _lines(columns, [_ends(moments, axis.width, zone), *bars, ""], axis)
    return "\n\n".join([_wrapped([texts["title"]], width), "\n".join(chart), _wrapped(notes, width)]) + "\n"


def _span(row: Row) -> Span | None:
    if not (first := row["started_at"] or row["ended_at"]):
        return None
    start = first.timestamp()
    return start, max(start, row["ended_at"].timestamp() if row["ended_at"] else start + (row["open_seconds"] or 0))


def _columns(answer: Answer, moments: list[float], zone: tzinfo) -> Columns:
    rows, elapsed = answer.rows, max(moments) - min(moments) if moments else None
    lengths = [row["open_seconds"] if row["seconds"] is None else row["seconds"] for row in rows]
    columns = {
        "phase": [*_names(rows), "Total"],
        "time": [cell("seconds", seconds) for seconds in (*lengths, elapsed)],
        "cost": [cell("usd", row["cost_usd"]) for row in (*rows, answer.total or {})],
        "outcome": [*(printable(row["outcome"] or "") for row in rows), ""],
    }
    if len({row["orchestrator"] for row in rows if row["kind"] == "phase"}) > 1:
        columns["orchestrator"] = [*(cell("", row["orchestrator"]) for row in rows), ""]
    return columns | {"started": [*(cell("_at", row["started_at"], zone)[:16] for row in rows), ""]}


def _names(rows: list[Row]) -> list[str]:
    visits: Counter[str] = Counter()

    def name(row: Row) -> str:
        if row["kind"] == "pr":
            return f"PR {row['name'].rpartition('/')[2]}"
        if row["kind"] == "spend":
            return f"{row['name']} (no visit)" if row["name"] else "outside phases"
        visits[row["name"]] += 1
        return f"{row['name']} ({visits[row['name']]})" if visits[row["name"]] > 1 else row["name"]

    return [printable(name(row)) for row in rows]


def _fit(columns: Columns, width: int) -> int:
    """Drops the last columns, then shortens the names, until there is room for the chart. Returns that room."""

    def room() -> int:
        return width - sum(_width(*column) + len(_GAP) for column in columns.items())

    columns["phase"] = _shortened(columns["phase"], max(width // 3, _GOOD_NAME))
    while room() < _GOOD_CHART and list(columns)[-1] != "cost":
        columns.popitem()
    if (lacking := _LEAST_CHART - room()) > 0:
        columns["phase"] = _shortened(columns["phase"], max(_width("", columns["phase"]) - lacking, _LEAST_NAME))
    return max(room(), _LEAST_CHART)


def _shortened(names: list[str], longest: int) -> list[str]:
    """A name keeps its end, which has the visit's or the pull request's number."""
    return [
        name if cell_len(name) <= longest else f"{set_cell_size(name, longest - 1 - cell_len(name[-3:]))}…{name[-3:]}"
        for name in names
    ]


def _width(heading: str, texts: list[str]) -> int:
    return max(map(cell_len, [heading, *texts]))


def _bar(row: Row, span: Span, axis: Axis) -> str:
    start, end = map(axis.place, span)
    first = min(round(start), axis.width - 1)
    if round(end) <= first and row["ended_at"]:
        return " " * first + "▏"
    fill = "░" if row["outcome"] == "abandoned" else {"phase": "█", "pr": "━", "spend": "·"}[row["kind"]]
    bar = _folded(" " * first + fill * max(round(end) - first, 1), axis)
    return bar if row["ended_at"] else bar[:-1] + "▶"


def _folded(line: str, axis: Axis) -> str:
    folds = axis.fold_columns()
    return "".join(_FOLD if column in folds and mark != " " else mark for column, mark in enumerate(line))


def _ends(moments: list[float], width: int, zone: tzinfo) -> str:
    """The first and the last time, as fully as they fit."""
    if not moments:
        return ""
    first, last = (moment(datetime.fromtimestamp(at, zone), zone)[:16] for at in (min(moments), max(moments)))
    short = (first[11:], last[11:]) if first[:10] == last[:10] else (first[5:10], last[5:10])
    for left, right in ((first, last.removeprefix(first[:11])), (first[5:], last[5:]), short):
        if len(left + _GAP + right) <= width:
            return left + right.rjust(width - len(left))
    return short[0]


def _lines(columns: Columns, chart: list[str], axis: Axis) -> list[str]:
    def padded(heading: str, texts: list[str]) -> list[str]:
        width = _width(heading, texts)
        head, *body, total = (
            text.rjust(width) if heading in _RIGHT else set_cell_size(text, width) for text in (heading, *texts)
        )
        return [head, "-" * width, *body, "-" * width, total]

    head, *bars, total = (line.ljust(axis.width) for line in chart)
    rule = _folded("-" * axis.width, axis)
    names, *figures = (padded(*column) for column in columns.items())
    return [_GAP.join(line).rstrip() for line in zip(names, [head, rule, *bars, rule, total], *figures, strict=True)]


def _repeats(rows: list[Row]) -> list[str]:
    """A line for each phase that was visited more than once, with its visits added up."""
    phases: dict[str, list[Row]] = {}
    for row in (row for row in rows if row["kind"] == "phase"):
        phases.setdefault(printable(row["name"]), []).append(row)
    return [
        f"{name}: {len(visits)} visits, {_sum(visits, 'seconds', 'open_seconds')}, {_sum(visits, 'cost_usd')}"
        for name, visits in phases.items()
        if len(visits) > 1
    ]


def _sum(rows: list[Row], *columns: str) -> str:
    return cell(columns[0], known_sum(row[column] for row in rows for column in columns))


def _fold_notes(axis: Axis) -> list[str]:
    lengths = ", ".join(duration(end - start) for start, end in axis.folds)
    return [f"{_FOLD} marks a stretch that is drawn shorter than it was: {lengths}."] if lengths else []


def _wrapped(lines: list[str], width: int) -> str:
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)
