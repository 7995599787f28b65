"""Loopback stand-ins for the sessions API and for GitHub, written from their documentation."""

import hashlib
import json
import queue
import re
import threading
from collections import defaultdict
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

KEY = "orca_test-key-0123456789"
PRIVATE = "the launch codes are 8675309"


class Call(NamedTuple):
    path: str
    query: dict
    headers: object


class Reply(NamedTuple):
    status: int
    body: object = None
    headers: dict = {}  # noqa: RUF012


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        call = Call(url.path, dict(parse_qsl(url.query)), self.headers)
        self.server.calls.append(call)
        status, body, headers = self.server.fault(self.path) or self.server.answer(call)
        streamed = hasattr(body, "__next__")
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            for chunk in body if streamed else [body if isinstance(body, bytes) else json.dumps(body).encode()]:
                self.wfile.write(chunk)
        except OSError:
            pass
        finally:
            if streamed:
                body.close()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.faults, self.closing = [], [], False
        self.page_size = 2
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.closing = True
        self.shutdown()
        super().server_close()

    def fail(self, pattern, status, headers=None, body=None, times=1):
        """Gives this reply to the next requests whose path and query match."""
        self.faults += [(pattern, Reply(status, body, headers or {}))] * times

    def fault(self, target):
        for fault in self.faults:
            if re.search(fault[0], target):
                self.faults.remove(fault)
                return fault[1]
        return None

    def calls_to(self, pattern):
        return [call for call in self.calls if re.search(pattern, call.path)]


class SessionsServer(Server):
    """Orca, or with `managed` set, Managed Agents: that one wants its headers and cannot replay a stream."""

    def __init__(self, managed=False):
        super().__init__()
        self.managed, self.key = managed, KEY
        self.sessions, self.events, self.arrivals = {}, defaultdict(list), {}
        self.listeners = defaultdict(list)
        self.unlisted = set()

    def session(self, session_id, **fields):
        blank = {
            "id": session_id,
            "type": "session",
            "status": "idle",
            "title": PRIVATE,
            "metadata": {},
            "archived_at": None,
            "agent": {"id": "agt_1", "name": "triage", "system": PRIVATE, "model": {"id": "claude-sonnet-4-6"}},
            "stats": {"active_seconds": 0, "duration_seconds": 0},
            "usage": {},
            "created_at": at("08:00"),
            "updated_at": at("08:00"),
        }
        self.sessions[session_id] = self.sessions.get(session_id, blank) | fields

    def event(self, session_id, kind, time, listed=True, **fields):
        event = {"id": f"evt_{len(self.arrivals)}", "type": kind, "processed_at": at(time), **fields}
        self.arrivals[event["id"]] = at(time)
        if listed:
            self.events[session_id].append(event)
        self.push(session_id, f"event: {kind}\ndata: {json.dumps(event)}\n", cursor=len(self.arrivals))
        return event

    def span(self, session_id, time, listed=True, **usage):
        zero = dict.fromkeys(("input_tokens", "output_tokens", "cache_read_input_tokens"), 0)
        usage = zero | {"cache_creation_input_tokens": 0} | usage
        details = {"model_usage": usage, "model_request_start_id": "evt_s", "is_error": False}
        return self.event(session_id, "span.model_request_end", time, listed, **details)

    def error(self, session_id, time, retry_status):
        error = {"type": "model_overloaded_error", "message": PRIVATE, "retry_status": {"type": retry_status}}
        return self.event(session_id, "session.error", time, error=error)

    def push(self, session_id, frame, cursor=None):
        """Sends a frame to the session's open streams; None cuts them off."""
        if frame and cursor and not self.managed:
            frame = f"id: cursor-{cursor}\n{frame}"
        for listener in list(self.listeners[session_id]):
            listener.put(frame)

    def answer(self, call):
        headers = call.headers
        if (headers["x-api-key"] or (headers["Authorization"] or "").removeprefix("Bearer ")) != self.key:
            return failure(401, f"invalid key {headers['x-api-key']}")
        if self.managed and not (headers["anthropic-version"] and "managed-agents" in headers["anthropic-beta"]):
            return failure(400, "missing header")
        match call.path.split("/")[1:]:
            case ["v1", "sessions"]:
                archived = call.query.get("include_archived") == "true"
                shown = [s for s in self.sessions.values() if archived or not s["archived_at"]]
                shown = [s for s in shown if s["id"] not in self.unlisted]
                return self._page(shown if call.query.get("order") == "asc" else shown[::-1], call)
            case ["v1", "sessions", session_id] if session_id in self.sessions:
                return Reply(200, self.sessions[session_id])
            case ["v1", "sessions", session_id, "events"] if session_id in self.sessions:
                since = datetime.fromisoformat(call.query.get("created_at[gte]", "2000-01-01T00:00:00Z"))
                events = self.events[session_id]
                return self._page([e for e in events if datetime.fromisoformat(self.arrivals[e["id"]]) >= since], call)
            case ["v1", "sessions", session_id, "events", "stream"] if session_id in self.sessions:
                self.listeners[session_id].append(listener := queue.Queue())
                return Reply(200, self._stream(session_id, listener))
        return failure(404, "not found")

    def _page(self, records, call):
        start = int(call.query.get("page", "p0")[1:])
        end = start + min(self.page_size, int(call.query.get("limit", 100)))
        return Reply(200, {"data": records[start:end], "next_page": f"p{end}" if end < len(records) else None})

    def _stream(self, session_id, listener):
        try:
            while not self.closing:
                try:
                    frame = listener.get(timeout=0.02)
                except queue.Empty:
                    frame = 'event: ping\ndata: {"type": "ping"}\n' if self.managed else ":heartbeat\n"
                if frame is None:
                    return
                yield f"{frame}\n".encode()
        finally:
            self.listeners[session_id].remove(listener)


class GitHubServer(Server):
    def __init__(self):
        super().__init__()
        self.pulls, self.reviews = {}, defaultdict(list)

    def pull(self, number, updated, **fields):
        self.pulls[number] = rest_pull(number, updated_at=at(updated), **fields)

    def answer(self, call):
        if found := re.search(r"/repos/acme/shop/pulls/(\d+)/reviews$", call.path):
            return self._page(self.reviews[int(found[1])], call)
        if not call.path.endswith("/repos/acme/shop/pulls"):
            return Reply(404, {"message": "Not Found", "documentation_url": "https://docs.github.com/rest"})
        pulls = [pull for pull in self.pulls.values() if call.query.get("state", "open") in ("all", pull["state"])]
        field = "updated_at" if call.query.get("sort") == "updated" else "created_at"
        return self._page(sorted(pulls, key=lambda p: p[field], reverse=call.query.get("direction") == "desc"), call)

    def _page(self, records, call):
        number = int(call.query.get("page", 1))
        body = records[(number - 1) * self.page_size : number * self.page_size]
        headers = {"ETag": f'W/"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}"'}
        if call.headers["If-None-Match"] == headers["ETag"]:
            return Reply(304, b"", headers)
        if number * self.page_size < len(records):
            headers["Link"] = f'<{self.url}{call.path}?{urlencode(call.query | {"page": number + 1})}>; rel="next"'
        return Reply(200, body, headers)


def at(time):
    """An hour and minute on 6 July 2026."""
    return f"2026-07-06T{time}:00Z"


def micros(time):
    return int(datetime.fromisoformat(at(time)).timestamp()) * 10**6


def failure(status, message):
    return Reply(status, {"type": "error", "error": {"type": "api_error", "message": message}, "request_id": "req_1"})


def rest_pull(number, **fields):
    return {
        "url": f"https://api.github.com/repos/Acme/Shop/pulls/{number}",
        "html_url": f"https://github.com/Acme/Shop/pull/{number}",
        "number": number,
        "state": "open",
        "body": PRIVATE,
        "user": {"login": "ada", "type": "User"},
        "head": {"ref": f"pay-{number}-fix", "repo": None},
        "created_at": at("01:00"),
        "updated_at": at("01:00"),
        "closed_at": None,
        "merged_at": None,
        "merge_commit_sha": "0f3a",
    } | fields


def rest_review(number, login, time, **fields):
    return {
        "html_url": f"https://github.com/Acme/Shop/pull/{number}#pullrequestreview-1",
        "pull_request_url": f"https://api.github.com/repos/Acme/Shop/pulls/{number}",
        "user": {"login": login, "type": "User"},
        "body": PRIVATE,
        "state": "APPROVED",
        "submitted_at": at(time),
    } | fields
