"""Follows running sessions over server-sent events, a thread for each. Polls make up for whatever a stream misses."""

import socket
import threading
from contextlib import suppress
from queue import Empty, Queue
from typing import Any

import httpx2

from telemetry.pull.client import decode, stated_wait
from telemetry.pull.orca_api import SessionsApi
from telemetry.sources.orca import DELETED

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30.0
_LARGEST_FRAME_BYTES = 32 * 2**20  # a frame may hold an image

type Frame = tuple[str, Any]  # a session's id and one of its events


class Follower(threading.Thread):
    def __init__(self, api: SessionsApi, session_id: str, frames: Queue[Frame]) -> None:
        super().__init__(daemon=True)
        self._api, self._session_id, self._frames = api, session_id, frames
        self._ended = threading.Event()
        self._socket: socket.socket | None = None
        self._cursor = ""
        self._pause = _FIRST_PAUSE_SECONDS

    def run(self) -> None:
        while not self._ended.is_set():
            with suppress(httpx2.RequestError, httpx2.InvalidURL):
                self._listen()
            self._socket = None
            self._ended.wait(self._pause)
            self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)

    def stop(self) -> None:
        self._ended.set()
        if connection := self._socket:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # wakes the read that the thread waits in

    def _listen(self) -> None:
        path = f"/v1/sessions/{self._session_id}/events/stream"
        headers = {"Last-Event-ID": self._cursor} if self._cursor else {}
        with self._api.http.sse(path, headers=headers, max_event_size=_LARGEST_FRAME_BYTES) as stream:
            if not stream.response.is_success:
                self._pause = max(self._pause, stated_wait(stream.response) or 0)
                if stream.response.status_code == 400:
                    self._cursor = ""
                return
            self._socket = stream.response.extensions["network_stream"].get_extra_info("socket")
            if self._ended.is_set():
                return
            for frame in stream:
                if frame.event == "error":
                    return
                if frame.id != self._cursor and frame.id.isascii():
                    self._cursor, self._pause = frame.id, _FIRST_PAUSE_SECONDS
                if frame.event != "ping":
                    self._deliver(frame.data)

    def _deliver(self, data: str) -> None:
        with suppress(ValueError, RecursionError):  # the list has the same event, and rejects it if it is broken
            event = decode(data)
            self._frames.put((self._session_id, event))
            if isinstance(event, dict) and event.get("type") == DELETED:
                self._ended.set()


class Streams:
    """At most `limit` followers."""

    def __init__(self, api: SessionsApi, limit: int) -> None:
        self._api, self._limit = api, limit
        self._followers: dict[str, Follower] = {}
        self._frames: Queue[Frame] = Queue(maxsize=1000)

    def follow(self, running: list[str]) -> None:
        """Leaves the sessions that have stopped, and gives their places to the newest that are running."""
        for session_id in self._followers.keys() - set(running):
            self._followers.pop(session_id).stop()
        for session_id in reversed(running):
            if session_id not in self._followers and len(self._followers) < self._limit:
                self._followers[session_id] = Follower(self._api, session_id, self._frames)
                self._followers[session_id].start()

    def receive(self, seconds: float) -> list[Frame]:
        """The frames that have arrived, after waiting up to this long for the first."""
        try:
            first = self._frames.get(timeout=seconds)
        except Empty:
            return []
        return [first, *(self._frames.get_nowait() for _ in range(self._frames.qsize()))]

    def close(self) -> None:
        self.follow([])
