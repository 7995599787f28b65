import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from telemetry.errors import StoreUnavailableError, TelemetryError
from telemetry.facts import Context, Event
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer

LOG = Context("catalyst")


def event(number):
    return Event(LOG, 1_780_304_400_000_000, "heartbeat", id=str(number))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.skipif(sys.platform == "win32", reason="no permission bits")
def test_the_store_and_its_cache_are_private(fleet):
    fleet.store(event(1))
    fleet.sql("select count(*) from events")
    written = [*fleet.folder.glob("store.db*"), *fleet.folder.glob("store.db-cache/*")]
    assert len(written) > 3
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in written} == {0}


@pytest.mark.parametrize("action", [lambda fleet: fleet.store(event(1)), lambda fleet: fleet.report("spend")])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda fleet: run_sql(fleet.db, "create table recipes (name)"), "not a telemetry store"),
        (lambda fleet: fleet.db.write_text("a shopping list\n" * 20), "not a telemetry store"),
        (lambda fleet: (fleet.store(), run_sql(fleet.db, "pragma user_version = 99")), "newer release"),
    ],
)
def test_what_is_not_a_store_of_this_release_is_refused_untouched(fleet, make, message, action):
    make(fleet)
    before = fleet.db.read_bytes()
    with pytest.raises(TelemetryError, match=message):
        action(fleet)
    assert fleet.db.read_bytes() == before


def test_reading_a_missing_store_creates_nothing(fleet):
    with pytest.raises(TelemetryError, match="no store at"):
        fleet.report("spend")
    assert not list(fleet.folder.glob("store.db*"))


def test_a_failed_transaction_stores_nothing(fleet):
    batch = Batch()
    batch.add([event(1)])
    with Writer(fleet.db) as writer, pytest.raises(KeyboardInterrupt), writer.transaction() as transaction:
        transaction.write(batch)
        raise KeyboardInterrupt
    assert fleet.summary()["events_count"] == 0


def test_a_second_writer_waits_and_then_says_so(fleet):
    first, second = Writer(fleet.db), Writer(fleet.db, patience=0.05)
    with first, second, first.transaction(), pytest.raises(StoreUnavailableError), second.transaction():
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_writer_follows_a_store_that_was_deleted_under_it(fleet):
    batch = Batch()
    batch.add([event(1)])
    with Writer(fleet.db) as writer:
        fleet.db.unlink()
        with writer.transaction() as transaction:
            transaction.write(batch)
    assert fleet.summary()["events_count"] == 1
