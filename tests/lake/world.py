"""One fleet that is held by one store, and by three overlapping ones that have published to a lake."""

from datetime import UTC, datetime
from random import Random

import pytest
from msgspec.structs import replace

from telemetry import demo
from telemetry.analytics import catalog
from telemetry.analytics.periods import parse_window
from telemetry.analytics.together import Question, run_reports
from telemetry.config import locate
from telemetry.ingest.run import ingest
from telemetry.lake import engine_maker
from telemetry.lake.publishing import publish
from telemetry.upkeep.merge import merge
from tests import test_every_dollar_once as told
from tests.conftest import Fleet

NOW = datetime(2026, 6, 10, tzinfo=UTC)
PRICES = '\n[[prices]]\nmodel = "claude-[os]*"\nmultiplier = 0.85\n'
REPORTS = sorted(catalog.names("reports"))
QUESTIONS = {name: Question(name) for name in REPORTS} | {
    "spend in detail": Question("spend", ["week", "month", "session", "model", "host", "repo", "branch", "phase"]),
    "filtered": Question("spend", ["day", "label:team"], [("ticket", "pay-[1-5]*"), ("agent", "claude*")]),
}


class World:
    """`merged` is a store into which the three were merged."""

    def __init__(self, folder):
        built = demo.build(folder, NOW)
        built.config_path.write_text(built.config_path.read_text(encoding="utf-8") + PRICES, encoding="utf-8")
        self.workspace, self.lake = locate(built.db, built.config_path), folder / "lake"
        extra = Fleet(folder / "extra")
        for number, sources in enumerate([told.WHOLE + told.PARTIAL, told.WHOLE[:2], told.PARTIAL, [told.signal]]):
            for source in sources:
                extra.write(*source(told.Session(900 + number, [100, 2000, 30])))
        extra.append(told.transcript(told.Session(900, []))[0], "{broken\n")
        ingest(self.workspace, [extra.root])

        random, shares = Random(1), [[], [], []]
        for path in sorted([*(folder / "fleet").rglob("*.json*"), *extra.root.rglob("*.json*")]):
            for share in random.sample(shares, random.choice([1, 2])):
                share.append(path)
        for number, share in enumerate(shares):
            store = replace(self.workspace, db=folder / f"share-{number}.db")
            ingest(store, share)
            publish(store, self.lake, compact=number == 2)
        self.merged = replace(self.workspace, db=folder / "merged.db")
        merge(self.merged, sorted(folder.glob("share-*.db")))

    def engine(self, lake=None, spark=None, **window):
        return engine_maker(lake, spark)(self.workspace, parse_window(self.workspace.config, now=NOW, **window), None)

    def answers(self, lake=None, spark=None, questions=QUESTIONS, **window):
        with self.engine(lake, spark, **window) as engine:
            return run_reports(engine, questions)


def assert_same_rows(found, expected):
    """A sum of floats may differ in its last bits with the order of its terms. All else is equal."""
    assert len(found) == len(expected)
    for row, wanted in zip(found, expected, strict=True):
        assert row == {
            k: pytest.approx(v, rel=1e-12, abs=2e-9) if isinstance(v, float) else v for k, v in wanted.items()
        }


def assert_same(found, expected):
    assert (found.columns, found.remarks) == (expected.columns, expected.remarks)
    assert found.data_through == expected.data_through
    assert_same_rows([*found.rows, found.total], [*expected.rows, expected.total])
