"""A user's own read-only SQL."""

from collections.abc import Mapping
from typing import Any

from telemetry.analytics import catalog, guard
from telemetry.analytics.engine import Engine, EngineMaker
from telemetry.analytics.periods import Window, parse_window, to_datetime
from telemetry.answers import Answer
from telemetry.config import Workspace
from telemetry.errors import TelemetryError


def run_sql(
    workspace: Workspace,
    query: str,
    window: Window,
    params: Mapping[str, Any] | None = None,
    limit: int | None = None,
    make_engine: EngineMaker = Engine,
) -> Answer:
    """Runs one query, which can use `$since`, `$until`, `$now` and `params`. Rows past `limit` become a remark."""
    with make_engine(workspace, window, None) as engine, guard.explained("The query"):
        tables = guard.tables_read(engine, query)
        values = _bound_values(engine, query, params or {})
        engine.models.create(
            [view.name for view in catalog.public_views()] if tables is None else tables, as_views=True
        )
        remarks = engine.store.remarks(window.now_us)
        guard.lock(engine)
        columns, rows = engine.fetch(query, values, (guard.MAX_ROWS if limit is None else limit) + 1)
        if limit is None and len(rows) > guard.MAX_ROWS:
            raise TelemetryError(f"The query gives over {guard.MAX_ROWS:,} rows. Group them, or add a LIMIT.")
        return Answer(
            report="sql",
            params=window.params() | ({"values": dict(params)} if params else {}),
            data_through=engine.data_through,
            remarks=remarks,
            columns=columns,
            rows=rows,
        ).cut(limit)


def describe_views(workspace: Workspace, make_engine: EngineMaker = Engine) -> Answer:
    """Each column of each view that SQL can read."""
    views = catalog.public_views()
    with make_engine(workspace, parse_window(workspace.config), None) as engine:
        engine.models.create((view.name for view in views), as_views=True)
        rows = [
            {"view": view.name, "column": column, "type": kind, "description": view.columns.get(column)}
            for view in views
            for column, kind, *_ in engine.duck.execute(f"describe {view.name}").fetchall()
        ]
    return Answer(report="schema", params={}, columns=["view", "column", "type", "description"], rows=rows)


def _bound_values(engine: Engine, query: str, params: Mapping[str, Any]) -> dict[str, Any]:
    times = {name: to_datetime(us).replace(tzinfo=None) for name, us in engine.placeholders.times.items()}
    known = {name.lower(): value for name, value in (times | dict(params)).items()}
    used = engine.duck.extract_statements(query)[0].named_parameters
    if missing := sorted(name for name in used if name.lower() not in known):
        raise TelemetryError(f"The query uses ${missing[0]}, which has no value. Add --param {missing[0]}=VALUE.")
    if unused := sorted({name.lower() for name in params} - {name.lower() for name in used}):
        raise TelemetryError(f"The query does not use --param {unused[0]}. Write ${unused[0]} where it belongs.")
    return {name: known[name.lower()] for name in used}
