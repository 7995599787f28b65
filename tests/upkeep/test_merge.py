import json
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import permutations

import pytest

from telemetry import Telemetry, TelemetryError, cli, demo
from telemetry.analytics.reports import list_reports
from telemetry.facts import Context, Event, Rank, Rollup
from telemetry.store import connect, replay
from telemetry.store.others import OtherStore
from telemetry.store.writer import Writer
from telemetry.upkeep.merge import merge
from tests.sources.agent_records import at, us
from tests.upkeep.stores import SESSION, execute, failed_checks, next_release, on_machine, request

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)


@pytest.fixture
def machine(new_fleet):
    """Makes a store on a named machine, with some facts."""

    def make(name, *facts, **options):
        fleet = on_machine(new_fleet(), name)
        fleet.store(*facts, **options)
        return fleet

    return make


def merged(target, *others, **options):
    merge(target.workspace, [other.db for other in others], **options)
    assert failed_checks(target.workspace) == {}
    return target


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def rounded(answer, without=None):
    rows = [{column: value for column, value in row.items() if column != without} for row in answer.rows]
    return json.loads(json.dumps([rows, answer.total], default=str), parse_float=lambda x: round(float(x), 6))


def test_every_report_is_the_same_from_one_store_and_from_merged_overlapping_ones(fleet, new_fleet, monkeypatch):
    monkeypatch.setattr(replay, "PAGE_ROWS", 700)
    monkeypatch.setattr("socket.gethostname", lambda: "b")  # a swarm's sessions are named after its host
    shutil.copy(demo.build(fleet.root, NOW).db, fleet.db)
    files = sorted(path for path in (fleet.root / "fleet").rglob("*") if path.is_file())
    chance, parts = random.Random(1), [on_machine(new_fleet(), name) for name in "abc"]
    seen_by = {path: chance.sample(parts, chance.randint(1, 3)) for path in files}
    # A swarm's status files name no session, so on another machine they would be another swarm's.
    seen_by |= {path: parts[1:] for path in files if "castellan" in path.parts}
    for part in parts:
        part.ingest(*(path for path in files if part in seen_by[path]))
    forwards = merged(on_machine(new_fleet(), "hub"), *parts)
    backwards = merged(parts[2], parts[1], parts[0])
    assert merge(forwards.workspace, [part.db for part in parts]).total == {"added": 0}

    for report in list_reports(fleet.workspace).rows:
        name, now = report["name"], NOW.isoformat()
        whole = fleet.report(name, now=now)
        assert whole.rows, name
        assert rounded(forwards.report(name, now=now), "host") == rounded(whole, "host"), name
    for name in ("spend", "phases", "merge-latency"):
        assert rounded(forwards.report(name, "host,day", now=now)) == rounded(
            backwards.report(name, "host,day", now=now)
        )
    assert set(forwards.column("spend", "host", "cost_usd")) >= set("abc")
    assert forwards.summary()["events_count"] == fleet.summary()["events_count"]


def test_what_two_machines_saw_counts_once_under_the_same_host_in_any_order(machine):
    def stores():
        shared = Event(SESSION, us(0), "note", id="e1")
        return [
            machine("ci-2", request(output_tokens=600), shared),
            machine("ci-1", request(), shared),
            machine("zoe", request("msg_2")),
        ]

    for order in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
        made = stores()
        target = merged(*(made[index] for index in order))
        assert target.column("spend", "host", "cost_usd") == {"ci-1": 0.02, "zoe": 0.01}
        assert target.sql("select host from events") == [{"host": "ci-1"}]


def test_a_request_that_is_joined_across_machines_keeps_its_owners_host(machine, new_fleet):
    reported = Context("otel", session="s1", user="ann")
    receiver = machine(
        "server", request("req_1", reported, alias="req_1", rank=Rank.REPORTED.value, reported_nano=10**9)
    )
    laptop = machine("laptop", request(alias="req_1"))
    for order in permutations([receiver, laptop]):
        rows = merged(on_machine(new_fleet(), "hub"), *order).report("spend", "host,user,ticket").rows
        assert [tuple(row.values())[:4] for row in rows] == [("server", "ann", "PAY-1", 1.0)]


def test_a_total_that_two_machines_saw_at_different_times_is_not_taken_for_a_restart(machine):
    def readings(count, file_us):
        fields = [{"reading": str(n), "cost_nano": (n + 1) * 10**9, "position": n} for n in range(count)]
        return [Rollup(SESSION, None, "status", "s", file_us=file_us, **each) for each in fields]

    target = merged(machine("a", *readings(2, us(9))), machine("b", *readings(3, us(5))))
    assert target.report("spend").total["cost_usd"] == 3


def test_a_swarms_stream_that_two_machines_read_to_different_lengths_counts_once(new_fleet):
    lines = [{"type": "episode_start", "ts": at(0)}]
    lines += [{"type": "cost_rollup", "ts": at(minute), "total_usd": minute} for minute in (1, 2, 3)]
    short, whole = on_machine(new_fleet(), "a"), on_machine(new_fleet(), "b")
    short.ingest(short.write("events.ndjson", lines[:3]))
    whole.ingest(whole.write("events.ndjson", lines))
    assert merged(short, whole).report("spend").total["cost_usd"] == 3


def test_labels_carry_over_and_outlast_a_relabelling_of_the_same_path_here(machine):
    own = Context("claude-code", session="s2", labels=(("env", "prod"),))
    other = machine("a", request("msg_2", own), file="/ci/log", labels={"team": "pay"})
    target = merged(machine("b", request(), file="/ci/log", labels={"team": "old"}), other)
    with Writer(target.db) as writer, writer.transaction() as transaction:
        transaction.relabel("/ci/log", {"team": "web"})
    rows = target.report("spend", "team,label:env").rows
    assert [(row["team"], row["label:env"]) for row in rows] == [("pay", "prod"), ("web", None)]


def test_a_known_rate_beats_none_and_the_greater_one_wins(machine, new_fleet):
    dear, listed, unpriced = (machine(name, request(name)) for name in "abc")
    execute(dear.db, "update rates set input_pico = 15000000", "update requests set priced_nano = 20000000")
    execute(unpriced.db, "update rates set input_pico = null", "update requests set priced_nano = null")
    for order in ((dear, listed, unpriced), (unpriced, listed, dear)):
        target = new_fleet()
        for other in order:
            answer = merge(target.workspace, [other.db])
        assert target.column("spend", "host", "cost_usd") == {"a": 0.02, "b": 0.02, "c": 0.02}
        assert failed_checks(target.workspace) == {}
    assert [remark.code for remark in answer.remarks] == ["rates_replaced"]


def test_closed_weeks_are_adopted_byte_for_byte_and_the_rest_is_a_correction(machine, tmp_path):
    books, late = machine("a", request()), machine("b", request("msg_2"))
    Telemetry(books.db).close("2026-W23")
    target = Telemetry(merged(late, books, books).db)
    target.export(week="2026-W23", out=tmp_path / "merged.csv")
    Telemetry(books.db).export(week="2026-W23", out=tmp_path / "sent.csv")
    assert (tmp_path / "merged.csv").read_bytes() == (tmp_path / "sent.csv").read_bytes()
    assert target.export(week="2026-W24")[["kind", "cost_usd"]].values.tolist() == [["correction", 0.01]]

    target.close("2026-W24")
    merged(late, books)  # an earlier state of the same books
    assert execute(merged(books, late).db, "select week from closed_weeks") == [("2026-W23",), ("2026-W24",)]


@pytest.mark.parametrize(("week", "cause"), [("2026-W23", "another statement"), ("2026-W24", "other weeks")])
def test_books_that_differ_are_refused_before_anything_is_merged(machine, week, cause):
    target, other = machine("a", request()), machine("b", request("msg_2"), request("msg_3"))
    Telemetry(target.db).close("2026-W23")
    Telemetry(other.db).close(week)
    with pytest.raises(TelemetryError, match=f"{cause}.*--skip-closed-weeks"):
        merged(target, other)
    assert target.report("spend").total["cost_usd"] == 0.01
    assert merged(target, other, skip_closed_weeks=True).report("spend").total["cost_usd"] == 0.03
    assert execute(target.db, "select week, cost_nano from statement_lines") == [("2026-W23", 10_000_000)]


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("state", ["closed", "in use", "copied with its log"])
def test_the_other_store_is_read_whole_and_left_as_it_was(machine, fleet, tmp_path, monkeypatch, state, older):
    other = machine("a", request())
    folder = other.folder
    with closing(sqlite3.connect(other.db, isolation_level=None)) as live:
        live.execute("update requests set reported_nano = 7000000000")
        if state == "copied with its log":
            folder = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
        if state != "in use":
            live.close()
        if older:
            next_release(tmp_path, monkeypatch.setattr)
        names, before = sorted(folder.iterdir()), (folder / "store.db").stat().st_mtime_ns
        merge(fleet.workspace, [folder / "store.db"])
        assert (sorted(folder.iterdir()), (folder / "store.db").stat().st_mtime_ns) == (names, before)
    assert fleet.report("spend").total["cost_usd"] == 7


def test_a_store_that_changes_under_an_unlocked_read_is_not_trusted(machine):
    other = machine("a", request())
    with OtherStore(other.db) as opened:
        other.store(*(request(f"msg_{number}") for number in range(500)))
        with pytest.raises(TelemetryError, match="changed while it was read"):
            connect.check_read(opened.connection)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda db: db.unlink(), "no store"),
        (lambda db: db.write_text("some text, " * 50), "not a telemetry store"),
        (lambda db: execute(db, "pragma application_id = 7"), "not a telemetry store"),
        (lambda db: execute(db, "pragma user_version = 99"), "newer release"),
        (lambda db: db.write_bytes(db.read_bytes()[:20_000]), "damaged"),
    ],
)
def test_one_bad_file_stops_the_merge_before_it_starts(machine, fleet, capsys, spoil, cause):
    good, bad = machine("a", request()), machine("b", request())
    spoil(bad.db)
    before = contents(bad.folder)
    assert cli.run(["db", "merge", str(good.db), str(bad.db), "--db", str(fleet.db)]) == 2
    message = capsys.readouterr().err
    assert cause in message
    assert str(bad.db) in message
    assert not fleet.db.exists()
    assert contents(bad.folder) == before


def test_the_command_passes_over_the_store_itself_and_takes_the_latest_feeding(machine, capsys):
    target, other = machine("a", request()), machine("b", request("msg_2"))
    assert cli.run(["db", "merge", str(target.db), str(other.db), "--db", str(target.db), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == [{"file": str(other.db), "machine": "b", "added": 1}]
    assert target.summary()["last_ingest_at"] == other.summary()["last_ingest_at"]
