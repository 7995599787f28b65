"""How a command ends early: with one message that has a cause and a next step, or quietly on Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from telemetry.errors import TelemetryError


def explain(problem: Exception) -> str:
    match problem:
        case TelemetryError():
            return str(problem)
        case typer.TyperException():
            command = getattr(getattr(problem, "ctx", None), "command_path", "telemetry")
            cause = problem.format_message()
            return f"{cause}{'' if cause.endswith(('.', '?')) else '.'} See `{command} --help`."
        case OSError(strerror=str(cause)):
            place = f": {problem.filename}" if problem.filename else ""
            return f"{cause}{place}. Check the path, its permissions and the free space, then try again."
        case MemoryError():
            return "Out of memory. Ask for less, such as a shorter window, or free some memory."
    return f"Unexpected {type(problem).__name__}: {problem}. Set TELEMETRY_DEBUG=1 for a traceback to report."


@contextmanager
def killed_by_ctrl_c() -> Iterator[None]:
    """For work that only reads. DuckDB can hold the main thread for a whole query, so no Python handler would run."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """For the imports of a command that has an extra of its own name."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise TelemetryError(
            f"`telemetry {name}` needs the `{name}` extra, and {missing.name} is missing. "
            f"Install the package again with `[{name}]`."
        ) from None
