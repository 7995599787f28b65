"""What pages are put together from: reports that share an engine, and parts that run side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from telemetry.analytics.periods import Window
from telemetry.analytics.together import Question, engine_for, has_dimension, run_reports
from telemetry.answers import Remark
from telemetry.web.asking import Asked

type Parts = dict[str, Any]


def side_by_side(*jobs: Callable[[], Parts]) -> Parts:
    with ThreadPoolExecutor(len(jobs)) as threads:
        return {key: part for parts in threads.map(lambda job: job(), jobs) for key, part in parts.items()}


def together(
    asked: Asked, questions: dict[str, Question], window: Window | None = None, ticket: str | None = None
) -> Parts:
    with engine_for(asked.workspace, window or asked.window, questions) as engine:
        engine.placeholders.focus_on("ticket", [ticket] if ticket else [])
        return run_reports(engine, questions)


def filtered(asked: Asked, report: str, by: Sequence[str] | None = None) -> Question:
    """The report under those of the page's filters that it has a dimension for."""
    return Question(report, by, [pair for pair in asked.where if has_dimension(report, pair[0])])


def unfiltered(asked: Asked, *reports: str) -> list[Remark]:
    """Says which filters these reports had to leave out."""
    remarks = []
    for dimension in dict(asked.where):
        if lacking := [report for report in reports if not has_dimension(report, dimension)]:
            message = f"The filter on {dimension} does not apply to {' or '.join(lacking)}."
            remarks.append(Remark("filter_not_applied", message, len(lacking)))
    return remarks
