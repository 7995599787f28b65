"""What publishing and compacting promise, with or without others at work on the same lake."""

import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from telemetry.analytics.periods import parse_window
from telemetry.api import Telemetry
from telemetry.errors import TelemetryError
from telemetry.facts import Context, Event, Request
from telemetry.lake import engine_maker
from telemetry.lake.compaction import compact_lake
from telemetry.lake.manifests import GRACE_SECONDS, Draft
from telemetry.lake.places import place_at
from telemetry.lake.publishing import publish
from telemetry.store.writer import Writer
from tests.lake.sightings import NOON

CONTEXT = Context("claude", session="s")


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


def request(name, output=1000, at_us=NOON):
    """A thousand of these tokens cost $0.025."""
    return Request(CONTEXT, at_us, name, "claude-opus-4-6", 0, output)


def add(fleet, lake, *facts):
    fleet.store(*facts)
    return publish(fleet.workspace, lake)


def value(lake, query="select sum(output_tokens) from spend"):
    return Telemetry().sql(query, lake=lake).iloc[0, 0]


def files(lake):
    return {path: path.read_bytes() for path in lake.rglob("*") if path.is_file()}


def age(lake):
    for path in files(lake):
        os.utime(path, (0, path.stat().st_mtime - GRACE_SECONDS - 60))


def test_only_what_is_new_is_added_and_no_file_changes(fleet, lake):
    add(fleet, lake, request("a"), request("b"), Event(CONTEXT, NOON, "start", id="e"))
    before = files(lake)
    assert add(fleet, lake, request("a")).rows == 0
    assert files(lake) == before
    assert add(fleet, lake, request("b", 3000), request("c")).rows == 2
    assert before.items() < files(lake).items()
    assert value(lake) == 5000


def test_a_copy_of_a_store_adds_no_rows(fleet, new_fleet, lake):
    add(fleet, lake, request("a"), Event(CONTEXT, NOON, "start", id="e"))
    add(new_fleet(), lake, Event(CONTEXT, NOON, "start", id="e"), request("a"))
    assert [len(list(lake.glob(f"data/{table}/*/*"))) for table in ("requests", "events")] == [1, 1]


def test_files_are_by_date_and_private(fleet, lake):
    add(fleet, lake, request("a"), request("b", at_us=NOON + 12 * 3600 * 10**6), request("c", at_us=None))
    assert sorted(os.listdir(lake / "data/requests")) == ["date=2026-07-01", "date=2026-07-02", "date=none"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in [lake, *lake.rglob("*")]} == {0o600, 0o700}
    assert value(lake, "select sum(cost_usd) from spend") == pytest.approx(0.075)


def test_a_folder_that_a_group_may_write_to_is_shared_with_it(fleet, lake):
    lake.mkdir()
    lake.chmod(0o775)
    add(fleet, lake, request("a"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in lake.rglob("*")} == {0o660, 0o770}


def test_a_publish_that_dies_shows_nothing_and_is_swept_up(fleet, lake, monkeypatch):
    add(fleet, lake, request("a"))
    before = set(files(lake))
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(Draft, "commit", lambda *_: 1 / 0)
        add(fleet, lake, request("b"))
    abandoned = set(files(lake)) - before
    assert value(lake) == 1000
    assert compact_lake(place_at(lake)) == (0, 0)
    age(lake)
    assert publish(fleet.workspace, lake, compact=True).deleted == len(abandoned) == 1
    assert value(lake) == 2000


def test_a_reader_keeps_its_view_while_others_publish_and_compact(fleet, lake):
    for name in "abc":
        add(fleet, lake, request(name))
    with engine_maker(lake)(fleet.workspace, parse_window(fleet.workspace.config), None) as reader:
        add(fleet, lake, request("d"))
        assert [compact_lake(place_at(lake)) for _ in range(2)] == [(4, 0), (0, 0)]
        assert reader.rows("select count(*) as n from spend") == [{"n": 3}]
    (lake / "data/notes.txt").write_text("someone else's")
    age(lake)
    add(fleet, lake, request("e", at_us=None))
    assert compact_lake(place_at(lake))[1] == 8  # four manifests, with a file of requests each
    assert (lake / "data/notes.txt").exists()
    assert publish(fleet.workspace, lake).files == 0
    assert value(lake) == 5000


def test_many_publish_and_compact_at_once(new_fleet, lake):
    def work(number, fleet):
        for step in range(2):
            fleet.store(request("shared"), request(f"{number}-{step}"))
            publish(fleet.workspace, lake, compact=True)

    fleets = [new_fleet() for _ in range(4)]
    for fleet in fleets:
        fleet.store(request("shared"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4), fleets))
    assert value(lake) == 9000


def test_a_label_can_change_change_back_and_go(fleet, lake):
    fleet.store(request("a"), file="f")
    for labels, team in [({"team": "x"}, "x"), ({"team": "y"}, "y"), ({"team": "x"}, "x"), ({}, "(unattributed)")]:
        fleet.store(request("a"), file="f", labels=labels)
        with Writer(fleet.db) as writer, writer.transaction() as transaction:
            transaction.relabel("f", labels)
        publish(fleet.workspace, lake)
        assert value(lake, "select team from spend") == team


def set_output_rate(fleet, usd_per_million):
    pico = usd_per_million and usd_per_million * 10**6
    with closing(sqlite3.connect(fleet.db)) as connection, connection:
        connection.execute("update rates set output_pico = ?1, input_pico = iif(?1, 1, null)", (pico,))


@pytest.mark.parametrize("rates", [(None, 10, 40), (40, 10, None)])
def test_a_known_price_beats_none_and_the_greater_wins(rates, new_fleet, lake):
    for number, rate in enumerate(rates):
        fleet = new_fleet()
        fleet.store(request(str(number)))
        set_output_rate(fleet, rate)
        publish(fleet.workspace, lake)
    assert value(lake, "select sum(cost_usd) from spend") == pytest.approx(3 * 0.04)


def test_a_stores_new_price_takes_the_place_of_its_old_one(fleet, lake):
    add(fleet, lake, request("a"))
    set_output_rate(fleet, 10)
    assert publish(fleet.workspace, lake).rows == 1
    assert value(lake, "select cost_usd from spend") == 0.01


def test_an_empty_store_makes_no_lake(lake):
    assert Telemetry().publish(lake).rows == 0
    assert not lake.exists()


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("manifests/*", b"{", "is damaged"),
        ("manifests/*", b'{"format": 1, "files": {"../other.parquet": [1, 1]}}', "is damaged"),
        ("manifests/*", b'{"format": 99}', "newer release"),
        ("data/requests/*/*", b"cut short", "missing or damaged"),
        ("data/requests/*/*", None, "missing or damaged"),
    ],
)
def test_a_damaged_lake_is_refused(pattern, content, message, fleet, lake):
    add(fleet, lake, request("a"))
    (path,) = lake.glob(pattern)
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(TelemetryError, match=message):
        Telemetry().report("spend", lake=lake)
