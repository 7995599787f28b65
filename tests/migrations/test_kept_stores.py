"""A store of each released schema must open whole. `keep_store.py` makes the next one."""

import json
import sqlite3
from contextlib import closing

import pytest

from telemetry import Telemetry
from telemetry.store.connect import VERSION
from tests.migrations.keep_store import NOW, STORES, answers
from tests.upkeep.stores import failed_checks, next_release


def restore(version, db):
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript((STORES / f"{version}.sql").read_text(encoding="utf-8"))
    return json.loads((STORES / f"{version}.json").read_text(encoding="utf-8"))


def check_figures(fleet):
    # Payments: one reply as OTel reported it, $0.055, and one priced, $0.01. Then a session's total and a run's copy.
    assert fleet.column("spend", "team", "cost_usd") == {"payments": 0.065, "(unattributed)": 0.25, "WEB": 2}
    assert fleet.column("phases", "phase", "total_seconds", now=NOW) == {"dispatched": 60, "implementing": 600}
    assert fleet.report("merge-latency", now=NOW).total["p50_seconds"] == 3600
    assert failed_checks(fleet.workspace) == {}


@pytest.mark.parametrize("one_more_revision", [False, True])
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_it_opens_with_every_row_and_the_same_answers(fleet, monkeypatch, version, one_more_revision):
    expected = restore(version, fleet.db)
    if one_more_revision:
        next_release(fleet.root, monkeypatch.setattr)
    check_figures(fleet)
    found = answers(fleet)
    assert found["statement"] == expected["statement"]
    assert found["rows"].items() >= expected["rows"].items()
    assert all(expected["rows"].values())


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_it_merges_whole(fleet, version):
    expected = restore(version, fleet.root / "old.db")
    Telemetry(fleet.db).merge(fleet.root / "old.db")
    check_figures(fleet)
    found = answers(fleet)
    assert found["statement"] == expected["statement"]
    differing = {table for table, rows in expected["rows"].items() if found["rows"][table] != rows}
    assert differing <= {"cursors", "occurrences", "settings"}
