"""Every other report and command, and inputs of unusual shapes. These have no targets: they show the worst gaps."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import questions
from benchmarks.bench import Bench, Store
from benchmarks.cases.growth import TIMES
from benchmarks.inputs import Input
from benchmarks.inputs.fleet import END, iso
from benchmarks.results import Result, beside

_SMALL_FILES, _RULES = 50_000, 500
_API = """import sys, time, telemetry
store = telemetry.Telemetry(db=sys.argv[1])
store.report("phases")
started = time.perf_counter()
usd = store.report("spend").attrs["total"]["cost_usd"]
print([time.perf_counter() - started, usd])"""


def measure(bench: Bench) -> Iterator[Result]:
    yield from _shapes(bench)
    yield from _commands(bench)


def _shapes(bench: Bench) -> Iterator[Result]:
    transcripts, store = bench.history(1)[0], bench.store("wide")

    def first_ingest(folder: Path, _round: int) -> float:
        store.clear()
        seconds = questions.ingest(store, folder)
        questions.spend(store, transcripts.truth)
        return seconds

    huge = _recut(transcripts, bench.store("huge").folder, 1)
    small = _recut(transcripts, bench.store("small").folder, max(1, round(_SMALL_FILES * bench.scale)))
    usual, one, many = bench.medians(
        *(partial(first_ingest, each) for each in (transcripts.folder, huge, small)), slow=True
    )
    yield beside("Ingest of one huge file", one, "the same in the usual files", usual)
    yield beside(f"Ingest of {_SMALL_FILES:,} small files", many, "the same in the usual files", usual)
    (idle,) = bench.medians(lambda _: questions.ingest(store, small, nothing_new=True))
    yield beside("The same with nothing new", idle, "their first ingest", many)
    for folder in (huge, small):
        shutil.rmtree(folder)


def _recut(source: Input, folder: Path, count: int) -> Path:
    """The same lines, in so many files."""
    lines = [line for path in source.files() for line in path.read_bytes().splitlines(keepends=True)]
    for number in range(count):
        part = lines[number * len(lines) // count : (number + 1) * len(lines) // count]
        (folder / f"{number}.jsonl").write_bytes(b"".join(part))
    return folder


def _commands(bench: Bench) -> Iterator[Result]:
    (transcripts, events), store = bench.history(TIMES), bench.store("wide")
    questions.ingest(store, transcripts.folder, events.folder)
    true_usd = sum(row["cost_nano"] for row in transcripts.truth["spend"]) / 1e9
    (config := store.folder / "rules.toml").write_text(
        "".join(
            f'[[teams]]\nname = "t{n}"\nmatch = {{ ticket = "PAY-{n}", directory = "*/web/WEB-{n}*" }}\n'
            for n in range(_RULES)
        )
    )

    def spend(*options: str | Path) -> float:
        run = store.run("report", "spend", *options)
        questions.expect("total", round(run.json()["total"]["cost_usd"], 4), round(true_usd, 4))
        return run.seconds

    def api() -> float:
        seconds, usd = bench.sandbox.run([sys.executable, "-c", _API, store.folder / "store.db"]).json()
        questions.expect("total", round(usd, 4), round(true_usd, 4))
        return float(seconds)

    timers = {
        f"spend with {_RULES} team rules": partial(spend, "--config", config),
        "spend by day, with daylight saving": partial(spend, "--by", "day", "--tz", "Europe/Berlin"),
        "spend in a running Python": api,
        **{" ".join(command[:2]): partial(_seconds, store, command) for command in _others(store)},
    }
    for name, timer in timers.items():
        ours, plain = bench.medians(lambda _, timer=timer: timer(), lambda _: spend(), slow=True, warm_up=True)
        yield beside(f"{TIMES}x: {name}", ours, "spend report", plain)


def _others(store: Store) -> list[list[str]]:
    """Their answers have no truth here; the tests hold them."""
    reports = [row["name"] for row in store.run("report").json()["rows"] if row["name"] != "spend"]
    return [
        *(["report", name, "--limit", "50", "--now", iso(END)] for name in reports),
        ["timeline", "PAY-1"],
        ["doctor"],
    ]


def _seconds(store: Store, command: list[str]) -> float:
    return store.run(*command).seconds
