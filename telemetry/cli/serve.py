"""`telemetry serve`."""

from typing import Annotated

import typer

from telemetry.cli import options
from telemetry.cli.failures import needing_extra
from telemetry.outputs.printing import say


def serve(
    ctx: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. Any address but loopback needs TELEMETRY_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="Listen on this port; 0 picks one.")] = 4318,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Also answer under this host name. Repeatable.")
    ] = None,
) -> None:
    """Serve the dashboard and the reports, and receive OpenTelemetry over OTLP/HTTP.

    Runs until interrupted. Open the address that it prints in a browser. A batch is acknowledged once it is on disk.
    """
    with needing_extra("serve"):
        from telemetry.web import server

    workspace = options.workspace(ctx)
    server.serve(workspace, host, port, allow_host or (), lambda url: say(f"Listening on {url} for {workspace.db}"))
