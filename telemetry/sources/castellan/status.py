"""Castellan's `statusline.json`, and the saved output of `castellan telemetry --json`."""

from pathlib import Path
from typing import Any

from telemetry.facts import Context, Fact, Rollup, Snapshot, Vitals
from telemetry.sources.base import Origin, Parser
from telemetry.sources.castellan.fields import AGENT, decode_object, first_count, first_nano, number, section
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import fingerprint, maybe_micros

# The dashboard rewrites the file four times a second. While only its time changes, one reading a minute is kept.
QUIET_INTERVAL_US = 60_000_000

_STRING_KEYS = {
    *("schema_version", "written_at", "generated_at", "ts", "timestamp", "socket", "events", "panes", "pane_id"),
    *("agent", "status", "genome_id", "tool", "reason_code", "type", "event", "kind", "session_id", "episode_id"),
    *("selected", "genome", "last_events", "recent_events"),
}
_STATUS = Context("castellan-status", AGENT)
_HISTORY = Context("castellan-history", AGENT)


class CastellanStatus(Parser):
    name = _STATUS.source
    overwritten = True

    kept_content: str | None = None  # a fingerprint
    kept_us: int | None = None

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        status = _unwrapped(record)
        known = not status.keys().isdisjoint(("session_cost", "vitals", "connected", "agents"))
        return known and "written_at" in status and status.keys().isdisjoint(("type", "event", "kind", "vitals_count"))

    @classmethod
    def expects(cls, path: Path) -> bool:
        return path.name == "statusline.json"

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        status = _unwrapped(decode_object(record))
        at_us = maybe_micros(status.get("written_at"))
        seen_us = origin.modified_us if at_us is None else at_us
        found = [
            Snapshot(_STATUS, seen_us, "castellan-status", scrubbed(status, _STRING_KEYS) or "{}"),
            *_vitals(section(status, "vitals"), seen_us),
            *_total(status, at_us, origin),
        ]
        content = fingerprint({**status, "written_at": None})
        if content == self.kept_content and at_us and self.kept_us and 0 <= at_us - self.kept_us < QUIET_INTERVAL_US:
            return []
        self.kept_content, self.kept_us = content, at_us
        return found


class CastellanHistory(Parser):
    """Its `recent_*` arrays repeat parts of the other two sources, so they give no events and no spend."""

    name = _HISTORY.source
    overwritten = True

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        return "vitals_count" in record and "rejects_count" not in record  # that would be our own summary

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        content = scrubbed(decode_object(record), _STRING_KEYS)
        return [Snapshot(_HISTORY, origin.modified_us, "castellan-history", content or "{}")]


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """Castellan's MCP tool puts the status under a key, beside its version and time."""
    if body := section(record, "status"):
        return {key: record[key] for key in ("schema_version", "written_at") if key in record} | body
    return record


def _vitals(vitals: dict[str, Any], at_us: int | None) -> list[Fact]:
    circulation, deferred, pulse = (
        number(vitals.get(key)) for key in ("circulation_score", "deferred_ratio", "pane_pulse")
    )
    measures = (circulation, deferred, first_count(vitals.get("cold_zone_count")), pulse)
    return [Vitals(_STATUS, at_us, *measures)] if any(measure is not None for measure in measures) else []


def _total(status: dict[str, Any], at_us: int | None, origin: Origin) -> list[Fact]:
    cost, socket = section(status, "session_cost"), status.get("socket")
    cost_nano, tokens = first_nano(cost.get("usd")), first_count(cost.get("tokens"))
    if cost_nano is None and tokens is None:
        return []
    return [
        Rollup(
            _STATUS,
            at_us,
            account="castellan-status",
            series=socket if isinstance(socket, str) else "",
            reading=fingerprint(at_us, cost_nano, tokens),
            cost_nano=cost_nano,
            unsplit_tokens=tokens,
            file_us=origin.modified_us,
        )
    ]
