"""Runs several built-in reports on one engine, so that the models that they share are computed once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from telemetry.analytics import catalog, ordering
from telemetry.analytics.catalog import Query
from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window
from telemetry.analytics.reports import answer_on
from telemetry.analytics.selection import Selection, select
from telemetry.answers import Answer
from telemetry.config import Workspace


class Question(NamedTuple):
    """`remarks` can be left out where another question already gives the same ones."""

    report: str
    by: Sequence[str] | None = None
    where: Sequence[tuple[str, str]] = ()
    remarks: bool = True


def engine_for(workspace: Workspace, window: Window, questions: Mapping[str, Question]) -> Engine:
    # Only spend pays for a dimension: it takes work to find the phase of each request.
    asked = [_selection(each) for each in questions.values() if each.report != "phases"]
    return Engine(workspace, window, [dimension for selection in asked for dimension in selection.dimensions])


def run_reports(engine: Engine, questions: Mapping[str, Question]) -> dict[str, Answer]:
    """The same answers as `run_report` gives one by one. The engine is the one that `engine_for` made for them."""
    reports = {key: _report(question) for key, question in questions.items()}
    remarks = [catalog.built_in("remarks", code) for report in reports.values() for code in report.words("remarks")]
    queries = [*reports.values(), *(remark for remark in remarks if not engine.models.is_idle(remark))]
    engine.models.create(table for query in queries for table in catalog.tables_named(query.sql))
    answers = {key: answer_on(engine, report, _selection(questions[key])) for key, report in reports.items()}
    for key, answer in answers.items():
        ordering.sort_rows(answer, reports[key], None)
    return answers


def has_dimension(report: str, dimension: str) -> bool:
    return dimension.partition(":")[0] in catalog.built_in("reports", report).words("dimensions")


def _report(question: Question) -> Query:
    report = catalog.read_report(catalog.built_in("reports", question.report).path)
    return report if question.remarks else replace(report, header=report.header | {"remarks": ""})


def _selection(question: Question) -> Selection:
    return select(_report(question), question.by, question.where)
