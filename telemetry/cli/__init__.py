"""The `telemetry` command. A subcommand is a function, or a `typer.Typer` of several, and one line in `COMMANDS`.

`cli/report.py` is the model. Every command gets `--db` and `--config` without declaring them, fails by raising
`TelemetryError`, and exits 1 by raising `typer.Exit(1)`. `--help` imports them all, so their imports are lazy.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence

lazy from telemetry.cli.dispatch import run_command
lazy from telemetry.cli.failures import fail

COMMANDS = {
    "ingest": "telemetry.cli.ingest:ingest",
    "pull": "telemetry.cli.pull:pull",
    "report": "telemetry.cli.report:report",
    "check": "telemetry.cli.check:check",
    "serve": "telemetry.cli.serve:serve",
    "sql": "telemetry.cli.sql:sql",
    "timeline": "telemetry.cli.timeline:timeline",
    "mcp": "telemetry.cli.mcp:mcp",
    "export": "telemetry.cli.export:export",
    "close": "telemetry.cli.close:close",
    "publish": "telemetry.cli.publish:publish",
    "db": "telemetry.cli.db:db",
    "doctor": "telemetry.cli.doctor:doctor",
    "demo": "telemetry.cli.demo:demo",
}


def main() -> None:
    """Runs as a process of its own."""
    # Imports make many objects and no garbage, so the default threshold collects many times for nothing.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    status = run(sys.argv[1:])
    gc.freeze()  # spares the collections at exit
    sys.exit(status)


def run(args: Sequence[str]) -> int:
    """Runs one command line and returns its exit status."""
    try:
        return run_command(COMMANDS, list(args))
    except (Exception, KeyboardInterrupt) as problem:
        if os.environ.get("TELEMETRY_DEBUG"):
            raise
        return fail(problem)
