"""A case is a function from a `Bench` to its results, and one line in `CASES`."""

from collections.abc import Callable, Iterator

from benchmarks.bench import Bench
from benchmarks.cases import dashboard, events, finance, growth, receiver, transcripts, wide
from benchmarks.results import Result

CASES: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "transcripts": transcripts.measure,
    "events": events.measure,
    "growth": growth.measure,
    "receiver": receiver.measure,
    "finance": finance.measure,
    "dashboard": dashboard.measure,
    "wide": wide.measure,
}
