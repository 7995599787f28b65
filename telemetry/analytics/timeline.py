"""What a ticket went through, in order, and what each step cost."""

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window
from telemetry.answers import Answer
from telemetry.config import Workspace

_BARS = """
    select *, cost_nano / 1e9 as cost_usd from timeline_bars
    where ($ticket is null or upper(ticket) = $ticket) and ($orchestrator is null or orchestrator = $orchestrator)
    order by min(started_at) over (partition by ticket), ticket,
        kind = 'spend', coalesce(started_at, ended_at), kind, ended_at, name, orchestrator
"""


def timeline(
    workspace: Workspace, window: Window, ticket: str | None = None, orchestrator: str | None = None
) -> Answer:
    """A row for each visit (`phase`), each pull request (`pr`), and the spend that is in no visit (`spend`)."""
    asked = {"ticket": ticket and ticket.strip().upper(), "orchestrator": orchestrator}
    with Engine(workspace, window, ["phase"]) as engine:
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
