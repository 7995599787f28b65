"""What a ticket went through, in order, and what each step cost."""

from difflib import get_close_matches

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window
from telemetry.answers import Answer
from telemetry.config import Workspace
from telemetry.errors import TelemetryError

_BARS = """
    select *, cost_nano / 1e9 as cost_usd from timeline_bars
    where ($ticket is null or upper(ticket) = $ticket) and ($orchestrator is null or orchestrator = $orchestrator)
    order by min(started_at) over (partition by ticket), ticket,
        kind = 'spend', coalesce(started_at, ended_at), kind, ended_at, name, orchestrator
"""
_TICKETS = "select distinct upper(ticket) as ticket from owners where ticket is not null order by ticket"


def timeline(
    workspace: Workspace, window: Window, ticket: str | None = None, orchestrator: str | None = None
) -> Answer:
    """A row for each visit (`phase`), each pull request (`pr`), and the spend that is in no visit (`spend`)."""
    asked = {"ticket": ticket and ticket.strip().upper(), "orchestrator": orchestrator}
    with Engine(workspace, window, ["phase"]) as engine:
        engine.placeholders.focus_on("ticket", [ticket.strip()] if ticket else _tickets_of(engine, orchestrator))
        engine.models.create(["timeline_bars"], as_views=True)
        columns, rows = engine.fetch(_BARS, asked)
        costs = [cost for row in rows if (cost := row.pop("cost_nano")) is not None]
        params = {name: value for name, value in asked.items() if value is not None} | window.params()
        return Answer(
            report="timeline",
            params=params | {"prices": "configured" if workspace.config.prices else "list"},
            data_through=engine.data_through,
            remarks=engine.store.remarks(window.now_us),
            columns=[column for column in columns if column != "cost_nano"],
            rows=rows,
            total={"cost_usd": sum(costs) / 1e9 if costs else None},
        )


def ticket_timeline(workspace: Workspace, window: Window, ticket: str) -> Answer:
    """The same for one ticket, which the store must know, though perhaps not in this window."""
    answer = timeline(workspace, window, ticket)
    if not answer.rows:
        with Engine(workspace, Window(window.zone, None, None, window.now_us), dimensions=()) as engine:
            known = [row["ticket"] for row in engine.rows(_TICKETS)]
        if (key := answer.params["ticket"]) not in known:
            raise TelemetryError(f"There is no ticket {key!r}. {_advice(key, known)}")
    return answer


def _tickets_of(engine: Engine, orchestrator: str | None) -> list[str]:
    found = "select distinct ticket from owners where orchestrator = $name and ticket is not null"
    return [row["ticket"] for row in engine.rows(found, {"name": orchestrator})] if orchestrator else []


def _advice(key: str, known: list[str]) -> str:
    if not known:
        return "The store has none: run `telemetry ingest`, and list your ticket_prefixes in the config."
    near = [each for each in known if each.rpartition("-")[2] == key][:3] or get_close_matches(key, known)
    offer = f"Did you mean {' or '.join(near)}? " if near else ""
    return f"{offer}`telemetry report tickets` lists them."
