"""Runs a report: its rows, its total and its remarks."""

import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from telemetry.analytics import catalog, guard, literals, ordering
from telemetry.analytics.catalog import Query
from telemetry.analytics.engine import Engine, EngineMaker
from telemetry.analytics.models import is_known
from telemetry.analytics.periods import Window
from telemetry.analytics.selection import Selection, select
from telemetry.answers import Answer, Remark, Row
from telemetry.config import Workspace
from telemetry.errors import TelemetryError, suggest

_ALL = "cast(null as varchar)"  # stands for the dimensions in a total


def list_reports(workspace: Workspace) -> Answer:
    reports = map(catalog.read_report, catalog.report_files(workspace.config.reports).values())
    rows = [
        {"name": report.name, "description": report.description, "dimensions": ", ".join(report.words("dimensions"))}
        for report in reports
    ]
    return Answer(report="reports", params={}, columns=["name", "description", "dimensions"], rows=rows)


def run_report(
    workspace: Workspace,
    name: str,
    window: Window,
    by: Sequence[str] | None = None,
    where: Iterable[tuple[str, str]] = (),
    sort: str | None = None,
    limit: int | None = None,
    compare: bool = False,
    make_engine: EngineMaker = Engine,
) -> Answer:
    report = find_report(workspace, name)
    selection = select(report, by, where)
    if compare and not selection.by:
        raise TelemetryError(f"The report {name} is a plain list, so it has nothing to compare. Leave out --compare.")
    answer = _answer(make_engine, workspace, report, selection, window)
    if compare:
        ordering.compare(answer, _answer(make_engine, workspace, report, selection, window.previous()), window)
    ordering.sort_rows(answer, report, sort)
    if limit is not None:
        answer.rows, answer.left_out = answer.rows[:limit], len(answer.rows[limit:])
    return answer


def find_report(workspace: Workspace, name: str) -> Query:
    files = catalog.report_files(workspace.config.reports)
    if name not in files:
        raise TelemetryError(f"There is no report {name!r}. {suggest(name, files) or '`telemetry report` lists them.'}")
    return catalog.read_report(files[name])


def remarks_on(engine: Engine, codes: Iterable[str]) -> list[Remark]:
    """The store's own remarks, and those of these codes that apply to the engine's window."""
    run = _Run(engine, Selection([], {}), codes)
    run.prepare([])
    return run.remarks()


def _answer(
    make_engine: EngineMaker, workspace: Workspace, report: Query, selection: Selection, window: Window
) -> Answer:
    with make_engine(workspace, window, selection.dimensions) as engine:
        return answer_on(engine, report, selection)


def answer_on(engine: Engine, report: Query, selection: Selection) -> Answer:
    """A report's unsorted answer. A user's own report locks the engine, which is then of no further use."""
    workspace, window = engine.workspace, engine.window
    with nullcontext() if report.trusted else guard.explained(f"The report {report.path}"):
        run = _Run(engine, selection, report.words("remarks"))
        sql = engine.placeholders.fill(report.sql, ", ".join(map(literals.name, selection.by)) or _ALL)
        run.prepare(catalog.tables_named(sql) if report.trusted else guard.tables_read(engine, sql) or [], report.name)
        remarks = run.remarks()
        if not report.trusted:
            guard.lock(engine)
        columns, rows = run.fetch(sql)
        params = {"by": selection.by, **window.params()}
        if selection.where:
            params["where"] = selection.where
        if any(column.endswith("_usd") for column in columns):
            params["prices"] = "configured" if workspace.config.prices else "list"
        return Answer(
            report=report.name,
            params=params,
            data_through=engine.data_through,
            remarks=remarks,
            columns=columns,
            rows=rows,
            total=run.total(report, columns) if selection.by else {"rows": len(rows)},
        )


class _Run:
    """One report's statements, which all see its models through the same filters."""

    def __init__(self, engine: Engine, selection: Selection, remark_codes: Iterable[str]) -> None:
        self._engine = engine
        self._selection = selection
        self._filtered: dict[str, str] = {}
        remarks = [_find_remark(code) for code in remark_codes]
        self._remarks = [
            (remark, engine.placeholders.fill(remark.sql)) for remark in remarks if not engine.models.is_idle(remark)
        ]

    def prepare(self, tables: list[str], report: str = "") -> None:
        named = [*tables, *(table for _, sql in self._remarks for table in catalog.tables_named(sql))]
        models = [name for name in dict.fromkeys(named) if is_known(name)]
        self._engine.models.create(models)
        if self._selection.where or any(":" in each for each in self._selection.by):
            columns = {model: self._engine.duck.table(model).columns for model in models}
            self._selection.check_reach(report, (each for table in tables for each in columns.get(table, ())))
            self._filtered = {model: self._selection.applied(model, columns[model]) for model in models}

    def fetch(self, sql: str) -> tuple[list[str], list[Row]]:
        steps = ", ".join(f"{model} as not materialized ({rows})" for model, rows in self._filtered.items())
        return self._engine.fetch(f"with {steps} select * from ({sql})" if steps else sql)

    def total(self, report: Query, columns: list[str]) -> Row:
        ungrouped = re.sub(r"group\s+by\s+\{by\}(?!\s*,)", "group by ()", report.sql, flags=re.IGNORECASE)
        rows = self.fetch(self._engine.placeholders.fill(ungrouped, _ALL))[1]
        only = rows[0] if len(rows) == 1 else {}
        return {column: only.get(column) for column in columns if column not in self._selection.by}

    def remarks(self) -> list[Remark]:
        found = [
            Remark(remark.name, _message(remark, row), row["count"])
            for remark, sql in self._remarks
            for row in self.fetch(sql)[1]
            if row["count"]
        ]
        return found + self._engine.store.remarks(self._engine.window.now_us)


def _message(remark: Query, row: Row) -> str:
    """`{session is|sessions are}` gives the first form if the count is 1, and otherwise the second."""
    text = re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", r"\1" if row["count"] == 1 else r"\2", remark.header["message"])
    return text.format_map(row | {"count": f"{row['count']:,}"})


def _find_remark(code: str) -> Query:
    if code not in catalog.names("remarks"):
        raise TelemetryError(f"There is no remark {code!r}. There are: {', '.join(sorted(catalog.names('remarks')))}.")
    return catalog.built_in("remarks", code)
