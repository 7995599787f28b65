"""Each budget against its period's spend so far, with a forecast for the period's end."""

from typing import Literal

from msgspec.structs import replace

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Period, Window, parse_period, start_of
from telemetry.analytics.teams import UNATTRIBUTED
from telemetry.answers import Remark, Row
from telemetry.checks.evidence import SPEND, holds, report_sql
from telemetry.checks.verdicts import ALL, Reading, Verdict, no_data, some_of
from telemetry.config import Budget, Config

Which = Literal["current", "last"]


def period_of(budget: Budget, which: Which, window: Window) -> Period:
    return parse_period(budget.period, "this" if which == "current" else which, window.today)


def check_budgets(engine: Engine, which: Which) -> tuple[list[Verdict], list[Remark]]:
    config = engine.workspace.config
    if not config.budgets:
        return [], []
    days = engine.rows(report_sql(engine, "spend", "team, day")) if holds(engine, SPEND) else None
    verdicts = [_judge(each, period_of(each, which, engine.window), days, engine.window) for each in config.budgets]
    return verdicts, _unknown_teams(config, days) if days else []


def _judge(budget: Budget, period: Period, days: list[Row] | None, window: Window) -> Verdict:
    subject, end = budget.team or ALL, period.next().first
    if days is None:
        return replace(no_data("budget", subject, budget.usd, "usd", SPEND.name), period=period.name)
    dated = (row for row in days if row["day"])
    own = [row for row in dated if budget.team in (None, row["team"]) and period.first <= row["day"] < end]
    costs = [row["cost_usd"] for row in own if row["cost_usd"] is not None]
    unpriced = sum(row["unpriced_tokens"] for row in own)
    spent = round(sum(costs, 0.0), 9) if costs or not unpriced else None
    forecast = None if spent is None else _forecast(spent, period, window)
    notes = {
        "on course to pass the limit": spent is not None and spent <= budget.usd < (forecast or 0),
        f"leaves out {unpriced:,} unpriced tokens": unpriced,
    }
    reading = Reading(subject, spent, "; ".join(note for note, applies in notes.items() if applies) or None)
    return replace(reading.against("budget", budget.usd, "usd"), period=period.name, forecast=forecast)


def _forecast(spent: float, period: Period, window: Window) -> float | None:
    """What the period costs if spend keeps its pace so far."""
    start_us, end_us = start_of(period.first, window.zone), start_of(period.next().first, window.zone)
    elapsed_us = min(window.now_us, end_us) - start_us
    return round(spent * (end_us - start_us) / elapsed_us, 9) if elapsed_us else None


def _unknown_teams(config: Config, days: list[Row]) -> list[Remark]:
    """A misspelt team would pass for ever."""
    known = {UNATTRIBUTED, *(rule.name for rule in config.teams), *(row["team"] for row in days)}
    unknown = sorted({budget.team for budget in config.budgets if budget.team} - known)
    message = (
        f"A budget names a team that has no rule and no recent spend: {some_of(unknown)}."
        " Check the spelling against `telemetry report spend`."
    )
    return [Remark("unknown_budget_team", message, len(unknown))] if unknown else []
