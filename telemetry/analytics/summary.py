"""What the store holds, and what came in last."""

from typing import Any

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window, maybe_datetime, to_datetime
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import SCHEMA_VERSION, Row
from telemetry.config import Workspace

_LATEST = "last_at desc nulls last, position desc nulls last, session"
_SPENDERS = 20  # to look among for the latest, since a resumed session may show nothing but copies
_SESSIONS = f"""
    select session, agent, ticket, first_at, last_at, count(*) over () as sessions_count from session_spans
    qualify row_number() over (order by {_LATEST}) <= $most
        or row_number() over (order by has_usage desc, {_LATEST}) <= {_SPENDERS}
    order by {_LATEST}
"""
_SPEND = """
    select session, min(team) as team, sum(cost_nano) / 1e9 as cost_usd, sum(total_tokens) as total_tokens
    from spend_sums group by session
"""
_NO_SPEND = dict.fromkeys(("team", "cost_usd", "total_tokens"))
_ROLLUPS = """
    select * exclude (position), count(*) over () as rollups_count from cost_rollups
    order by occurred_at desc nulls last, position desc, cost_usd desc nulls last, session, total_tokens desc, source
    limit $most
"""
_EVENTS = """
    select at_us, name, source, session, orchestrator, ticket from events join contexts on contexts.id = context_id
    order by at_us desc, events.id desc limit ?
"""
_VITALS = """
    select at_us, circulation_score, deferred_ratio, cold_zone_count, pane_pulse from vitals
    order by at_us desc, id desc limit ?
"""


def summarise(workspace: Workspace, limit: int, window: Window) -> dict[str, Any]:
    with Engine(workspace, Window(window.zone, None, None, window.now_us), dimensions=()) as engine:
        store, most = engine.store, {"most": max(limit, 1)}
        sessions = _with_spend(engine, engine.rows(_SESSIONS, most))
        rollups = engine.rows(_ROLLUPS, most) if store.count("rollups") else []
        latest = next((session for session in sessions if session["team"]), None)
        return {
            "schema_version": SCHEMA_VERSION,
            "generated_at": to_datetime(window.now_us),
            "last_ingest_at": maybe_datetime(store.last_ingest_us),
            "events_count": store.count("events"),
            "snapshots_count": store.count("snapshots"),
            "sessions_count": _take(sessions, "sessions_count"),
            "vitals_count": store.count("vitals"),
            "cost_rollups_count": _take(rollups, "rollups_count"),
            "rejects_count": store.count("rejects"),
            "session_cost": latest and {"usd": latest["cost_usd"], "tokens": latest["total_tokens"]},
            "recent_sessions": sessions[:limit],
            "recent_vitals": _newest(store, _VITALS, limit),
            "recent_cost_rollups": rollups[:limit],
            "recent_events": _newest(store, _EVENTS, limit),
            "remarks": store.remarks(window.now_us),
        }


def _with_spend(engine: Engine, sessions: list[Row]) -> list[Row]:
    engine.placeholders.focus_on("session", [row["session"] for row in sessions])
    spend = {row["session"]: row for row in engine.rows(_SPEND)} if sessions else {}
    return [row | spend.get(row["session"], _NO_SPEND) for row in sessions]


def _take(rows: list[Row], column: str) -> int:
    """Removes a count that every row repeats, and returns it."""
    counts: list[int] = [row.pop(column) for row in rows]
    return counts[0] if counts else 0


def _newest(store: StoreView, query: str, limit: int) -> list[Row]:
    """SQLite's index finds the newest rows of a table of any size at once."""
    found = store.connection.execute(query, (limit,))
    names = [column[0] for column in found.description[1:]]
    return [{"occurred_at": maybe_datetime(at_us), **dict(zip(names, rest, strict=True))} for at_us, *rest in found]
