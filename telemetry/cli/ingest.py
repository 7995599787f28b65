"""`telemetry ingest`: read files, folders or standard input into the store."""

from typing import Annotated

import typer

from telemetry.cli import options
from telemetry.cli.progress import progress_bar
from telemetry.cli.signals import interrupt_on_signals
from telemetry.outputs.printing import say, show_remarks, show_result
lazy from telemetry.ingest import run
lazy from telemetry.ingest import watch as watching
lazy from telemetry.ingest.result import IngestResult


def ingest(
    ctx: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files, folders, or - for standard input. Default: the usual locations."
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep reading as files change, until interrupted.")] = False,
    label: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="KEY=VALUE", help="Label these files, in place of their earlier labels."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if a record is rejected.")] = False,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Read what is new in agents' and orchestrators' files."""
    workspace, labels = options.workspace(ctx), dict(options.pairs("--label", label)) or None
    if watch:
        interrupt_on_signals()
        result = watching.watch(workspace, paths or (), labels, say)
    else:
        with progress_bar() as progress:
            result = run.ingest(workspace, paths or (), labels, progress)
    show_result(result, _as_text(result), options.chosen(output, as_json))
    show_remarks(result.remarks)
    if strict and result.rejected:
        raise typer.Exit(1)


def _as_text(result: IngestResult) -> str:
    skipped = f", plus {result.skipped:,} of no known kind" if result.skipped else ""
    return f"Files: {result.files:,}{skipped}. Rows added: {result.added:,}. Rejected: {result.rejected:,}."
