"""The summary of a store, in each format."""

from datetime import tzinfo
from typing import Any

from telemetry.outputs.cells import cell, duration, heading, moment
from telemetry.outputs.data import in_utc, to_csv, to_json
from telemetry.outputs.printing import Format
from telemetry.outputs.tables import grid, markdown_grid

_COUNTED = ("session", "event", "snapshot", "vital", "cost_rollup", "reject")
_RECENT = ("sessions", "cost_rollups", "vitals", "events")


def render_summary(summary: dict[str, Any], output: Format, zone: tzinfo) -> str:
    """CSV has room for one table, so it holds the counts and times alone."""
    if output == "json":
        return to_json(summary)
    if output == "csv":
        return to_csv([key for key in summary if key.endswith(("_at", "_count"))], [summary])
    line, title, draw = ("- {}: {}", "### {}\n", markdown_grid) if output == "markdown" else ("{:16}{}", "{}", grid)
    parts = ["\n".join(line.format(*fact) for fact in _overview(summary, zone).items())]
    for kind in _RECENT:
        if rows := summary[f"recent_{kind}"]:
            known = {column: heading(column) for column in rows[0] if any(row[column] is not None for row in rows)}
            parts.append(f"{title.format(f'Recent {heading(kind)}')}\n{draw(known, rows, zone)}")
    return "\n\n".join(parts) + "\n"


def _overview(summary: dict[str, Any], zone: tzinfo) -> dict[str, str]:
    counts = [(summary[f"{kind}s_count"], heading(kind)) for kind in _COUNTED]
    held = ", ".join(f"{count:,} {kind}{'' if count == 1 else 's'}" for count, kind in counts if count)
    facts = {"Holds": held or "nothing yet"}
    if fed := summary["last_ingest_at"]:
        age = (in_utc(summary["generated_at"]) - in_utc(fed)).total_seconds()
        facts["Last ingest"] = f"{moment(fed, zone)} ({zone}), {duration(round(max(age, 0)))} ago"
    if cost := summary["session_cost"]:
        facts["Latest session"] = f"{cell('usd', cost['usd'])}, {cell('tokens', cost['tokens'])} tokens"
    return facts
