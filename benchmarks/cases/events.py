"""Catalyst's event log, beside sqlite-utils and DuckDB on the raw files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import questions
from benchmarks.bench import Bench
from benchmarks.inputs import Input
from benchmarks.processes import Run
from benchmarks.results import Result, at_most, faster, peak_memory

_COUNT = "select name, count(*) as n from {} group by name order by n desc, name limit 20"
# DuckDB is told the one field to read, which is its fastest way.
_RAW_EVENTS = """(select attributes."event.name" as name
    from read_ndjson('{}/events/*.jsonl', columns = {{attributes: 'struct("event.name" varchar)'}}))"""
_DUCKDB = """import duckdb, json, sys
duckdb.sql("set enable_progress_bar = false")
print(json.dumps({"rows": [{"name": name, "n": n} for name, n in duckdb.sql(sys.argv[1]).fetchall()]}))"""


def measure(bench: Bench) -> Iterator[Result]:
    events, store = bench.events(), bench.store("events")
    data, truth = events
    yield peak_memory("first ingest of the events", store.first_ingest_peak_bytes(data))

    def first_ingest(_round: int) -> float:
        store.clear()
        return questions.ingest(store, data)

    (ingest,) = bench.medians(first_ingest, slow=True)
    inserted = bench.store("sqlite-utils")
    yield faster("Ingest of the events", ingest, "sqlite-utils", _insert(bench, events, inserted.folder), 5)

    def counted(run: Run) -> float:
        commonest = sorted(truth["names"].items(), key=lambda item: (-item[1], item[0]))[:20]
        questions.expect("counts by name", [(row["name"], row["n"]) for row in run.json()["rows"]], commonest)
        return run.seconds

    transcripts, spend_store = bench.transcripts(), bench.store("transcripts")
    questions.ingest(spend_store, transcripts.folder)
    on_raw_files = [sys.executable, "-c", _DUCKDB, _COUNT.format(_RAW_EVENTS.format(data))]
    count, duckdb, spend, phases, merge_latency, summary = bench.medians(
        lambda _: counted(store.run("sql", _COUNT.format("events"))),
        lambda _: counted(bench.sandbox.run(on_raw_files)),
        lambda number: questions.spend(spend_store, transcripts.truth, number),
        lambda _: questions.phases(store, truth),
        lambda _: questions.merge_latency(store, truth),
        lambda _: questions.summary(store, events_count=truth["events"]),
        warm_up=True,
    )
    yield at_most("Their store and cache", store.size() / 1e6, "sqlite-utils", inserted.size() / 1e6, 0.6, "MB")
    yield faster("Warm count by name", count, "DuckDB on the files", duckdb, 1)
    yield at_most("Phases report", phases, "warm spend report", spend, 1.25)
    yield at_most("Merge-latency report", merge_latency, "warm spend report", spend, 1.25)
    yield at_most("Summary of the events", summary, "warm spend report", spend)


def _insert(bench: Bench, events: Input, folder: Path) -> float:
    db = folder / "events.db"
    seconds = sum(bench.peers.sqlite_utils("insert", db, "events", path, "--nl").seconds for path in events.files())
    rows = bench.peers.sqlite_utils("query", db, "select count(*) as n from events").json()
    questions.expect("count in sqlite-utils", rows[0]["n"], events.truth["events"])
    return seconds
