"""`telemetry close`."""

from typing import Annotated

import typer

from telemetry.analytics.periods import parse_period, parse_window
from telemetry.cli import options
from telemetry.outputs.printing import show_remarks, write
lazy from telemetry.outputs.statements import render_statement
lazy from telemetry.statements.closing import close_week
lazy from telemetry.statements.rows import to_answer


def close(
    ctx: typer.Context,
    week: Annotated[str, typer.Argument(metavar="WEEK", help="An ISO week, such as 2026-W27, or last.")],
    force: Annotated[
        bool, typer.Option("--force", help="Close it even if it has not ended, or the store was not fed since.")
    ] = False,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Freeze a week's statement for good. Later changes become corrections."""
    workspace = options.workspace(ctx)
    clock = parse_window(workspace.config, tz=tz, now=now)
    answer = to_answer(close_week(workspace, parse_period("week", week, clock.today), clock, force))
    write(render_statement(answer, options.chosen(output, as_json)))
    show_remarks(answer.remarks)
