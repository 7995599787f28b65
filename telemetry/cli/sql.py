"""`telemetry sql`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from telemetry.analytics.periods import parse_window
from telemetry.cli import options
from telemetry.cli.signals import killed_by_ctrl_c
from telemetry.config.loading import read_text
from telemetry.errors import TelemetryError
from telemetry.lake import engine_maker
from telemetry.outputs.printing import show
lazy from telemetry.analytics.adhoc import describe_views, run_sql


def sql(
    ctx: typer.Context,
    query: Annotated[str | None, typer.Argument(metavar="QUERY", help="One SELECT, in DuckDB's dialect.")] = None,
    file: Annotated[
        str | None,
        typer.Option("--file", "-f", metavar="FILE", help="Read the query from a file; - is standard input."),
    ] = None,
    param: Annotated[list[str] | None, typer.Option(metavar="K=V", help="Give $K a value. Repeatable.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="List the views and their columns.")] = False,
    lake: options.Lake = None,
    spark: options.Spark = None,
    since: options.Since = None,
    until: options.Until = None,
    tz: options.Zone = None,
    now: options.Now = None,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Query the store with read-only SQL.

    A query sees the window as $since and $until, and the clock as $now.
    """
    if (query is not None) + (file is not None) + schema != 1:
        raise TelemetryError("Give exactly one of a query in quotes, -f FILE, or --schema to list the views.")
    workspace = options.workspace(ctx)
    window = parse_window(workspace.config, since, until, tz, now)
    if file is not None:
        query = sys.stdin.read().removeprefix("\ufeff") if file == "-" else read_text(Path(file), "the query")
    make_engine = engine_maker(lake, spark)
    if query is None:
        answer = describe_views(workspace, make_engine)
    else:
        with killed_by_ctrl_c():
            answer = run_sql(workspace, query, window, dict(options.pairs("--param", param)), make_engine=make_engine)
    show(answer, options.chosen(output, as_json))
