"""Which table holds which kind of fact, and in which columns."""

from collections.abc import Sequence

from telemetry import facts

FACT_TABLES: dict[type[facts.Fact], str] = {
    facts.Event: "events",
    facts.Snapshot: "snapshots",
    facts.Vitals: "vitals",
    facts.Rollup: "rollups",
    facts.CostCopy: "cost_copies",
    facts.RunMark: "run_marks",
    facts.PullSighting: "pull_sightings",
    facts.Review: "reviews",
    facts.SessionMark: "session_marks",
    facts.ToolCall: "tool_calls",
}

# The tables that queries can read.
CHUNKED = (*FACT_TABLES.values(), "requests", "contexts", "labels", "rates", "rejects", "statement_lines")


def fact_columns(kind: type[facts.Fact]) -> list[str]:
    renamed = {"context": "context_id", "id": "record_id"}
    return [renamed.get(name, name) for name in kind.__struct_fields__]


def insert_sql(table: str, columns: Sequence[str]) -> str:
    return f"insert into {table} ({', '.join(columns)}) values ({', '.join('?' * len(columns))})"
