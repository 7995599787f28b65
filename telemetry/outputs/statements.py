"""A statement in each of its formats, as text or as a file."""

from pathlib import Path
from typing import Literal, get_args

from msgspec.structs import replace

from telemetry.analytics.periods import Period, Window
from telemetry.analytics.snapshot import view_of
from telemetry.answers import Answer
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.files import write_whole
from telemetry.outputs.data import envelope, to_json
from telemetry.outputs.printing import render
from telemetry.statements.ledger import draw_up
from telemetry.statements.rows import to_answer
lazy from telemetry.statements.focus import to_focus
lazy from telemetry.statements.workbook import to_workbook

Format = Literal["csv", "json", "xlsx", "focus", "table", "markdown"]

_SUFFIXES: dict[str, Format] = {".csv": "csv", ".json": "json", ".xlsx": "xlsx", ".md": "markdown", ".txt": "table"}


def format_of(path: Path, otherwise: Format = "csv") -> Format:
    """The format that a file's name asks for."""
    name, suffix = path.name.lower(), path.suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        raise TelemetryError(f"Cannot tell a format from the name {path.name}. Use .csv, .json or .xlsx, or --format.")
    return "focus" if name.endswith(".focus.csv") else _SUFFIXES.get(suffix, otherwise)


def export(
    workspace: Workspace, period: Period, clock: Window, output: Format, detail: bool, invoice_cents: int | None
) -> tuple[Answer, bytes]:
    """A period's statement, and its file's content."""
    if output not in get_args(Format):
        raise TelemetryError(f"There is no format {output!r}. Use one of {', '.join(get_args(Format))}.")
    with view_of(workspace) as store:
        statement = draw_up(store, period, clock)
        answer = to_answer(statement, detail, invoice_cents)
        if output == "xlsx":
            return answer, to_workbook(statement, draw_up(store, period.previous(), clock), invoice_cents)
    if output == "focus":
        charges = to_focus(statement, detail, invoice_cents)
        answer.remarks = charges.remarks
        return answer, render(charges, "csv").encode()
    return answer, render_statement(answer, output).encode()


def render_statement(answer: Answer, output: Literal["csv", "json", "table", "markdown"]) -> str:
    period, status = answer.params["period"], answer.params["status"]
    if output == "json":
        return to_json(envelope(answer) | {"period": period, "status": status})
    if output == "csv":
        return render(answer, output)
    return render(for_people(answer), output)


def for_people(answer: Answer) -> Answer:
    """With the period and the status once, in the title, and tokens as one figure."""
    period, status = answer.params["period"], answer.params["status"]
    hidden = ("period", "status", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    columns = [column for column in answer.columns if column not in hidden]
    return replace(answer, report=f"{status} statement {period}", columns=columns)


def save(content: bytes, path: Path, workspace: Workspace) -> None:
    """Replaces a file in one step, so that it is whole or as it was."""
    own = (workspace.db, workspace.config_path)
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in own):
        raise TelemetryError(f"{path} is the store or its config. Give --out another name.")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(content)
        else:
            write_whole(path.resolve(), content)
    except OSError as error:
        raise TelemetryError(f"Cannot write {path}: {error.strerror}. Give --out another place.") from None
