"""The upgrade path, tried with a revision that no release has."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from telemetry import Telemetry, TelemetryError, cli
from telemetry.store import connect
from tests.upkeep.stores import execute, failed_checks, next_release, request

OLD = connect.VERSION
NOTES = "select count(*) from pragma_table_info('contexts') where name = 'note'"


def state_of(db):
    return execute(db, f"select user_version, ({NOTES}), (select count(*) from requests) from pragma_user_version")[0]


@pytest.fixture
def old(fleet):
    fleet.store(request())
    return fleet


def test_a_report_upgrades_an_older_store_after_a_backup(old, monkeypatch):
    next_release(old.root, monkeypatch.setattr)
    left_by_a_kill = old.folder / f".store.db.v{OLD}.backup.x1.tmp"
    left_by_a_kill.touch()
    assert old.report("spend").total["cost_usd"] == 0.01
    assert state_of(old.db) == (OLD + 1, 1, 1)
    assert state_of(f"{old.db}.v{OLD}.backup") == (OLD, 0, 1)
    assert not left_by_a_kill.exists()
    assert failed_checks(old.workspace) == {}


def test_an_upgrade_outdates_the_cache(old, monkeypatch):
    assert old.report("spend").total["cost_usd"] == 0.01
    unnoticed = "op.execute('drop trigger requests_update'); op.execute('update requests set reported_nano = 1e9')"
    next_release(old.root, monkeypatch.setattr, unnoticed)
    assert old.report("spend").total["cost_usd"] == 1


def test_the_command_says_what_it_did(fleet, monkeypatch, capsys):
    def upgrade():
        assert cli.run(["db", "upgrade", "--json", "--db", str(fleet.db)]) == 0
        [row] = json.loads(capsys.readouterr().out)["rows"]
        return row["from_version"], row["version"], row["backup"]

    assert upgrade() == (None, OLD, None)
    next_release(fleet.root, monkeypatch.setattr)
    assert upgrade() == (OLD, OLD + 1, f"{fleet.db}.v{OLD}.backup")
    assert upgrade() == (OLD + 1, OLD + 1, None)


@pytest.mark.parametrize(
    ("step", "error"), [("1 / 0", ZeroDivisionError), ("op.execute('delete from contexts')", TelemetryError)]
)
def test_a_revision_that_fails_leaves_the_store_as_it_was(old, monkeypatch, step, error):
    tables = execute(old.db, "select * from sqlite_master")
    next_release(old.root, monkeypatch.setattr, step)
    with pytest.raises(error):
        Telemetry(old.db).upgrade()
    assert state_of(old.db) == state_of(f"{old.db}.v{OLD}.backup") == (OLD, 0, 1)
    assert execute(old.db, "select * from sqlite_master") == tables


def test_a_second_opener_waits_and_finds_nothing_to_do(old, monkeypatch):
    runs = Path(old.root, "runs")
    next_release(old.root, monkeypatch.setattr, f"import os, time; os.mkdir({str(runs)!r}); time.sleep(0.5)")
    with ThreadPoolExecutor(3) as threads:
        costs = list(threads.map(lambda _: old.report("spend").total["cost_usd"], range(3)))
    assert costs == [0.01] * 3
    assert runs.exists()  # a second run would have failed to make it
    assert state_of(f"{old.db}.v{OLD}.backup") == (OLD, 0, 1)
