import json
import os
from pathlib import Path

import pytest

from telemetry.analytics.adhoc import run_sql
from telemetry.analytics.periods import parse_window
from telemetry.analytics.reports import run_report
from telemetry.analytics.summary import summarise
from telemetry.config import locate
from telemetry.ingest.run import ingest
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer

AMBIENT = ("TELEMETRY_", "CATALYST_", "CLAUDE_", "CODEX_", "XDG_", "ORCA_", "ANTHROPIC_", "GITHUB_", "GH_", "OTEL_")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Keeps every test away from this machine's own agent data, stores and credentials."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(AMBIENT)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    return home


class Fleet:
    """A folder of input files, with a store and a config of its own."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.root = folder / "in"
        self.db = folder / "store.db"
        self.config = folder / "config.toml"
        self.root.mkdir(parents=True)
        self.configure("")

    @property
    def workspace(self):
        return locate(self.db, self.config)

    def configure(self, toml):
        self.config.write_text(toml, encoding="utf-8")

    def write(self, name, content, mode="wb"):
        """Content is bytes, text, one JSON document (a dict) or JSON lines (a list)."""
        if not isinstance(content, str | bytes):
            content = "".join(json.dumps(each) + "\n" for each in (content if isinstance(content, list) else [content]))
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return path

    def append(self, name, content):
        return self.write(name, content, "ab")

    def ingest(self, *paths, labels=None):
        return ingest(self.workspace, list(paths) or [self.root], labels)

    def store(self, *facts, file=None, labels=None):
        """Writes facts without going through a file. Returns the number of rows added."""
        batch = Batch()
        batch.add(facts)
        with Writer(self.db) as writer, writer.transaction() as transaction:
            transaction.write(batch, file, labels)
            transaction.mark_fed()
        return transaction.added

    def report(self, name, by=None, since=None, until=None, tz=None, now=None, **options):
        workspace = self.workspace
        window = parse_window(workspace.config, since, until, tz, now)
        return run_report(workspace, name, window, by and by.split(","), **options)

    def column(self, name, by, column, **options):
        """One column of a report, by one dimension."""
        return {row[by]: row[column] for row in self.report(name, by, **options).rows}

    def sql(self, query, now=None, **params):
        workspace = self.workspace
        return run_sql(workspace, query, parse_window(workspace.config, now=now), params).rows

    def summary(self, limit=20):
        workspace = self.workspace
        return summarise(workspace, limit, parse_window(workspace.config))


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


@pytest.fixture
def new_fleet(tmp_path_factory):
    """Makes further fleets, for tests that compare several."""
    return lambda: Fleet(tmp_path_factory.mktemp("fleet"))
