"""How a command ends early: with one message that has a cause and a next step."""

import os
import signal
import socket
import threading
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
def killed_by_ctrl_c() -> Iterator[None]:
    """For work that only reads. DuckDB can hold the main thread for a whole query, so no Python handler would run."""
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    threading.Thread(target=_exit_on_ctrl_c, args=[signals], daemon=True).start()
    with wakeup:
        previous = signal.set_wakeup_fd(wakeup.fileno())
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            signal.set_wakeup_fd(previous)


def _exit_on_ctrl_c(signals: socket.socket) -> None:
    with signals:
        while arrived := signals.recv(64):
            if signal.SIGINT in arrived:
                os._exit(fail(KeyboardInterrupt()))


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """For the imports of a command that has an extra of its own name."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise TelemetryError(
            f"`telemetry {name}` needs the `{name}` extra, and {missing.name} is missing. {install_extra(name)}"
        ) from None
