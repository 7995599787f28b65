"""Small bars beside the main figure of a table that runs over time."""

import math

from msgspec.structs import replace

from telemetry.analytics.ordering import CALENDAR
from telemetry.answers import Answer
from telemetry.outputs.cells import is_number

_PREFERRED = ("cost_per_pr_usd", "saved_usd", "cost_usd", "p50_seconds", "circulation_score")
_COLUMN, _WIDTH = "", 8  # a column without a name has no heading
_EIGHTHS = " ▏▎▍▌▋▊▉"


def figures_of(answer: Answer) -> list[str]:
    """The columns that hold figures, with the one to draw first."""
    by = answer.params.get("by") or ()
    found = [each for each in answer.columns if each not in by and any(is_number(row.get(each)) for row in answer.rows)]
    return list(dict.fromkeys([*(each for each in _PREFERRED if each in found), *found]))


def with_bars(answer: Answer) -> Answer:
    """Adds a column of bars to a report by day, week or month."""
    over_time = any(each in CALENDAR for each in answer.params.get("by") or ())
    if not (over_time and len(answer.rows) > 1 and (figures := figures_of(answer))):
        return answer
    values = [row[figures[0]] for row in answer.rows]
    heights = [float(value) if is_number(value) and 0 < value < math.inf else 0 for value in values]
    if not (top := max(heights)):
        return answer
    rows = [row | {_COLUMN: _bar(height / top)} for row, height in zip(answer.rows, heights, strict=True)]
    after = answer.columns.index(figures[0]) + 1
    return replace(answer, columns=[*answer.columns[:after], _COLUMN, *answer.columns[after:]], rows=rows)


def _bar(share: float) -> str:
    """Rounded up, so that only nothing looks like nothing."""
    whole, eighths = divmod(math.ceil(share * _WIDTH * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
