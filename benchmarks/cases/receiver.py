"""The OTLP receiver, with several clients and while reports run, beside an undisturbed ingest of the same records."""

import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection

from benchmarks import questions
from benchmarks.bench import Bench, Store
from benchmarks.inputs import otlp
from benchmarks.processes import BenchmarkError, finish
from benchmarks.results import Result, at_least

CLIENTS = 4
_FORMS = {"JSON": (otlp.JSON_LINES, "application/json"), "protobuf": (otlp.PROTOBUF_FRAMES, "application/x-protobuf")}


def measure(bench: Bench) -> Iterator[Result]:
    (folder, truth), store = bench.otlp(), bench.store("otlp")

    def checked(seconds: float) -> float:
        questions.spend(store, truth)
        questions.summary(store, events_count=truth["records"], rejects_count=0)
        return seconds

    def from_file(file: str, _round: int) -> float:
        store.clear()
        return checked(questions.ingest(store, folder / file))

    def received(file: str, content_type: str, _round: int) -> float:
        store.clear()
        return checked(_receive(store, otlp.bodies(folder / file), content_type))

    for form, (file, content_type) in _FORMS.items():
        seconds = bench.medians(partial(received, file, content_type), partial(from_file, file), slow=True)
        ours, ingest = (truth["records"] / each for each in seconds)
        yield at_least(f"Receiver, {form}, {CLIENTS} clients", ours, "ingest of the file", ingest, 0.5, "records/s")


def _receive(store: Store, bodies: list[bytes], content_type: str) -> float:
    """The seconds from the first post to the last acknowledgement."""
    with serving(store) as port, _reports_running(store), ThreadPoolExecutor(CLIENTS) as clients:
        started = time.perf_counter()
        list(clients.map(partial(_post, port, content_type), (bodies[n::CLIENTS] for n in range(CLIENTS))))
        return time.perf_counter() - started


@contextmanager
def serving(store: Store) -> Iterator[int]:
    server = store.sandbox.start(store.command("serve", "--port", "0"), offline=False)
    try:
        first_line = server.stderr.readline().decode()
        if not (address := re.search(r"http://127\.0\.0\.1:(\d+)", first_line)):
            raise BenchmarkError(f"The receiver did not start: {first_line}")
        yield int(address[1])
    finally:
        server.terminate()
    finish(server)


@contextmanager
def _reports_running(store: Store) -> Iterator[None]:
    """One report after another, with no pause."""
    done = threading.Event()

    def report() -> None:
        while not done.is_set():
            store.run("report", "spend")

    with ThreadPoolExecutor(1) as reader:
        reports = reader.submit(report)
        try:
            yield
        finally:
            done.set()
        reports.result()


def _post(port: int, content_type: str, bodies: list[bytes]) -> None:
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for body in bodies:
            connection.request("POST", "/v1/logs", body, {"Content-Type": content_type})
            reply = connection.getresponse()
            questions.expect("reply", (reply.status, reply.read().strip(b"{}")), (200, b""))
