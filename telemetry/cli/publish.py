"""`telemetry publish`."""

from typing import Annotated

import typer

from telemetry.cli import options
from telemetry.outputs.printing import show_result
lazy from telemetry.lake import publishing


def publish(
    ctx: typer.Context,
    lake: Annotated[str, typer.Argument(metavar="DIR", help="A folder, or s3://BUCKET/PREFIX.")],
    compact: Annotated[bool, typer.Option("--compact", help="Then fold the lake's small files together.")] = False,
    output: options.Output = "table",
    as_json: options.Json = False,
) -> None:
    """Add what is new in the store to a lake of Parquet files, which many machines can share."""
    result = publishing.publish(options.workspace(ctx), lake, compact)
    text = f"Rows added: {result.rows:,}. Files added: {result.files:,}."
    if compact:
        text += f" Files compacted: {result.compacted:,}. Expired files deleted: {result.deleted:,}."
    show_result(result, text, options.chosen(output, as_json))
