"""`telemetry` by itself."""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.outputs.printing import show_remarks, write
from telemetry.outputs.summary import render_summary
lazy from telemetry.analytics.summary import summarise


def _print_version(asked: bool) -> None:
    if asked:
        write(f"telemetry {version('agent-telemetry')}\n")
        raise typer.Exit


def summary(
    ctx: typer.Context,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="Rows in each list of recent things.")] = 20,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """History and analytics for fleets of AI coding agents.

    Without a command, shows a summary of the store. New here? Try `telemetry demo`, then `telemetry ingest`.
    """
    if ctx.invoked_subcommand:
        return
    workspace = options.workspace(ctx)
    window = parse_window(workspace.config, tz=tz, now=now)
    found = summarise(workspace, limit, window)
    write(render_summary(found, options.chosen(output, as_json), window.zone))
    show_remarks(found["remarks"])
