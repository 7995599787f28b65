"""Listens on an address and runs the app until it is told to stop."""

import os
import signal
import socket
from collections.abc import Callable, Iterable

import uvicorn
from starlette.applications import Starlette

from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.web.app import create_app
from telemetry.web.committer import Committer
from telemetry.web.decoding import Decoder
from telemetry.web.guards import TOKEN_VARIABLE, Access
from telemetry.web.receiver import Receiver

_GRACE_SECONDS = 10


def serve(workspace: Workspace, host: str, port: int, names: Iterable[str], ready: Callable[[str], None]) -> None:
    """Calls `ready` with the URL once clients can connect. A signal ends it after the open requests."""
    access = Access(host, os.environ.get(TOKEN_VARIABLE), names)
    with listen(host, port) as listener, Committer(workspace.db) as committer, Decoder() as decoder:
        server = http_server(create_app(workspace, Receiver(decoder, committer), access))
        # Uvicorn raises the signal again once it has stopped. By default that would end the process on the spot.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        ready(url_of(listener))
        server.run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise TelemetryError(
            f"Cannot listen on port {port} of {host}: {cause}. Stop what uses it, or pass another --port or --host."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than exporters pause, so that none posts into a connection as it closes
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    app.state.is_stopping = lambda: server.should_exit  # or an open stream would use up the whole grace period
    return server
