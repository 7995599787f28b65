"""The JSON that Claude Code gives to its status-line command, saved to a file or piped in."""

from typing import Any

import msgspec
from msgspec import Struct

from telemetry.clock import present_us
from telemetry.facts import Context, Fact, Rollup
from telemetry.sources.base import Origin, Parser
from telemetry.sources.claude_totals import survives_clear
from telemetry.sources.claude_usage import AGENT
from telemetry.sources.values import Dollars, decoder, fingerprint, to_nano, to_repo

SOURCE = "claude-status"


class Cost(Struct):
    total_cost_usd: Dollars | None = None
    total_duration_ms: float | None = None
    total_api_duration_ms: float | None = None


class Repo(Struct):
    owner: str | None = None
    name: str | None = None


class Workspace(Struct):
    current_dir: str | None = None
    repo: Repo | None = None


class Pull(Struct):
    url: str | None = None


class Status(Struct):
    session_id: str
    cost: Cost | None = None
    cwd: str | None = None
    version: str | None = None
    workspace: Workspace | None = None
    pr: Pull | None = None


class Total(Struct):
    """Where a session's total stood at its latest reading in this file."""

    series: str
    cost_nano: int = 0
    restarts: int = 0


_decode = decoder(Status)


class ClaudeStatus(Parser):
    name = SOURCE

    totals: dict[str, Total] = msgspec.field(default_factory=dict)
    opened_us: int = msgspec.field(default_factory=present_us)

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        cost = record.get("cost")
        return "session_id" in record and "type" not in record and isinstance(cost, dict) and "total_cost_usd" in cost

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        status: Status = _decode(record)
        cost = status.cost or Cost()
        cost_nano = to_nano(cost.total_cost_usd)
        if cost_nano is None:
            return []
        total = self.totals.get(status.session_id) or self._first_total(status, cost_nano)
        total.restarts += cost_nano < total.cost_nano
        total.cost_nano = cost_nano
        self.totals[status.session_id] = total
        # A resumed session can pass through the same amounts again. Its durations, if given, tell the two apart.
        reading = fingerprint(status.session_id, cost, None if cost.total_duration_ms else total.restarts)
        # Files are ordered by their times, and pipes by when they were opened. Between restarts, the amounts rise.
        position = total.restarts + (self.opened_us if origin.modified_us is None else 0)
        return [
            Rollup(
                _context(status),
                None,
                account="status-line",
                series=total.series,
                reading=reading,
                cost_nano=cost_nano,
                position=position,
                file_us=origin.modified_us,
            )
        ]

    def _first_total(self, status: Status, cost_nano: int) -> Total:
        """A new session's own series, unless it opens with the very total that another one reached."""
        if cost_nano and survives_clear(status.version):
            for cleared in self.totals.values():
                if cleared.cost_nano == cost_nano:
                    return msgspec.structs.replace(cleared)
        return Total(status.session_id)


def _context(status: Status) -> Context:
    workspace = status.workspace or Workspace()
    stated = workspace.repo or Repo()
    repo = f"{stated.owner}/{stated.name}" if stated.owner and stated.name else (status.pr or Pull()).url
    return Context(SOURCE, AGENT, status.session_id, repo=to_repo(repo), directory=status.cwd or workspace.current_dir)
