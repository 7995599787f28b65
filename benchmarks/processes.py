"""Runs and measures whole processes: offline, with an empty environment and a scratch home."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil

type Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """A command failed, or gave a wrong answer."""


class Run(NamedTuple):
    seconds: float
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


class Sandbox:
    def __init__(self, home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.home = home

    def start(self, command: Command, variables: dict[str, str] | None = None, offline: bool = True) -> psutil.Popen:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "DO_NOT_TRACK": "1", **(variables or {})}
        arguments = [*(_without_network() if offline else ()), *map(str, command)]
        pipe = subprocess.PIPE
        return psutil.Popen(
            arguments, cwd=self.home, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )

    def run(self, command: Command, variables: dict[str, str] | None = None) -> Run:
        _without_network()
        started = time.perf_counter()
        output = finish(self.start(command, variables))
        return Run(time.perf_counter() - started, output)

    def peak_bytes(self, command: Command) -> int:
        """The most memory that the command and its children hold at once. Sampling takes time, so this is not timed."""
        process, peak = self.start(command), 0
        with ThreadPoolExecutor(1) as waiter:
            ended = waiter.submit(finish, process)
            while not ended.done():
                with suppress(psutil.Error):
                    peak = max(peak, sum(map(_held_bytes, [process, *process.children(recursive=True)])))
                time.sleep(0.01)
            ended.result()
        return peak


def finish(process: psutil.Popen) -> bytes:
    """The output of a process, once it has ended well."""
    output, errors = process.communicate()
    if process.returncode:
        raise BenchmarkError(f"`{' '.join(process.args)}` exited with {process.returncode}:\n{errors.decode()[-2000:]}")
    return bytes(output)


def _held_bytes(process: psutil.Process) -> int:
    memory = process.memory_full_info()
    return int(getattr(memory, "pss", memory.rss))  # PSS, which only Linux has, counts shared pages once


@cache
def _without_network() -> list[str]:
    prefix = ["unshare", "--map-root-user", "--net"]
    if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
        return prefix
    print("`unshare --net` does not work here, so only the peers' own options keep them offline.", file=sys.stderr)
    return []
