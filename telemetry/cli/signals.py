"""What Ctrl-C and SIGTERM do to a command that runs for long."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from telemetry.cli.failures import fail


def interrupt_on_signals() -> None:
    """For watching, which ends cleanly on a `KeyboardInterrupt`."""
    for ending in (signal.SIGINT, signal.SIGTERM):  # a shell starts background jobs with SIGINT ignored
        signal.signal(ending, signal.default_int_handler)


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
