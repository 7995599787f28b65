"""`telemetry export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from telemetry.analytics.periods import parse_week_or_month, parse_window
from telemetry.cli import options
from telemetry.errors import TelemetryError
from telemetry.outputs.printing import say, show_remarks, write
lazy from telemetry.outputs import statements
lazy from telemetry.statements.cents import parse_invoice


def export(
    ctx: typer.Context,
    week: Annotated[
        str | None, typer.Option("--week", metavar="WEEK", help="An ISO week, such as 2026-W27, or last.")
    ] = None,
    month: Annotated[
        str | None, typer.Option("--month", metavar="MONTH", help="A month, such as 2026-07, or last.")
    ] = None,
    output: Annotated[
        Literal["csv", "json", "xlsx", "focus", "table", "markdown"] | None,
        typer.Option("--format", help="Default: what the name of --out says, else csv."),
    ] = None,
    out: Annotated[str, typer.Option(metavar="FILE", help="Write to this file; - is standard output.")] = "-",
    detail: Annotated[bool, typer.Option("--detail", help="Split the rows by ticket and model.")] = False,
    invoice_total: Annotated[
        str | None, typer.Option(metavar="USD", help="Add each row's share of a real bill or a subscription.")
    ] = None,
    tz: options.Zone = None,
    now: options.Now = None,
    as_json: options.Json = False,
) -> None:
    """Write a week's or a month's cost statement."""
    workspace = options.workspace(ctx)
    clock = parse_window(workspace.config, tz=tz, now=now)
    period = parse_week_or_month(week, month, clock.today)
    path = None if out == "-" else Path(out).expanduser()
    if path:
        output = output or statements.format_of(path, "json" if as_json else "csv")
    elif output == "xlsx":
        raise TelemetryError(f"A workbook needs a file. Add --out {period.name}.xlsx.")
    else:
        output = "json" if as_json else output or "csv"
    answer, content = statements.export(workspace, period, clock, output, detail, parse_invoice(invoice_total))
    if path:
        statements.save(content, path, workspace)
        say(f"Wrote the {answer.params['status']} statement of {period.name} to {path}.")
    if as_json or not path:
        write(statements.render_statement(answer, "json") if path else content.decode())
    show_remarks(answer.remarks)
