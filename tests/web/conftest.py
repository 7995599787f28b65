"""A real server on a loopback port, in a thread of the test's process."""

import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from telemetry.config import Config, Workspace
from telemetry.store.connect import reading
from telemetry.web.app import create_app
from telemetry.web.committer import Committer
from telemetry.web.decoding import Decoder
from telemetry.web.guards import Access
from telemetry.web.receiver import Receiver
from telemetry.web.server import http_server, listen, url_of
from tests.web.small_fleet import fill


class Served:
    def __init__(self, db, committer, listener, http):
        self.db, self.committer, self.http = db, committer, http
        self.url, self.port = url_of(listener), listener.getsockname()[1]

    def call(self, method, path, body=None, headers=None):
        """The reply, with its `body`."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=20)) as connection:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply

    def post(self, body, signal="logs", kind="application/json", headers=None):
        return self.call("POST", f"/v1/{signal}", body, {"Content-Type": kind, **(headers or {})})

    def stored(self, query):
        with reading(self.db) as connection:
            return connection.execute(query).fetchall()

    def count(self, table):
        return self.stored(f"select count(*) from {table}")[0][0]


@pytest.fixture
def start(tmp_path):
    """Starts a server. It listens on loopback whatever address its `access` was made for."""
    with ExitStack() as stack:

        def start(access=None, workspace=None):
            workspace = workspace or Workspace(tmp_path / "store.db", True, Config())
            db = workspace.db
            committer = stack.enter_context(Committer(db, patience=0.1))
            listener = stack.enter_context(listen("127.0.0.1", 0))
            receiver = Receiver(stack.enter_context(Decoder()), committer)
            server = http_server(create_app(workspace, receiver, access or Access("127.0.0.1")))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return Served(db, committer, listener, server)

        yield start


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def served(start, fleet):
    return start(workspace=fill(fleet).workspace)
