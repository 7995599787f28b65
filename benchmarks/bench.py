"""What every case works with: the inputs at the chosen scale, the peers, and stores of ours."""

import shutil
import statistics
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.inputs import Input, events, otlp, prepare, transcripts
from benchmarks.peers import Peers
from benchmarks.processes import Run, Sandbox

TELEMETRY = Path(sysconfig.get_path("scripts")) / "telemetry"
REQUESTS, EVENTS, RUNS, OTLP_RECORDS, DAYS = 200_000, 1_000_000, 2_500, 200_000, 90


class Store:
    """A store of ours that starts empty, in a folder of its own."""

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self.folder, self.sandbox = folder, sandbox
        self.clear()

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [TELEMETRY, "--db", self.folder / "store.db", *arguments]

    def run(self, *arguments: str | Path) -> Run:
        return self.sandbox.run(self.command(*arguments, "--json"))

    def first_ingest_peak_bytes(self, *paths: Path) -> int:
        self.clear()
        return self.sandbox.peak_bytes(self.command("ingest", *paths))

    def size(self) -> int:
        """In bytes, with the cache."""
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


class Bench:
    def __init__(self, work: Path, peers: Path, scale: float, repeats: int) -> None:
        self.work, self.scale, self.repeats = work, scale, repeats
        self.sandbox = Sandbox(work / "home")
        self.peers = Peers(peers, self.sandbox)

    def store(self, name: str) -> Store:
        return Store(self.work / "stores" / name, self.sandbox)

    def transcripts(self) -> Input:
        return self._input(transcripts.write, requests=self._scaled(REQUESTS), days=DAYS, padded=True)

    def events(self) -> Input:
        return self._input(events.write, events=self._scaled(EVENTS), runs=self._scaled(RUNS), days=DAYS)

    def otlp(self) -> Input:
        return self._input(otlp.write, records=self._scaled(OTLP_RECORDS))

    def history(self, times: int) -> tuple[Input, Input]:
        """So many times the requests, runs and days. To save disk: no padding, and a tenth of the heartbeats."""
        requests, lines, runs = (self._scaled(count * times) for count in (REQUESTS, EVENTS // 10, RUNS))
        return (
            self._input(transcripts.write, requests=requests, days=DAYS * times, padded=False),
            self._input(events.write, events=lines, runs=runs, days=DAYS * times),
        )

    def medians(self, *timers: Callable[[int], float], slow: bool = False, warm_up: bool = False) -> list[float]:
        """Each timer's median seconds. They are told the round, and take turns so that noise hits them alike."""
        for timer in timers if warm_up else ():
            timer(self.repeats)
        rounds = range((self.repeats + 1) // 2 if slow else self.repeats)
        seconds = [[timer(number) for timer in timers] for number in rounds]
        return [statistics.median(column) for column in zip(*seconds, strict=True)]

    def _scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def _input(self, write: Callable[..., dict[str, Any]], **size: int) -> Input:
        prepared = prepare(self.work / "inputs", write, **size)
        for path in prepared.files():  # so that no tool is the one to wait for the disk
            with path.open("rb", buffering=0) as file:
                while file.read(2**20):
                    pass
        return prepared
