import json

import pytest

from telemetry import Telemetry, TelemetryError, cli
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer
from tests.upkeep.stores import execute, failed_checks, request


def test_a_backup_is_one_private_file_of_what_was_committed(fleet, new_fleet, capsys):
    copy, batch = new_fleet(), Batch()
    batch.add([request("msg_2")])
    before = set(copy.folder.iterdir())
    with Writer(fleet.db) as writer:
        fleet.store(request())  # stays in the log, since the store is open
        with writer.transaction() as transaction:
            transaction.write(batch)
            transaction.finish()
            assert cli.run(["db", "backup", str(copy.db), "--db", str(fleet.db), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == [{"file": str(copy.db), "bytes": copy.db.stat().st_size}]
    assert copy.report("spend").total["cost_usd"] == 0.01
    assert set(copy.folder.iterdir()) - before == {copy.db, copy.folder / "store.db-cache"}
    assert copy.db.stat().st_mode & 0o777 == 0o600
    assert failed_checks(copy.workspace) == {}


def test_only_force_replaces_a_file(fleet):
    fleet.store(request())
    target = fleet.write("notes.txt", "mine")
    with pytest.raises(TelemetryError, match="--force"):
        Telemetry(fleet.db).backup(target)
    assert target.read_text() == "mine"
    Telemetry(fleet.db).backup(target, force=True)
    assert execute(target, "select record_id from requests") == [("msg_1",)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("store.db", "the store itself"),
        ("store.db-wal", "the store itself"),
        ("in", "a folder"),
        ("in/live.db", "may be in use"),
        ("nowhere/copy.db", "Cannot write"),
    ],
)
def test_a_wrong_target_is_refused_even_with_force(fleet, name, cause):
    fleet.store(request())
    fleet.write("live.db-wal", "commits")
    with pytest.raises(TelemetryError, match=cause):
        Telemetry(fleet.db).backup(fleet.folder / name, force=True)


@pytest.mark.parametrize("command", ["backup copy.db", "verify", "prune"])
def test_a_missing_store_is_an_error_and_is_not_made(fleet, capsys, monkeypatch, command):
    monkeypatch.chdir(fleet.root)
    assert cli.run(["db", *command.split(), "--db", "store.db"]) == 2
    assert "no store" in capsys.readouterr().err
    assert list(fleet.root.iterdir()) == []
