"""Data to standard output, in the format asked for; everything else to standard error."""

import os
import shutil
import sys
from collections.abc import Iterable
from typing import Literal, TextIO

from msgspec import Struct, structs

from telemetry.answers import SCHEMA_VERSION, Answer, Remark
from telemetry.outputs.cells import printable
from telemetry.outputs.data import envelope, to_csv, to_json
from telemetry.outputs.tables import to_markdown, to_table

Format = Literal["table", "json", "csv", "markdown"]


def render(answer: Answer, output: Format) -> str:
    if output == "json":
        return to_json(envelope(answer))
    if output == "csv":
        return to_csv(answer.columns, answer.rows)
    return to_markdown(answer) if output == "markdown" else to_table(answer, terminal_width())


def terminal_width() -> int | None:
    """None if the output goes elsewhere and COLUMNS is not set."""
    return shutil.get_terminal_size(fallback=(0, 0)).columns or None


def show(answer: Answer, output: Format) -> None:
    """Prints an answer, then its remarks."""
    write(render(answer, output))
    show_remarks(answer.remarks)


def show_result(result: Struct, sentence: str, output: Format) -> None:
    """Prints what a command did: a sentence for people, or its counts for programs."""
    fields = structs.asdict(result)
    if output == "json":
        write(to_json({"schema_version": SCHEMA_VERSION, **fields}))
    elif output == "csv":
        write(to_csv([name for name in fields if name != "remarks"], [fields]))
    else:
        write(f"{sentence}\n")


def show_remarks(remarks: Iterable[Remark]) -> None:
    for remark in remarks:
        say(f"Note: {remark.message}")


def write(text: str) -> None:
    """Writes data as it is, except that a terminal is never sent a control character."""
    _send(sys.stdout, _printable_lines(text) if sys.stdout.isatty() else text)


def say(message: str) -> None:
    """Tells the user something that is not data."""
    _send(sys.stderr, _printable_lines(message) + "\n")


def _printable_lines(text: str) -> str:
    return "\n".join(printable(line.removesuffix("\r")) for line in text.split("\n"))


def _send(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough. The command carries on, so that its exit status is still its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
