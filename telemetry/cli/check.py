"""`telemetry check`."""

from typing import Annotated, Literal

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.outputs.checks import describe, readable
from telemetry.outputs.printing import show
lazy from telemetry.checks.run import has_passed, run_checks
lazy from telemetry.checks.webhook import send_alerts


def check(
    ctx: typer.Context,
    period: Annotated[
        Literal["current", "last"], typer.Option(help="Hold budgets to their current period, or the last whole one.")
    ] = "current",
    no_webhook: Annotated[bool, typer.Option("--no-webhook", help="Send no alerts, and remember none.")] = False,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Run the config's budgets and health rules. Exit 1 if any fails."""
    workspace, output = options.workspace(ctx), options.chosen(output, as_json)
    answer = run_checks(workspace, parse_window(workspace.config, tz=tz, now=now), period)
    if not no_webhook:
        answer.remarks += send_alerts(workspace, answer, describe)
    show(readable(answer) if output in ("table", "markdown") else answer, output)
    if not has_passed(answer):
        raise typer.Exit(1)
