import json
import os
import re
import shutil
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import pytest

from telemetry import Telemetry, TelemetryError, cli, demo
from telemetry.facts import Context, Event, Vitals
from telemetry.upkeep import prune
from tests.sources.catalyst_records import DAY, change, flat, iso, micros
from tests.upkeep.stores import execute, failed_checks

CUT_OFF = iso(DAY)
SWARM = Context("castellan")


@pytest.fixture
def logged(fleet):
    """Three heartbeats and a change before the cut-off, and one of each from it on."""
    beats = [flat(at, "heartbeat") for at in (10, 10, DAY - 1, DAY)]
    fleet.write("log.jsonl", [change(0, "a", "implementing"), change(DAY, "implementing", "done"), *beats])
    fleet.ingest()
    fleet.store(*(Vitals(SWARM, at_us, 0.5, None, None, None) for at_us in (None, micros(DAY), micros(0))))
    return fleet


def kept(fleet):
    events = fleet.sql("select name, payload is not null as has_payload from events order by occurred_at, name")
    return [tuple(row.values()) for row in events], fleet.summary()["vitals_count"]


PRUNED = [("worker-status-change", False), ("heartbeat", False), ("worker-status-change", True)], 2


def test_only_bulk_from_before_the_cut_off_goes(logged, capsys, monkeypatch):
    monkeypatch.setattr(prune, "ROWS_AT_ONCE", 2)
    before, command = kept(logged), ["db", "prune", "--before", CUT_OFF, "--json", "--db", str(logged.db)]
    for options, after in ((["--dry-run"], before), ([], PRUNED)):
        assert cli.run(command + options) == 0
        dropped = {row["bulk"]: row["dropped"] for row in json.loads(capsys.readouterr().out)["rows"]}
        assert dropped == {"heartbeats": 3, "event payloads": 1, "snapshot contents": 0, "vitals": 1}
        assert kept(logged) == after
    assert execute(logged.db, "select count(*) from occurrences") == [(3,)]
    assert failed_checks(logged.workspace) == {}


def test_neither_reading_again_nor_a_merge_nor_an_earlier_cut_off_undoes_it(logged, tmp_path):
    store = Telemetry(logged.db)
    store.backup(tmp_path / "whole.db")
    store.prune(before=CUT_OFF)
    assert store.prune(before="2020-01-01").attrs["remarks"][0]["code"] == "pruned_further"
    execute(logged.db, "delete from cursors")
    assert logged.ingest().added == 0
    assert store.merge(tmp_path / "whole.db").attrs["total"] == {"added": 0}
    assert kept(logged) == PRUNED
    assert failed_checks(logged.workspace) == {}


def test_merging_a_pruned_store_takes_nothing_away(logged, new_fleet):
    whole, before = new_fleet(), kept(logged)
    Telemetry(logged.db).backup(whole.db)
    Telemetry(logged.db).prune(before=CUT_OFF)
    for order in ((logged, whole), (whole, logged)):
        Telemetry((target := new_fleet()).db).merge(*(other.db for other in order))
        assert kept(target) == before


def test_ids_keep_rising_when_the_newest_rows_were_dropped(fleet):
    def events(name, count, at):
        return [Event(SWARM, micros(at), name, id=f"{name}{at}-{number}") for number in range(count)]

    fleet.store(*events("note", 1, 0), *events("heartbeat", 3, 0))
    Telemetry(fleet.db).prune(before=CUT_OFF)
    for count, at in ((5, DAY), (1, DAY + 1)):
        assert fleet.store(*events("note", count, at), *events("heartbeat", 2, 1)) == count
    ids = [each for (each,) in execute(fleet.db, "select id from events order by at_us, id")]
    assert ids == sorted(ids)
    assert ids[0] == 1 and ids[1] > 4
    assert fleet.sql("select count(*) as n from events") == [{"n": 7}]
    assert failed_checks(fleet.workspace) == {}


def test_the_space_comes_back_from_the_store_and_its_cache(fleet):
    fleet.store(*(Event(SWARM, micros(0), "heartbeat", id=str(number)) for number in range(20_000)))
    fleet.sql("select count(*) from events")
    cached = list((fleet.folder / "store.db-cache").glob("*events-*"))
    for path in cached:
        os.utime(path, (0, 0))
    before = fleet.db.stat().st_size
    freed = Telemetry(fleet.db).prune(before=CUT_OFF).attrs["params"]["freed_bytes"]
    assert freed == before - fleet.db.stat().st_size > 0.8 * before
    assert cached and not any(path.exists() for path in cached)


def test_the_default_keeps_90_days_and_the_future_is_refused(logged):
    store = Telemetry(logged.db)
    with pytest.raises(TelemetryError, match="in the future"):
        store.prune(before="2999-01-01")
    assert store.prune(now=iso(90 * DAY)).attrs["total"] == {"dropped": 0}
    store.prune(now=iso(91 * DAY))
    assert kept(logged) == PRUNED


def test_spend_visits_pull_requests_workers_and_closed_weeks_do_not_change(fleet):
    now = datetime(2026, 1, 14, 12, tzinfo=UTC)
    shutil.copy(demo.build(fleet.root, now).db, fleet.db)
    store = Telemetry(fleet.db)
    store.close("2026-W02")

    def answers():
        reports = [store.report(name, now=now) for name in ("spend", "phases", "merge-latency", "workers")]
        return [frame.to_csv(float_format="%.6f") for frame in (*reports, store.export(week="2026-W02"))]

    before = answers()
    assert store.prune(before=now).attrs["total"]["dropped"] > 500
    assert answers() == before


def test_no_figure_but_vitals_is_worked_out_from_what_is_pruned():
    pattern = re.compile(r"\b(?:from|join) (?:stored_)?(?:events|snapshots|vitals)\b")
    queries = Path(str(files("telemetry.queries")))
    readers = {path.stem for path in queries.rglob("*.sql") if pattern.search(path.read_text(encoding="utf-8"))}
    assert readers == {"events", "snapshots", "vitals", "vitals_by_team"}
