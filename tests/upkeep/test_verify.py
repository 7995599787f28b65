import json
import shutil
from zlib import crc32

import duckdb
import pytest

from telemetry import Telemetry, cli
from telemetry.facts import Context, Event, Rank
from tests.conftest import Fleet
from tests.sources.agent_records import us
from tests.upkeep.stores import SESSION, execute, failed_checks, request

COPY, REPORTED = Context("claude-code", session="s2"), Context("otel", session="s1", user="ann")
ALONE, COPIED = "record_id = 'msg_1'", "record_id = 'msg_2' and owner_context_id is null"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("sound"))
    fleet.store(request(), request("msg_2"), request("msg_2", COPY), request("msg_3", alias="req_3"))
    fleet.store(
        request("req_3", REPORTED, alias="req_3", rank=Rank.REPORTED.value), request("msg_4", model="unheard-of")
    )
    fleet.store(Event(SESSION, us(5), "note", id="e1"), request("msg_5", day=2, model=None))
    return fleet


@pytest.fixture
def sound(original, fleet):
    shutil.copy(original.db, fleet.db)
    return fleet


def status_of(fleet):
    return cli.run(["db", "verify", "--json", "--db", str(fleet.db)])


def test_a_sound_store_passes_every_check_unchanged(sound, capsys):
    sound.report("spend")
    before = sound.db.read_bytes()
    assert status_of(sound) == 0
    assert {row["status"] for row in json.loads(capsys.readouterr().out)["rows"]} == {"ok"}
    assert sound.db.read_bytes() == before


@pytest.mark.parametrize(
    ("check", "change"),
    [
        ("references", "update events set context_id = 99"),
        ("schema", "drop trigger events_delete"),
        ("chunks", "update chunks set rows = rows + 1 where table_name = 'events'"),
        ("chunks", "delete from chunks where table_name = 'requests'"),
        ("contexts", "update contexts set branch = 'main' where session = 's2'"),
        ("contexts", "update contexts set has_requests = 0"),
        ("contexts", "update contexts set last_us = first_us"),
        ("requests", f"update requests set owner_context_id = null where {ALONE}"),
        ("requests", f"update requests set record_crc = 1 where {ALONE}"),
        ("requests", f"update requests set owner_context_id = context_id where {COPIED}"),
        ("requests", f"update requests set shows = 0 where {COPIED}"),
        ("requests", f"update requests set reported_nano = 5 where {COPIED}"),
        ("requests", "update requests set shared = 0"),
        ("requests", "update requests set owner_context_id = context_id where rank = 0"),
        ("prices", f"update requests set priced_nano = priced_nano + 1 where {ALONE}"),
        ("prices", "update rates set output_pico = output_pico * 2"),
        ("prices", "update rates set day = '2020-01-01'"),
    ],
)
def test_each_kind_of_disagreement_fails_its_own_check(sound, check, change):
    execute(sound.db, change)
    assert list(failed_checks(sound.workspace)) == [check]


def test_merging_into_a_new_store_repairs_what_is_derived(sound, new_fleet):
    execute(sound.db, "update requests set owner_context_id = context_id, priced_nano = 1", "delete from chunks")
    assert not Telemetry(sound.db).verify().attrs["passed"]
    Telemetry((repaired := new_fleet()).db).merge(sound.db)
    assert Telemetry(repaired.db).verify().attrs["passed"]
    assert repaired.report("spend").total["cost_usd"] == 0.03


@pytest.mark.parametrize("table", ["requests", "chunks", "settings", None])
def test_a_damaged_file_exits_1(sound, capsys, table):
    content = bytearray(sound.db.read_bytes())
    if table:
        [(page,)] = execute(sound.db, f"select rootpage from sqlite_master where name = '{table}'")
        content[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    sound.db.write_bytes(content if table else content[:10_000])
    assert status_of(sound) == 1
    assert "Restore a backup" in capsys.readouterr().err


def test_a_cache_file_fails_only_if_a_query_would_trust_its_wrong_rows(sound):
    sound.sql("select * from events")
    [path] = (sound.folder / "store.db-cache").glob("*events-*")
    wrong = sound.folder / "wrong.parquet"
    duckdb.sql(f"copy (select * replace ('other' as name) from '{path}') to '{wrong}'")
    shutil.copy(wrong, path)
    assert failed_checks(sound.workspace) == {}
    wrong.rename(f"{str(path).rpartition('-')[0]}-{crc32(wrong.read_bytes()):08x}.parquet")
    assert list(failed_checks(sound.workspace)) == ["cache"]
