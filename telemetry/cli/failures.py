"""How a command ends early: with one message that has a cause and a next step."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from telemetry.errors import TelemetryError, install_extra
from telemetry.outputs.printing import say


def fail(problem: BaseException) -> int:
    """Says what went wrong, and returns the exit status."""
    say(f"Error: {explain(problem)}")
    return 2


def explain(problem: BaseException) -> str:
    match problem:
        case KeyboardInterrupt():
            return "Interrupted. What was already stored is kept; run the command again to finish."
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
def needing_extra(name: str) -> Iterator[None]:
    """For the imports of a command that has an extra of its own name."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise TelemetryError(
            f"`telemetry {name}` needs the `{name}` extra, and {missing.name} is missing. {install_extra(name)}"
        ) from None
