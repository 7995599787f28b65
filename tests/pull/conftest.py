import json
import sqlite3
from contextlib import closing

import pytest
import tenacity.nap

from telemetry.cli import run
from tests.pull.servers import KEY, GitHubServer, SessionsServer


@pytest.fixture(autouse=True)
def no_proxy_for_loopback(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(tenacity.nap, "time", type("Clock", (), {"sleep": staticmethod(noted.append)}))
    return noted


@pytest.fixture
def orca(monkeypatch):
    with SessionsServer() as server:
        monkeypatch.setenv("ORCA_REGISTRY_URL", f"{server.url}/v1/")
        monkeypatch.setenv("ORCA_API_KEY", KEY)
        yield server


@pytest.fixture
def managed(monkeypatch):
    with SessionsServer(managed=True) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield server


@pytest.fixture
def github(monkeypatch):
    with GitHubServer() as server:
        monkeypatch.setenv("GITHUB_API_URL", f"{server.url}/api/v3")
        monkeypatch.setenv("GH_TOKEN", KEY)
        yield server


class Store:
    """A store of its own, driven through the command line."""

    def __init__(self, folder, capsys):
        self.db, self.config, self._capsys = folder / "store.db", folder / "telemetry.toml", capsys
        self.config.touch()
        self.said = ""

    def run(self, *args):
        status = run([*map(str, args), "--db", str(self.db), "--config", str(self.config)])
        printed, self.said = self._capsys.readouterr()
        assert KEY not in printed + self.said
        return status, printed

    def json(self, *args):
        status, printed = self.run(*args, "--json")
        assert status == 0, self.said
        return json.loads(printed)

    def error(self, *args):
        assert self.run(*args) == (2, "")
        return self.said

    def rows(self, query):
        with closing(sqlite3.connect(self.db)) as connection:
            return connection.execute(query).fetchall()

    def column(self, query):
        return [value for (value,) in self.rows(query)]

    def holds(self, text):
        return any(text.encode() in path.read_bytes() for path in self.db.parent.glob("store.db*") if path.is_file())


@pytest.fixture
def store(tmp_path, capsys):
    return Store(tmp_path, capsys)
