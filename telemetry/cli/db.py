"""`telemetry db`."""

import sys
from typing import Annotated

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.outputs.printing import say, show

db = typer.Typer(help="Look after the store.", no_args_is_help=False)


@db.command()
def reprice(
    ctx: typer.Context,
    apply: Annotated[bool, typer.Option("--apply", help="Make the change, without asking.")] = False,
    tz: options.Zone = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Show what today's list prices would move, and with --apply move it."""
    from telemetry.statements.reprice import reprice

    workspace, output = options.workspace(ctx), options.chosen(output, as_json)
    window = parse_window(workspace.config, tz=tz)
    answer = reprice(workspace, window, apply)
    outdated = answer.params["rates"]
    if outdated or output != "table":
        show(answer, output)
    if not outdated:
        say("The stored rates are the same as today's list. There is nothing to move.")
        return
    if not apply and output == "table" and _confirmed("Move these figures?"):
        apply = reprice(workspace, window, apply=True).params["applied"]
    say(f"Rates replaced: {outdated:,}." if apply else "Nothing has moved. To move it, add --apply.")


def _confirmed(question: str) -> bool:
    """Asks only a person at a terminal."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return False
    try:
        return typer.confirm(question)
    except typer.Abort:
        return False
