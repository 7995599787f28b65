"""On ten times the history: each page's data beside one report of the command line, and the live stream's delay."""

import json
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from typing import Any

from benchmarks import questions
from benchmarks.bench import Bench, Store
from benchmarks.cases.growth import TIMES
from benchmarks.cases.receiver import serving
from benchmarks.inputs.fleet import END, iso
from benchmarks.results import Result, at_most


def measure(bench: Bench) -> Iterator[Result]:
    (transcripts, events), store = bench.history(TIMES), bench.store("dashboard")
    questions.ingest(store, transcripts.folder, events.folder)
    true_usd = sum(row["cost_nano"] for row in transcripts.truth["spend"]) / 1e9
    with serving(store) as port:
        overview = _fetch(port, "overview")
        questions.expect("spend", round(overview["teams"]["total"]["cost_usd"], 2), round(true_usd, 2))
        for name, address in _pages(store).items():
            page, report = partial(_page_seconds, port, address), partial(_report_seconds, store)
            ours, theirs = bench.medians(page, report, warm_up=True)
            yield at_most(f"{TIMES}x: data of the {name} page", ours, "one spend report", theirs)
        for name, query in {"": "", " filtered": "?where=team=NEW"}.items():
            (delay,) = bench.medians(partial(_stream_seconds, store, port, query))
            yield at_most(f"{TIMES}x: from starting an ingest to its event on a{name} stream", delay, "limit", 1)


def _pages(store: Store) -> dict[str, str]:
    """The server keeps no answer, so asking again costs as much as the first time."""
    (run,) = store.run("sql", "select ticket, orchestrator from phase_visits order by all limit 1").json()["rows"]
    return {
        "overview": "overview",
        "fleet": f"fleet?now={iso(END)}",
        "tickets": "tickets",
        "timeline": f"timeline?orchestrator={run['orchestrator']}",
        "ticket": f"ticket?ticket={run['ticket']}",
        "statement": f"statement?week=last&now={iso(END)}",
        "report": "reports?report=spend",
    }


def _fetch(port: int, address: str) -> Any:
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", f"/api/pages/{address}")
        reply = connection.getresponse()
        questions.expect(f"status of {address}", reply.status, 200)
        return json.load(reply)


def _page_seconds(port: int, address: str, _round: int) -> float:
    started = time.perf_counter()
    _fetch(port, address)
    return time.perf_counter() - started


def _report_seconds(store: Store, _round: int) -> float:
    return store.run("report", "spend").seconds


def _stream_seconds(store: Store, port: int, query: str, _round: int) -> float:
    """An upper bound: it includes the start of the ingest's process, and its end."""
    ticket, file = f"NEW-{time.time_ns() % 10**6}", store.folder / "news.jsonl"
    with file.open("a") as log:
        print(json.dumps({"ts": iso(END), "worker": ticket, "event": "worker-dispatched"}), file=log)
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", f"/events{query}")
        stream = connection.getresponse()
        started = time.perf_counter()
        questions.ingest(store, file)
        record = next(json.loads(line.removeprefix(b"data:")) for line in stream if line.startswith(b"data:"))
        questions.expect("streamed ticket", record["ticket"], ticket)
        return time.perf_counter() - started
