"""The contract of whose spend, visit or pull request it is, as SQL."""

from datetime import date

from telemetry.analytics.literals import matches, text
from telemetry.config import TeamRule

UNATTRIBUTED = "(unattributed)"
_LABELLED = "coalesce(nullif(labels['team'], ''), nullif(labels['team.id'], ''), nullif(labels['team.name'], ''))"


def attribution_sql(rules: list[TeamRule]) -> str:
    """The columns `team` and `attributed_by`: the first rule that matches, else a label, else the project."""
    teams = "".join(f"when {_condition(rule)} then {text(rule.name)} " for rule in rules)
    steps = "".join(f"when {_condition(rule)} then 'rule' " for rule in _pooled(rules))
    return (
        f"case {teams} when {_LABELLED} is not null then {_LABELLED}"
        f" else coalesce(project, {text(UNATTRIBUTED)}) end as team,"
        f" case {steps} when {_LABELLED} is not null then 'label'"
        " when project is not null then 'project' else 'none' end as attributed_by"
    )


def cost_center_sql(rules: list[TeamRule]) -> str:
    """The cost center of the team's first rule that matches, else of its first that holds on that day."""
    stating = [(rule, text(rule.cost_center)) for rule in rules if rule.cost_center]
    branches = [
        f"when team = {text(rule.name)} and {test(rule)} then {cost_center}"
        for test in (_condition, _in_force)
        for rule, cost_center in stating
    ]
    return f"case {' '.join(branches)} end" if branches else "cast(null as varchar)"


def _pooled(rules: list[TeamRule]) -> list[TeamRule]:
    """One rule for all that hold on the same days. It matches whatever any of them does, at far less cost."""
    pools: dict[tuple[date | None, date | None], dict[str, list[str]]] = {}
    for rule in rules:
        for dimension, globs in rule.match.items():
            pools.setdefault((rule.from_, rule.until), {}).setdefault(dimension, []).extend(globs)
    return [TeamRule(name="pool", match=match, from_=first, until=last) for (first, last), match in pools.items()]


def _condition(rule: TeamRule) -> str:
    matching = " or ".join(matches(*match) for match in rule.match.items()) or "false"
    return f"({matching}) and {_in_force(rule)}" if rule.from_ or rule.until else f"({matching})"


def _in_force(rule: TeamRule) -> str:
    tests = ["true"]
    if rule.from_:
        tests.append(f"day >= date '{rule.from_}'")
    if rule.until:
        tests.append(f"day <= date '{rule.until}'")
    return " and ".join(tests)
