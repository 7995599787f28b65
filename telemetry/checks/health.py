"""The rules of `[checks]`, on the engine's window."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from telemetry.analytics.engine import Engine
from telemetry.checks import evidence
from telemetry.checks.evidence import Kind, holds, recent_spend, report_sql
from telemetry.checks.verdicts import ALL, Reading, Unit, Verdict, no_data, some_of

# As in the sessions report, the larger of two sources' accounts counts. The latest session comes first.
_INCIDENTS = """
    select session, count(*) as count, min(detail) as detail from session_moments where in_window and kind = $kind
    group by session, source
    qualify row_number() over (partition by session order by count(*) desc, source) = 1
    order by max(at_us) desc, session
"""


class Rule(NamedTuple):
    unit: Unit
    needs: Kind
    read: Callable[[Engine], list[Reading]]  # the worst first
    models: tuple[str, ...] = ()  # named beforehand, so that what rules share is computed once
    remarks: tuple[str, ...] = ()


def check_health(engine: Engine) -> Iterator[Verdict]:
    """A row for each subject over its limit. A rule that none breaks shows its worst."""
    checks = engine.workspace.config.checks
    for name in checks.__struct_fields__:
        limit = getattr(checks, name)
        if name == "max_phase_p90":
            yield from _phases(engine, name, limit)
        elif limit is not None:
            rule, limit = RULES[name], float(limit) if isinstance(limit, float) else limit
            if not holds(engine, rule.needs):
                yield no_data(name, ALL, limit, rule.unit, rule.needs.name)
                continue
            readings = rule.read(engine) or [Reading()]
            for reading in [each for each in readings if each.exceeds(limit)] or readings[:1]:
                yield reading.against(name, limit, rule.unit)


def _phases(engine: Engine, rule: str, limits: dict[str, float]) -> Iterator[Verdict]:
    if not limits:
        return
    seen = {row["phase"] for row in engine.rows("select distinct phase from phase_visits")}
    p90 = {row["phase"]: row["p90_seconds"] for row in engine.rows(report_sql(engine, "phases", "phase"))}
    for phase, limit in limits.items():
        if phase in seen:
            yield Reading(phase, p90.get(phase)).against(rule, float(limit), "seconds")
        else:
            yield no_data(rule, phase, float(limit), "seconds", "a visit to this phase")


def _data_age(engine: Engine) -> list[Reading]:
    now_us = engine.window.now_us
    newest_us = engine.store.newest_us(now_us)
    detail = None if newest_us else "every record is dated in the future"
    return [Reading(ALL, max(now_us - (newest_us or 0), 0) / 1e6, detail)]


def _unpriced_tokens(engine: Engine) -> list[Reading]:
    models = recent_spend(engine, "model", "where unpriced_tokens > 0 order by unpriced_tokens desc, model")
    names = some_of(row["model"] or "(unnamed)" for row in models)
    return [Reading(ALL, sum(row["unpriced_tokens"] for row in models), names)]


def _unattributed_share(engine: Engine) -> list[Reading]:
    """Of dollars, or of tokens where nothing has a price."""
    steps = recent_spend(engine, "attributed_by", "order by attributed_by")
    for measure in ("cost_usd", "total_tokens"):
        amounts = {row["attributed_by"]: row[measure] or 0 for row in steps}
        if whole := sum(amounts.values()):
            return [Reading(ALL, round(amounts.get("none", 0) / whole, 12))]
    return []


def _session_costs(engine: Engine) -> list[Reading]:
    sessions = recent_spend(engine, "session", "where session is not null and cost_usd > 0 order by cost_usd desc, 1")
    return [Reading(row["session"], row["cost_usd"]) for row in sessions]


def _merge_p90(engine: Engine) -> list[Reading]:
    return [Reading(ALL, row["p90_seconds"]) for row in engine.rows(report_sql(engine, "merge-latency"))]


def _open_pulls(engine: Engine) -> list[Reading]:
    pulls = engine.rows(
        "select coalesce(repo, ticket, '') || '#' || number as name, ticket, open_seconds from pull_requests"
        " where open_seconds is not null order by open_seconds desc, name, ticket"
    )
    return [Reading(row["name"], row["open_seconds"], row["ticket"]) for row in pulls]


def _stalled(engine: Engine) -> list[Reading]:
    runs = engine.rows("select ticket, state from open_runs where state in ('stalled', 'dead') order by ticket, state")
    return [Reading(ALL, len(runs), some_of(f"{row['ticket']} ({row['state']})" for row in runs))]


def _incidents(kind: str, engine: Engine) -> list[Reading]:
    found = engine.rows(_INCIDENTS, {"kind": kind})
    names = (row["session"] + (f" ({row['detail']})" if row["detail"] else "") for row in found)
    return [Reading(ALL, sum(row["count"] for row in found), some_of(names))]


def _unstarted(engine: Engine) -> list[Reading]:
    sessions = engine.rows("select * from unstarted_sessions order by idle_seconds desc, session")
    return [Reading(row["session"], row["idle_seconds"]) for row in sessions]


_SPEND, _PULLS, _MOMENTS = ("spend_sums",), ("pull_requests",), ("session_moments",)
SPEND_REMARKS = ("unpriced_model", "undated_spend", "usage_not_reported")

RULES = {
    "max_data_age": Rule("seconds", evidence.RECORDS, _data_age),
    "max_unpriced_tokens": Rule("tokens", evidence.SPEND, _unpriced_tokens, _SPEND, SPEND_REMARKS),
    "max_unattributed_share": Rule("share", evidence.SPEND, _unattributed_share, _SPEND, SPEND_REMARKS),
    "max_session_usd": Rule("usd", evidence.SPEND, _session_costs, _SPEND, SPEND_REMARKS),
    "max_merge_p90": Rule("seconds", evidence.PULLS, _merge_p90, _PULLS, ("unknown_latency",)),
    "max_open_pr_age": Rule("seconds", evidence.PULLS, _open_pulls, _PULLS),
    "max_stalled": Rule("count", evidence.RUNS, _stalled, ("open_runs",)),
    "max_session_errors": Rule("count", evidence.ERROR_REPORTS, partial(_incidents, "error"), _MOMENTS),
    "max_reschedules": Rule("count", evidence.HOSTED, partial(_incidents, "reschedule"), _MOMENTS),
    "max_deleted_sessions": Rule("count", evidence.HOSTED, partial(_incidents, "deleted"), _MOMENTS),
    "max_idle_unstarted": Rule("seconds", evidence.HOSTED, _unstarted, _MOMENTS),
}
