"""`telemetry ingest`: read files, folders or standard input into the store."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Annotated

import typer
lazy from rich import progress
lazy from rich.console import Console
lazy from rich.progress import Progress as Bar

from telemetry.cli import options
from telemetry.outputs.printing import say, show_remarks, show_result
lazy from telemetry.ingest import run
lazy from telemetry.ingest import watch as watching
lazy from telemetry.ingest.result import IngestResult, Progress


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
        for ending in (signal.SIGINT, signal.SIGTERM):  # a shell starts background jobs with SIGINT ignored
            signal.signal(ending, signal.default_int_handler)
        result = watching.watch(workspace, paths or (), labels, say)
    else:
        with progress_bar() as progress:
            result = run.ingest(workspace, paths or (), labels, progress)
    show_result(result, _as_text(result), options.chosen(output, as_json))
    show_remarks(result.remarks)
    if strict and result.rejected:
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """On a terminal, a bar that appears once there is something to read."""
    with ExitStack() as stack:

        @cache
        def bar() -> Bar:
            columns = "Reading", progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()
            started = stack.enter_context(progress.Progress(*columns, console=Console(stderr=True), transient=True))
            started.add_task("")
            return started

        def advance(done: int, total: int) -> None:
            bar().update(bar().task_ids[0], completed=done, total=total)

        yield advance if sys.stderr.isatty() else None


def _as_text(result: IngestResult) -> str:
    skipped = f", plus {result.skipped:,} of no known kind" if result.skipped else ""
    return f"Files: {result.files:,}{skipped}. Rows added: {result.added:,}. Rejected: {result.rejected:,}."
