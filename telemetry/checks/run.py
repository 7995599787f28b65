"""Runs the config's rules on one view of the store, with one pass over its spend."""

from typing import get_args

from msgspec.structs import asdict, replace

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window, start_of, to_datetime
from telemetry.analytics.reports import remarks_on
from telemetry.answers import Answer
from telemetry.checks.budgets import Which, check_budgets, period_of
from telemetry.checks.evidence import holds
from telemetry.checks.health import RULES, SPEND_REMARKS, check_health
from telemetry.checks.verdicts import Status, Verdict
from telemetry.clock import DAY_US
from telemetry.config import Checks, Workspace
from telemetry.errors import TelemetryError

_WEEK_US = 7 * DAY_US


def run_checks(workspace: Workspace, clock: Window, period: Which = "current") -> Answer:
    """Budgets on their current or last period, and `[checks]` on the 7 days up to the clock. Sends no alert."""
    config = workspace.config
    _refuse_empty_gate(workspace, period)
    window = replace(clock, since_us=clock.now_us - _WEEK_US, until_us=clock.now_us + 1)  # now itself is inside
    with Engine(workspace, window, dimensions=()) as engine:
        remark_codes = _prepare(engine, period)
        verdicts, remarks = check_budgets(engine, period)
        verdicts += check_health(engine)
        params = {**window.params(), "until": to_datetime(clock.now_us), "period": period}
        if any(verdict.unit == "usd" for verdict in verdicts):
            params["prices"] = "configured" if config.prices else "list"
        return Answer(
            report="check",
            params=params,
            data_through=engine.data_through,
            remarks=remarks + remarks_on(engine, remark_codes),
            columns=list(Verdict.__struct_fields__),
            rows=[asdict(verdict) for verdict in verdicts],
            total={status: sum(verdict.status == status for verdict in verdicts) for status in get_args(Status)},
        )


def has_passed(answer: Answer) -> bool:
    return all(row["status"] == "ok" for row in answer.rows)


def _refuse_empty_gate(workspace: Workspace, period: str) -> None:
    if period not in get_args(Which):
        raise TelemetryError(f"{period!r} is not a period to check. Use current or last.")
    if not workspace.config.budgets and workspace.config.checks == Checks():
        place = workspace.config_path or "telemetry.toml"
        raise TelemetryError(
            f'There is no rule to check. Add [[budgets]], or [checks] with max_data_age = "2h" or the like, to {place}.'
        )
    if not workspace.named and not workspace.db.exists():
        raise TelemetryError(f"There is no store at {workspace.db} to check. Run `telemetry ingest`, or give --db.")


def _prepare(engine: Engine, period: Which) -> list[str]:
    """Computes every model that the rules read, and returns the codes of the remarks that bear on them."""
    config, window, times = engine.workspace.config, engine.window, engine.placeholders.times
    rules = [rule for name, rule in RULES.items() if getattr(config.checks, name) is not None]
    rules = [rule for rule in rules if holds(engine, rule.needs)]
    models = [model for rule in rules for model in rule.models]
    codes = [code for rule in rules for code in rule.remarks]
    if config.checks.max_phase_p90:
        models.append("phase_visits")
    if config.budgets:
        starts = [start_of(period_of(budget, period, window).first, window.zone) for budget in config.budgets]
        times["earliest"] = min(times["since"], *starts)
        models.append("spend_sums")
        codes += SPEND_REMARKS
    engine.models.create(models)
    return list(dict.fromkeys(codes))
