"""`telemetry report`."""

from typing import Annotated, Literal

import typer

from telemetry.analytics.periods import parse_window
from telemetry.arguments import words
from telemetry.cli import options
from telemetry.cli.progress import progress_bar
from telemetry.cli.signals import killed_by_ctrl_c
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.lake import engine_maker
from telemetry.outputs.printing import Format, show, show_remarks, write
lazy from telemetry.analytics.reports import list_reports, run_report
lazy from telemetry.ingest.run import ingest
lazy from telemetry.outputs.html import to_html


def report(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The report. Leave it out to list them.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="A,B", help="The dimensions to group by.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="DIM=VALUE", help="Keep only what has this value. Repeatable.")
    ] = None,
    sort: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Order by a column, largest figure first. +COLUMN rises; -COLUMN falls."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Show the first rows. The total covers all."),
    ] = None,
    compare: Annotated[Literal["previous"] | None, typer.Option(help="Compare with the period before.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ingest the default and configured places first.")] = False,
    lake: options.Lake = None,
    spark: options.Spark = None,
    since: options.Since = None,
    until: options.Until = None,
    tz: options.Zone = None,
    now: options.Now = None,
    output: Annotated[
        Literal[Format, "html"], typer.Option("--format", help="How to print the answer. html has a chart.")
    ] = "table",
    as_json: options.Json = False,
) -> None:
    """Run a report, such as spend or phases, or list them all."""
    workspace = options.workspace(ctx)
    window = parse_window(workspace.config, since, until, tz, now)
    filters = options.pairs("--where", where)
    if fresh and lake is not None:
        raise TelemetryError("--fresh feeds the store, which --lake ignores. Run `telemetry publish` to feed the lake.")
    if fresh:
        _ingest(workspace)
    if name is None:
        answer = list_reports(workspace)
    else:
        with killed_by_ctrl_c():
            engine = engine_maker(lake, spark)
            answer = run_report(workspace, name, window, words(by or ()), filters, sort, limit, bool(compare), engine)
    if output != "html" or as_json:
        show(answer, "json" if output == "html" else options.chosen(output, as_json))
    else:
        write(to_html(answer))
        show_remarks(answer.remarks)


def _ingest(workspace: Workspace) -> None:
    with progress_bar() as progress:
        result = ingest(workspace, (), None, progress)
    show_remarks(result.remarks)
