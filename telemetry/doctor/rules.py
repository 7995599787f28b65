"""Finds the parts of the config that have no effect."""

import os
from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from telemetry.analytics.engine import Engine
from telemetry.analytics.literals import matches
from telemetry.answers import Remark
from telemetry.config import Config, Workspace
from telemetry.errors import suggest

_NUMBERED = "[[teams]] number {}"
_USED = """
select list(distinct team) as teams, list(distinct ticket) as tickets, list(distinct model) as models,
    list(distinct phase) as phases
from (
    select team, ticket, model, null as phase from spend_sums
    union all select team, ticket, null, phase from phase_visits
    union all select team, ticket, null, null from pull_requests
)
"""


def with_numbered_teams(workspace: Workspace) -> Workspace:
    """Each rule names a team of its own, so that the real attribution shows which rules ever decide."""
    teams = [replace(rule, name=_NUMBERED.format(number)) for number, rule in enumerate(workspace.config.teams, 1)]
    return replace(workspace, config=replace(workspace.config, teams=teams))


def config_findings(engine: Engine, config: Config) -> Iterator[Remark]:
    """`engine` is over `with_numbered_teams`."""
    for path in filter(None, [*config.paths, config.reports]):
        if not os.path.exists(path):
            yield Remark("missing_path", f"The config names {path}, which does not exist. Correct or remove it.", 1)
    (used,) = engine.rows(_USED)
    if not used["teams"]:
        return  # nothing can match in an empty store
    teams, tickets, models, phases = (set(values) - {None} for values in used.values())
    unused = (
        _unused_teams(config, teams),
        _unused_prices(engine, config, models),
        _unused_names(config, tickets, phases),
    )
    yield from (Remark("unused_rule", message, 1) for message in chain(*unused))


def _unused_teams(config: Config, teams: set[str]) -> Iterator[str]:
    known = teams | {rule.name for rule in config.teams if rule.match}
    for number, rule in enumerate(config.teams, 1):
        # A rule without `match` only gives a cost center to a team that labels or projects name.
        if (place := _NUMBERED.format(number)) not in teams and (rule.match or rule.name not in known):
            yield f"{place} ({rule.name}) decides nothing. Check its `match` and dates, and the rules above it."
    for number, budget in enumerate(config.budgets, 1):
        if budget.team and budget.team not in known:
            yield _absent(f"[[budgets]] number {number}", "team", budget.team, known)


def _unused_prices(engine: Engine, config: Config, models: set[str]) -> Iterator[str]:
    for number, price in enumerate(config.prices, 1):
        matching = (
            f"select 1 from unnest(cast($models as varchar[])) as _(model) where {matches('model', [price.model])}"
        )
        if price.model != "*" and not engine.fetch(matching, {"models": list(models)})[1]:
            yield _absent(f"[[prices]] number {number}", "model", price.model, models)


def _unused_names(config: Config, tickets: set[str], phases: set[str]) -> Iterator[str]:
    prefixes = {ticket.rpartition("-")[0] for ticket in tickets}
    for prefix in config.ticket_prefixes:
        if prefix.upper() not in prefixes:
            yield _absent("ticket_prefixes", "ticket prefix", prefix, prefixes)
    for phase in config.checks.max_phase_p90:
        if phase not in phases:
            yield _absent("checks.max_phase_p90", "phase", phase, phases)


def _absent(place: str, kind: str, name: str, known: set[str]) -> str:
    return f"{place}: no {kind} in the store is {name!r}. {suggest(name, known) or 'Correct or remove it.'}"
