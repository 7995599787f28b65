"""What the rules ask of a store: the reports' own figures, and whether it has ever held a kind of data."""

from typing import NamedTuple

from telemetry.analytics import catalog
from telemetry.analytics.engine import Engine
from telemetry.answers import Row


class Kind(NamedTuple):
    name: str
    question: str  # for SQLite; any row means yes


RECORDS = Kind("a dated record", "select 1 from contexts where last_us is not null")
SPEND = Kind(
    "spend", "select 1 from requests union all select 1 from rollups union all select 1 from cost_copies limit 1"
)
PULLS = Kind("a pull request", "select 1 from pull_sightings")
RUNS = Kind(
    "a Catalyst run", "select 1 from run_marks where kind in ('status', 'launch', 'end', 'file-open', 'file-end')"
)
HOSTED = Kind("an Orca or Managed Agents session", "select 1 from contexts where source in ('orca', 'managed-agents')")
ERROR_REPORTS = Kind(
    "a session whose source reports errors",
    "select 1 from contexts where source in ('orca', 'managed-agents', 'otel', 'claude-stream')",
)

# Budgets stretch `spend_sums` back before the window.
_RECENT_SPEND = "with spend_sums as (select * from temp.main.spend_sums where first_us >= $since_us)"


def holds(engine: Engine, kind: Kind) -> bool:
    return engine.store.holds(kind.question)


def report_sql(engine: Engine, name: str, by: str = "cast(null as varchar)") -> str:
    """A built-in report's query. A user's report of the same name does not change what a rule means."""
    return engine.placeholders.fill(catalog.built_in("reports", name).sql, by)


def recent_spend(engine: Engine, by: str, rest: str = "") -> list[Row]:
    return engine.rows(f"{_RECENT_SPEND} select * from ({report_sql(engine, 'spend', by)}) {rest}")
