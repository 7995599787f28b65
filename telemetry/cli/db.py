"""`telemetry db`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.outputs.printing import say, show
lazy from telemetry.statements.reprice import reprice
lazy from telemetry.upkeep.copies import backup, upgrade
lazy from telemetry.upkeep.merge import merge
lazy from telemetry.upkeep.prune import prune
lazy from telemetry.upkeep.verify import is_sound, verify

db = typer.Typer(help="Look after the store.", no_args_is_help=False)


@db.command("upgrade")
def upgrade_command(ctx: typer.Context, output: options.Output = "table", as_json: options.Json = False) -> None:
    """Bring the store to this release's schema after a backup, or create it. Any other command upgrades too."""
    show(upgrade(options.workspace(ctx)), options.chosen(output, as_json))


@db.command("verify")
def verify_command(ctx: typer.Context, output: options.Output = "table", as_json: options.Json = False) -> None:
    """Check the file, and that everything derived agrees with the facts. Exit 1 on a fault."""
    answer = verify(options.workspace(ctx))
    show(answer, options.chosen(output, as_json))
    if not is_sound(answer):
        raise typer.Exit(1)


@db.command("backup")
def backup_command(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where the copy goes.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Copy the store to one file, even while others write to it."""
    show(backup(options.workspace(ctx), Path(file).expanduser(), force), options.chosen(output, as_json))


@db.command("merge")
def merge_command(
    ctx: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Other stores. They are only read.")],
    skip_closed_weeks: Annotated[
        bool, typer.Option("--skip-closed-weeks", help="Take their records, but not the weeks that they closed.")
    ] = False,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Fold other stores into this one. What several of them hold counts once."""
    answer = merge(options.workspace(ctx), [Path(file).expanduser() for file in files], skip_closed_weeks)
    show(answer, options.chosen(output, as_json))


@db.command("prune")
def prune_command(
    ctx: typer.Context,
    before: Annotated[
        str | None, typer.Option(metavar="TIME", help="The cut-off: an instant, a date or an age. Default: 90d.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be dropped.")] = False,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Drop old heartbeats, payloads and vitals for good. Spend, visits and pull requests stay as they are."""
    workspace = options.workspace(ctx)
    answer = prune(workspace, parse_window(workspace.config, tz=tz, now=now), before, dry_run)
    show(answer, options.chosen(output, as_json))
    result = "Nothing was dropped." if dry_run else f"Freed: {answer.params['freed_bytes'] / 1e6:,.1f} MB."
    say(f"Cut-off: {answer.params['before']:%Y-%m-%d %H:%M} UTC. {result}")


@db.command("reprice")
def reprice_command(
    ctx: typer.Context,
    apply: Annotated[bool, typer.Option("--apply", help="Make the change, without asking.")] = False,
    tz: options.Zone = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Show what today's list prices would move, and with --apply move it."""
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
