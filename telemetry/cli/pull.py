"""`telemetry pull`."""

import threading
from typing import Annotated

import typer

from telemetry.cli import options
from telemetry.cli.signals import interrupt_on_signals
from telemetry.outputs.printing import Format, say, show_result
lazy from telemetry.pull.github import pull_github
lazy from telemetry.pull.journal import PullResult
lazy from telemetry.pull.orca import pull_sessions, watch_sessions

pull = typer.Typer(help="Read sessions or pull requests from an HTTP API.", no_args_is_help=False)

Watch = Annotated[bool, typer.Option("--watch", help="Keep polling, and follow running sessions live.")]
Interval = Annotated[float, typer.Option(metavar="SECONDS", min=0.1, max=86_400, help="The pause between polls.")]
MaxStreams = Annotated[int, typer.Option(metavar="N", min=0, max=64, help="How many sessions to follow live at once.")]


@pull.command("orca", help="Read sessions from ORCA_REGISTRY_URL, with ORCA_API_KEY or ORCA_ACCESS_TOKEN.")
@pull.command("managed-agents", help="Read Managed Agents sessions, with ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.")
def sessions(
    ctx: typer.Context,
    watch: Watch = False,
    interval: Interval = 10,
    max_streams: MaxStreams = 8,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    workspace, source = options.workspace(ctx), str(ctx.command.name)
    if watch:
        interrupt_on_signals()
        result = watch_sessions(workspace, source, threading.Event(), interval, max_streams, say)
    else:
        result = pull_sessions(workspace, source, say)
    _show(result, "sessions", options.chosen(output, as_json))


@pull.command()
def github(
    ctx: typer.Context,
    repos: Annotated[list[str], typer.Argument(metavar="OWNER/REPO...", help="Or HOST/OWNER/REPO, or a URL.")],
    reviews: Annotated[bool, typer.Option(help="Read reviews, at one request for each changed pull request.")] = True,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Read pull requests and their reviews, with GH_TOKEN or GITHUB_TOKEN."""
    result = pull_github(options.workspace(ctx), repos, reviews, say)
    _show(result, "pull requests", options.chosen(output, as_json))


def _show(result: PullResult, what: str, output: Format) -> None:
    show_result(result, f"{what.capitalize()} listed: {result.listed:,}. Rows added: {result.added:,}.", output)
    if result.rejected:
        say(f"Records rejected: {result.rejected:,}. `telemetry sql 'select * from rejects'` says why.")
