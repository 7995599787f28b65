"""`telemetry doctor`."""

from datetime import tzinfo
from typing import Annotated, Literal

import typer

from telemetry.analytics.periods import parse_window
from telemetry.answers import Row
from telemetry.cli import options
from telemetry.outputs.cells import cell, heading, printable
from telemetry.outputs.data import to_json
from telemetry.outputs.printing import write
from telemetry.outputs.tables import grid
lazy from telemetry.doctor import Diagnosis, diagnose

SHOWN_CAUSES = 20


def doctor(
    ctx: typer.Context,
    tz: options.Zone = None,
    now: options.Now = None,
    output: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the findings.")] = "table",
    as_json: options.Json = False,
) -> None:
    """Say what is found and flowing, and what to do next."""
    workspace = options.workspace(ctx)
    window = parse_window(workspace.config, tz=tz, now=now)
    diagnosis = diagnose(workspace, window)
    as_json = options.chosen(output, as_json) == "json"
    write(to_json(diagnosis) if as_json else "\n\n".join(_sections(diagnosis, window.zone)) + "\n")


def _sections(found: Diagnosis, zone: tzinfo) -> list[str]:
    fed = f"{cell('last_at', found.last_ingest_at, zone)} ({zone})" if found.last_ingest_at else "never"
    facts = {"Store": found.db, "Config": found.config or "none", "Last ingest": fed}
    sections = [
        "\n".join(f"{name:13}{printable(str(value))}" for name, value in facts.items()),
        _table(found.sources, ["source", "status", "last_record_at", "age_seconds", "fed_by"], zone),
    ]
    if found.rejects:
        title = (
            f"Rejected records: the {SHOWN_CAUSES} commonest causes"
            if found.rejects[SHOWN_CAUSES:]
            else "Rejected records"
        )
        sections.append(f"{title}\n{_table(found.rejects[:SHOWN_CAUSES], ['count', 'cause', 'file', 'line'], zone)}")
    findings = "".join(f"\n- {printable(finding.message)}" for finding in found.findings)
    sections.append(f"To look at{findings}" if findings else "Nothing needs attention.")
    return sections + ["\n  ".join([recipe.purpose, *map(printable, recipe.lines)]) for recipe in found.setup]


def _table(rows: list[Row], columns: list[str], zone: tzinfo) -> str:
    return grid({column: heading(column) for column in columns}, rows, zone)
