"""What the generators share: the invented fleet's calendar, projects, models and prices."""

import random
import time
import uuid
from typing import NamedTuple

END = 1_790_553_600  # Monday 2026-09-28, in epoch seconds; every history ends before it
DAY = 86_400
PROJECTS = ("PAY", "WEB", "DATA", "INF", "APP", "SEC")
TOOLS = ("Read", "Bash", "Edit", "Grep", "Write", "Glob")

# Nano-dollars an input token. Output costs 5 times that, a cache read 0.1, and a write 1.25, or 2 for an hour.
INPUT_RATES = {"claude-opus-4-6": 5000, "claude-sonnet-4-6": 3000, "claude-haiku-4-5-20251001": 1000}
MODELS = tuple(INPUT_RATES)
MEASURES = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_nano")


class Usage(NamedTuple):
    model: str
    input: int
    output: int
    cache_read: int
    write_5m: int
    write_1h: int

    def measures(self) -> tuple[int, ...]:
        """In the order of `MEASURES`."""
        twentieths = 20 * self.input + 100 * self.output + 2 * self.cache_read + 25 * self.write_5m + 40 * self.write_1h
        cost_nano = twentieths * INPUT_RATES[self.model] // 20
        return self.input, self.output, self.cache_read, self.write_5m + self.write_1h, cost_nano


def usage(rng: random.Random, model: str) -> Usage:
    """A request whose prompt stays under the 200,000 tokens at which rates can rise."""
    written = rng.randrange(8_000)
    lifetimes = (0, written) if rng.random() < 0.3 else (written, 0)
    return Usage(model, rng.randrange(1, 40), rng.randrange(20, 2_000), rng.randrange(150_000), *lifetimes)


class Ledger:
    """True spend by day and model."""

    def __init__(self) -> None:
        self._sums: dict[tuple[int, str], list[int]] = {}

    def add(self, at: int, used: Usage) -> None:
        sums = self._sums.setdefault((at // DAY, used.model), [0] * len(MEASURES))
        for position, amount in enumerate(used.measures()):
            sums[position] += amount

    def rows(self) -> list[dict[str, str | int]]:
        return [
            {"day": iso(day * DAY)[:10], "model": model, **dict(zip(MEASURES, sums, strict=True))}
            for (day, model), sums in sorted(self._sums.items())
        ]


def iso(at: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def hex_id(rng: random.Random, digits: int) -> str:
    return rng.randbytes(digits // 2).hex()


def new_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))
