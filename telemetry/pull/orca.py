"""Pulls sessions from Orca Agent Engine or Managed Agents, once or for as long as asked."""

import os
import threading
import time
from contextlib import closing, suppress

from telemetry.config import Workspace
from telemetry.errors import StoreUnavailableError
from telemetry.pull.client import ApiError, Notify
from telemetry.pull.journal import Journal, PullResult
from telemetry.pull.orca_api import SessionsApi, connect
from telemetry.pull.orca_poll import Poll
from telemetry.pull.orca_streams import Streams
from telemetry.store.writer import Writer

_SESSIONS_PER_SECOND = 100  # a page a second keeps a large workspace well inside the rate limits
_STOP_CHECK_SECONDS = 0.2


def pull_sessions(workspace: Workspace, source: str, notify: Notify = lambda _: None) -> PullResult:
    """Reads what is new in `orca` or `managed-agents`."""
    with closing(connect(source, os.environ, notify)) as api, Writer(workspace.db) as writer:
        journal = _journal(api, writer, PullResult())
        Poll(api, journal).run()
    return journal.result


def watch_sessions(
    workspace: Workspace,
    source: str,
    stop: threading.Event,
    interval: float,
    max_streams: int,
    notify: Notify = lambda _: None,
) -> PullResult:
    """Polls until `stop` is set or the user interrupts, and follows running sessions in between.

    A failure that may pass is waited out.
    """
    result = PullResult()
    with (
        suppress(KeyboardInterrupt),
        closing(connect(source, os.environ, notify)) as api,
        Writer(workspace.db) as writer,
        closing(Streams(api, max_streams)) as streams,
    ):
        journal = _journal(api, writer, result)
        while not stop.is_set():
            try:
                _round(api, journal, streams, stop, interval)
            except StoreUnavailableError as error:
                notify(str(error))
                stop.wait(interval)
    return result


def _round(api: SessionsApi, journal: Journal, streams: Streams, stop: threading.Event, interval: float) -> None:
    poll, added = Poll(api, journal), journal.result.added
    try:
        poll.run()
    except ApiError as error:
        if not error.transient:
            raise
        api.notify(f"{error} Still watching.")
        interval = max(interval, error.wait or 0)
    streams.follow(poll.running)
    next_poll = time.monotonic() + max(interval, len(poll.listed) / _SESSIONS_PER_SECOND)
    while not stop.is_set() and (left := next_poll - time.monotonic()) > 0:
        for session_id, event in streams.receive(min(left, _STOP_CHECK_SECONDS)):
            poll.take(session_id, event)
        journal.commit()
    if journal.result.added > added:
        api.notify(f"{len(poll.running)} running, {journal.result.added - added:,} rows added.")


def _journal(api: SessionsApi, writer: Writer, result: PullResult) -> Journal:
    return Journal(writer, f"{api.source} {api.base}", result)
