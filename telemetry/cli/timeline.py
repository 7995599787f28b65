"""`telemetry timeline`."""

from typing import Annotated

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.cli.signals import killed_by_ctrl_c
from telemetry.outputs.printing import show, show_remarks, terminal_width, write
lazy from telemetry.analytics.timeline import ticket_timeline
lazy from telemetry.outputs.gantt import to_gantt

_PIPED_WIDTH = 100


def timeline(
    ctx: typer.Context,
    ticket: Annotated[str, typer.Argument(metavar="TICKET", help="The ticket's key, in any letter case.")],
    since: options.Since = None,
    until: options.Until = None,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Draw a ticket's phases, pull requests and cost as a Gantt chart."""
    workspace = options.workspace(ctx)
    with killed_by_ctrl_c():
        answer = ticket_timeline(workspace, parse_window(workspace.config, since, until, tz, now), ticket)
    if (output := options.chosen(output, as_json)) == "table":
        write(to_gantt(answer, terminal_width() or _PIPED_WIDTH))
        show_remarks(answer.remarks)
    else:
        show(answer, output)
