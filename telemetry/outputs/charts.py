"""Chooses the chart that suits an answer, and arranges its figures for `assets/charts.js` to draw."""

from collections import defaultdict
from datetime import date
from typing import Any

from telemetry.analytics.ordering import CALENDAR
from telemetry.analytics.periods import Unit, parse_period
from telemetry.analytics.teams import UNATTRIBUTED
from telemetry.answers import Answer, Row
from telemetry.errors import TelemetryError
from telemetry.outputs.bars import figures_of
from telemetry.outputs.cells import cell, heading, is_number

MAX_BARS, MAX_SERIES, MAX_PERIODS = 20, 10, 1_500

type Chart = dict[str, Any]

_SPREAD = ("p50_seconds", "p90_seconds", "max_seconds")
_ADDITIVE = ("cost_usd", "saved_usd", "total_tokens", "total_seconds", "count", "calls")


def chart_of(answer: Answer) -> Chart | None:
    """Over time if a dimension is a calendar's, else a bar for each of the first rows. None without any figure."""
    by = [each for each in answer.params.get("by") or () if each in answer.columns]
    figures = figures_of(answer)
    measure = next(iter(figures), None)
    if not by:  # a plain list is named by its first texts
        by = [column for column in answer.columns if column not in figures][:2]
    if measure is None or not by:
        return None
    known = [row for row in answer.rows if is_number(row[measure])]
    if unit := next((each for each in by if each in CALENDAR), None):
        chart = _over_time(known, unit, [each for each in by if each != unit], measure)
    else:
        chart = _by_row(known, by, _SPREAD if measure == _SPREAD[0] and {*_SPREAD} <= {*figures} else (measure,))
    return {"unit": measure.rpartition("_")[2], **chart} if chart["labels"] else None


def _by_row(rows: list[Row], by: list[str], measures: tuple[str, ...]) -> Chart:
    shown = rows[:MAX_BARS]
    cut = f", the first {len(shown)} of {len(rows):,}" if rows[MAX_BARS:] else ""
    return {
        "kind": "spread" if measures == _SPREAD else "bars",
        "caption": f"{', '.join(map(heading, measures))} by {', '.join(by)}{cut}",
        "labels": [_label(row, by) for row in shown],
        "keys": [{each: row[each] for each in by} for row in shown],
        "series": [_series(heading(measure), measure, [row[measure] for row in shown]) for measure in measures],
    }


def _over_time(rows: list[Row], unit: Any, split: list[str], measure: str) -> Chart:
    groups: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
    for row in rows:
        if row[unit] is not None:
            groups[tuple(row[each] for each in split)][str(row[unit])] = row[measure]
    periods = _without_gaps(unit, sorted({period for values in groups.values() for period in values}))
    ranked = sorted(groups, key=lambda group: -sum(map(abs, groups[group].values())))
    keys = {group: dict(zip(split, group, strict=True)) for group in ranked[:MAX_SERIES]}
    series = [
        _series(_label(key, split) or heading(measure), measure, [groups[group].get(each) for each in periods], key)
        for group, key in keys.items()
    ]
    stacked, rest = measure in _ADDITIVE, ranked[MAX_SERIES:]
    if rest and stacked:  # so that each bar keeps its true height
        others = [sum(groups[group].get(period, 0) for group in rest) or None for period in periods]
        series.append(_series(f"{len(rest):,} more", measure, others) | {"muted": True})
    cut = f", the largest {MAX_SERIES} of {len(ranked):,}" if rest and not stacked else ""
    return {
        "kind": "stacks" if stacked else "lines",
        "caption": f"{heading(measure)} by {', '.join([unit, *split])}{cut}",
        "labels": periods,
        "series": series,
    }


def _without_gaps(unit: Unit, names: list[str]) -> list[str]:
    """Quiet periods keep their place on the axis, unless a stray date would make that endless."""
    if not names:
        return []
    try:
        periods = [parse_period(unit, names[0], date.today())]
    except TelemetryError:  # a user's report may mean something else by `day`
        return names
    while periods[-1].name < names[-1] and len(periods) < MAX_PERIODS:
        periods.append(periods[-1].next())
    filled = [period.name for period in periods]
    return filled if {*names} <= {*filled} else names


def _series(name: str, measure: str, values: list[Any], key: Row | None = None) -> Chart:
    is_nobodys = key is not None and len(key) == 1 and next(iter(key.values())) in (None, UNATTRIBUTED)
    texts = [cell(measure, value) for value in values]
    return {"name": name, "key": key, "values": values, "texts": texts, "muted": is_nobodys}


def _label(row: Row, by: list[str]) -> str:
    return " · ".join(f"(no {each})" if row[each] is None else cell(each, row[each]) for each in by)
