"""Answers each question in a child process, which is kept for the next one.

DuckDB's limits on time and memory are soft. A child can be killed, and takes nothing with it if the system kills it.
"""

import os

import anyio
from anyio import to_process

from telemetry.errors import TelemetryError
from telemetry.mcp.questions import Question, answer_in_json

_AT_ONCE = 4


class Children:
    def __init__(self, max_seconds: float) -> None:
        self._max_seconds = max_seconds
        self._turns = anyio.Semaphore(_AT_ONCE)  # a wait for one is not part of the time limit
        self._limiter = anyio.CapacityLimiter(_AT_ONCE)
        # An agent starts the server in its project, whose files a child must not import.
        os.environ["PYTHONSAFEPATH"] = "1"

    async def answer(self, question: Question) -> str:
        try:
            async with self._turns:
                with anyio.fail_after(self._max_seconds):
                    return await to_process.run_sync(answer_in_json, question, cancellable=True, limiter=self._limiter)
        except TimeoutError:
            raise TelemetryError(f"The query ran for over {self._max_seconds:g} seconds. Narrow it down.") from None
        except anyio.BrokenWorkerProcess, MemoryError:
            raise TelemetryError("The query's process ended, perhaps for lack of memory. Narrow it down.") from None
