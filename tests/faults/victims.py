"""Child processes that can be killed in the middle of their work. They are forked, so starting one costs little."""

import mmap
import multiprocessing
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO

from telemetry import cli
from telemetry.store.writer import Writer

DEADLINE_SECONDS = 120
FORKING = multiprocessing.get_context("fork")


class Shared:
    """A number that a child sets and its parent sees, even after the child is killed."""

    def __init__(self):
        self._memory = memoryview(mmap.mmap(-1, 8)).cast("q")

    @property
    def value(self):
        return self._memory[0]

    @value.setter
    def value(self, number):
        self._memory[0] = number


class Child:
    """Runs `work`. `turns` counts how often it took the writer's lock, and `writing` says whether it holds it."""

    def __init__(self, work, *args):
        self.turns, self.writing = Shared(), Shared()
        self._process = FORKING.Process(target=self._run, args=(work, args), daemon=True)
        self._process.start()

    def wait_until(self, condition):
        """Or until the child has ended."""
        deadline = time.monotonic() + DEADLINE_SECONDS
        while not condition() and self._process.is_alive():
            assert time.monotonic() < deadline, "a child hangs"
            time.sleep(0.001)

    def finish(self):
        self._process.join(DEADLINE_SECONDS)
        assert self._process.exitcode == 0, f"a child ended with {self._process.exitcode}"

    def kill_after(self, seconds, in_a_write):
        """Returns whether it was still running."""
        self._process.join(seconds)
        self.wait_until(lambda: self.writing.value or not in_a_write)
        self._process.kill()
        self._process.join()
        assert self._process.exitcode in (0, -9), f"a child ended with {self._process.exitcode}"
        return self._process.exitcode == -9

    def _run(self, work, args):
        locked = Writer.locked

        @contextmanager
        def noted(writer):
            with locked(writer):
                self.turns.value += 1
                self.writing.value += 1
                try:
                    yield
                finally:
                    self.writing.value -= 1

        Writer.locked = noted
        work(*args)


class Killer:
    """Picks each moment at random within the time that its kind of work has been taking. Half then wait for a write."""

    def __init__(self, chance):
        self.kills, self.mid_write = Counter(), Counter()
        self._chance = chance
        self._spans = defaultdict(lambda: 0.05)

    def strike(self, kind, child, longest=5.0):
        child.wait_until(lambda: child.turns.value)
        killed = child.kill_after(self._chance.uniform(0, self._spans[kind]), in_a_write=self._chance.random() < 0.5)
        # This settles where one child in six outruns the kill, so that the last moments are hit too.
        self._spans[kind] = min(self._spans[kind] * (1.06 if killed else 0.75), longest)
        self.kills[kind] += killed
        self.mid_write[kind] += killed and child.writing.value > 0


def command(db, *args):
    """Runs a command line, which must succeed. Only a failure's output is shown."""
    with redirect_stderr(StringIO()) as said, redirect_stdout(said):
        status = cli.run([*map(str, args), "--json", "--db", str(db)])
    assert status == 0, f"{args}: {said.getvalue()}"
