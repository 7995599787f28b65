"""`telemetry mcp`."""

import typer

from telemetry.cli import options
from telemetry.cli.failures import needing_extra
from telemetry.cli.signals import killed_by_ctrl_c


def mcp(ctx: typer.Context) -> None:
    """Give an agent the summary, the reports and read-only SQL, over MCP.

    Speaks on standard input and output, so it is for an agent to start: `claude mcp add telemetry -- telemetry mcp`.
    """
    with needing_extra("mcp"):
        from telemetry.mcp.server import Server

    options.workspace(ctx)  # a broken config fails now, where the user sees it
    with killed_by_ctrl_c():
        Server(lambda: options.workspace(ctx)).run()
