"""The progress bar of an ingest."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

lazy from rich import progress
lazy from rich.console import Console

lazy from telemetry.ingest.result import Progress


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """On a terminal, a bar that appears once there is something to read."""
    with ExitStack() as stack:

        @cache
        def bar() -> progress.Progress:
            columns = "Reading", progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()
            started = stack.enter_context(progress.Progress(*columns, console=Console(stderr=True), transient=True))
            started.add_task("")
            return started

        def advance(done: int, total: int) -> None:
            bar().update(bar().task_ids[0], completed=done, total=total)

        yield advance if sys.stderr.isatty() else None
