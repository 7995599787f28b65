"""Ten times the history, beside the history itself."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import questions
from benchmarks.bench import Bench
from benchmarks.inputs.fleet import END, iso
from benchmarks.results import Result, at_most, peak_memory

TIMES = 10


class _History:
    """A store of transcripts and events, and the questions to ask it."""

    def __init__(self, bench: Bench, times: int) -> None:
        self.transcripts, self.events = bench.history(times)
        self.paths = (self.transcripts.folder, self.events.folder)
        self.store, self._news = bench.store(f"history-{times}"), bench.store(f"news-{times}").folder
        self._spend, self._added = list(self.transcripts.truth["spend"]), 0
        self.questions: dict[str, Callable[[int], float]] = {
            "spend report": lambda number: questions.spend(self.store, {"spend": self._spend}, number),
            "phases report": lambda _: questions.phases(self.store, self.events.truth),
            "merge-latency report": lambda _: questions.merge_latency(self.store, self.events.truth),
            "summary": lambda _: questions.summary(self.store, events_count=self.events.truth["events"] + self._added),
        }

    def first_ingest(self, _round: int = 0) -> float:
        self.store.clear()
        return questions.ingest(self.store, *self.paths)

    def after_small_ingest(self, question: str, number: int) -> float:
        self._add_news()
        questions.ingest(self.store, self._news)
        return self.questions[question](number)

    def _add_news(self) -> None:
        """One more request, of $0.03, and one more launch, which ends no visit."""
        self._added += 1
        moment, model, name = iso(END + self._added), "claude-opus-4-6", f"new-{self._added}"
        reply = {"id": f"msg_{name}", "model": model, "usage": {"input_tokens": 1000, "output_tokens": 1000}}
        line = {"type": "assistant", "sessionId": "new", "timestamp": moment, "message": reply}
        launch = {"ts": moment, "orchestrator": name, "worker": f"NEW-{self._added}", "event": "worker-dispatched"}
        for file, record in (("session.jsonl", line), ("events.jsonl", launch)):
            with (self._news / file).open("a") as log:
                print(json.dumps(record), file=log)
        tokens = {"input_tokens": 1000 * self._added, "output_tokens": 1000 * self._added}
        cached = {"cache_read_tokens": 0, "cache_write_tokens": 0}
        row = {"day": moment[:10], "model": model, **tokens, **cached, "cost_nano": 30_000_000 * self._added}
        self._spend = [*self.transcripts.truth["spend"], row]


def measure(bench: Bench) -> Iterator[Result]:
    small, large = _History(bench, 1), _History(bench, TIMES)
    yield peak_memory(f"first ingest of {TIMES}x the history", large.store.first_ingest_peak_bytes(*large.paths))

    (small_ingest,) = bench.medians(small.first_ingest, slow=True)
    yield at_most(f"{TIMES}x: ingest", large.first_ingest(), f"{TIMES} ingests of 1x", TIMES * small_ingest, 1.5)

    for name in small.questions:
        at_large, at_small = bench.medians(large.questions[name], small.questions[name], warm_up=True)
        yield at_most(f"{TIMES}x: {name}", at_large, "1x", at_small, 2)
    for name in small.questions:
        at_large, at_small = bench.medians(*(partial(each.after_small_ingest, name) for each in (large, small)))
        yield at_most(f"{TIMES}x: {name} after a small ingest", at_large, "1x", at_small, 2)

    summary, spend = bench.medians(large.questions["summary"], large.questions["spend report"], warm_up=True)
    yield at_most(f"{TIMES}x: summary", summary, f"spend report at {TIMES}x", spend)
