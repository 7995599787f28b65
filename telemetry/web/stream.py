"""`/events`: server-sent events for whatever any process stores.

Each client has a position of its own and reads the store when it is ready for more. So nothing is queued for a slow
one, and no transaction stays open while it is waited for.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from telemetry.analytics import news
from telemetry.analytics.periods import parse_window
from telemetry.analytics.snapshot import view_of
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.store.connect import reading
from telemetry.web.asking import Asked

POLL_SECONDS = 0.15
PULSE_SECONDS = 15  # proxies drop a connection that stays silent


async def events(request: Request) -> Response:
    asked = Asked(request, ("kind", "name", "where", "after"))
    wanted = news.interest(asked.words("kind"), asked.texts("name"), asked.where)
    workspace, resumed = asked.workspace, request.headers.get("last-event-id") or asked.text("after")
    start = await run_in_threadpool(_present, workspace)
    if resumed:  # another store's id may lie past this one's end
        start = tuple(map(min, start, news.parse_position(resumed), strict=True))
    messages = _messages(workspace, wanted, start, request.app.state.is_stopping)
    return StreamingResponse(messages, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _messages(
    workspace: Workspace, wanted: news.Interest, position: news.Position, is_stopping: Callable[[], bool]
) -> AsyncIterator[bytes]:
    # An id without data lets a client resume from here even if it has not received a record yet.
    yield b"retry: 1000\n" + _mark(position)
    spoke = time.monotonic()
    with suppress(TelemetryError):  # the store is gone or busy: the client connects again, and misses nothing
        while not is_stopping():
            text, reached = await run_in_threadpool(_read, workspace, wanted, position)
            if text or time.monotonic() - spoke > PULSE_SECONDS:
                yield text or _mark(reached)
                spoke = time.monotonic()
            if reached == position:
                await asyncio.sleep(POLL_SECONDS)
            position = reached


def _present(workspace: Workspace) -> news.Position:
    with reading(workspace.db) as connection:
        return news.present(connection)


def _read(workspace: Workspace, wanted: news.Interest, position: news.Position) -> tuple[bytes, news.Position]:
    if _present(workspace) == position:
        return b"", position
    with view_of(workspace) as store:
        records, reached = news.read_after(store, parse_window(workspace.config), position, wanted)
    lines = (b"id: %s\ndata: %s\n\n" % (record.pop("id").encode(), msgspec.json.encode(record)) for record in records)
    return b"".join(lines), reached


def _mark(position: news.Position) -> bytes:
    return f"id: {news.position_text(position)}\n\n".encode()
