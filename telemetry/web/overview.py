"""The overview's data: spend over time against the budgets, and how long phases and merges take."""

from typing import Any

from msgspec.structs import asdict, replace

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import start_of
from telemetry.analytics.snapshot import view_of
from telemetry.analytics.together import Question, engine_for, run_reports
from telemetry.answers import Row
from telemetry.checks.budgets import check_budgets, period_of
from telemetry.checks.run import run_checks
from telemetry.clock import DAY_US
from telemetry.config import Checks
from telemetry.outputs.cells import cell
from telemetry.web.asking import Asked
from telemetry.web.parts import Parts, filtered, side_by_side, together, unfiltered


def overview(asked: Asked) -> Parts:
    per = asked.choice("per", "day", "week", "month") or _fitting_unit(asked)
    durations = {"phases": filtered(asked, "phases"), "merges": filtered(asked, "merge-latency")}
    parts = side_by_side(lambda: _spend(asked, per), lambda: together(asked, durations))
    remarks = [*parts.pop("remarks"), *unfiltered(asked, "phases", "merge-latency")]
    return parts | {"per": per, "limits": _limits(asked, per), "remarks": remarks}


def _fitting_unit(asked: Asked) -> str:
    window = asked.window
    with view_of(asked.workspace) as store:
        first_us = store.connection.execute("select min(first_us) from contexts").fetchone()[0] or 0
        span_us = min(window.until_us or 2**62, store.latest_us or 0) - max(window.since_us or 0, first_us)
    return "day" if span_us <= 100 * DAY_US else "week" if span_us <= 700 * DAY_US else "month"


def _spend(asked: Asked, per: str) -> Parts:
    questions = {
        "teams": Question("spend", ["team"], asked.where),
        "trend": Question("spend", [per, "team"], asked.where, remarks=False),
    }
    with engine_for(asked.workspace, asked.window, questions) as engine:
        parts: Parts = run_reports(engine, questions)
        if _covers_budgets(engine):
            verdicts, remarks = check_budgets(engine, "current")
            return parts | {"budgets": [_budget(asdict(verdict)) for verdict in verdicts], "remarks": remarks}
    workspace = replace(asked.workspace, config=replace(asked.workspace.config, checks=Checks()))
    return parts | {"budgets": list(map(_budget, run_checks(workspace, asked.clock).rows)), "remarks": []}


def _covers_budgets(engine: Engine) -> bool:
    """Whether the spend that is summed already is all of each budget's period so far, and nothing later."""
    window = engine.window
    ends_now = window.until_us is None and (engine.store.latest_us or 0) <= window.now_us
    return all(
        ends_now and (window.since_us or 0) <= start_of(period_of(budget, "current", window).first, window.zone)
        for budget in engine.workspace.config.budgets
    )


def _budget(verdict: Row) -> Row:
    return verdict | {"texts": {key: cell("usd", verdict[key]) for key in ("value", "limit", "forecast")}}


def _limits(asked: Asked, per: str) -> list[dict[str, Any]]:
    """The budgets that limit exactly what one bar of the chart shows."""
    return [
        {"value": budget.usd, "name": f"budget of {cell('usd', budget.usd)} a {per}"}
        for budget in asked.workspace.config.budgets
        if budget.period == per and asked.where == ([("team", budget.team)] if budget.team else [])
    ]
