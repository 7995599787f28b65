"""The events of `castellan run --json`, plain or in the envelope of the multiplexer's `events.subscribe`."""

import re
from typing import Any

import msgspec

from telemetry.facts import Context, Event, Fact, Rollup
from telemetry.sources.base import Origin, Parser
from telemetry.sources.castellan.fields import AGENT, decode_object, first_count, first_nano, section
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import fingerprint, maybe_micros

SOURCE = "castellan-stream"
_KNOWN_NAMES = {
    *("episode_start", "episode_end", "cost_rollup", "scheduler_tick", "wake_summary", "task_dispatched", "deposit"),
    *("plan_verify_passed", "plan_verify_denied", "quorum_fired", "zone_quarantine", "morphogenesis"),
    *("genome_expression_applied", "topology_apply_drained", "verify_result", "tool_decision", "permission_denied"),
    *("budget_exhausted", "mutation_proposed", "mutation_resolved", "archive_write_back"),
}
_TAG_KEYS, _TIME_KEYS, _ID_KEYS = (
    ("type", "event", "kind"),
    ("ts", "timestamp", "written_at"),
    ("session_id", "episode_id"),
)
_STRING_KEYS = {*_TAG_KEYS, *_TIME_KEYS, *_ID_KEYS}
_is_name = re.compile(r"[\w.:/-]{1,120}").fullmatch


class CastellanStream(Parser):
    """Lines may have neither ids nor times, so an episode and its readings are known by the lines that lead to them.

    That survives copying and renaming, and tells two runs apart from the first line in which they differ.
    """

    name = SOURCE

    session: str | None = None
    trail: str = ""  # a fingerprint of the episode's lines so far
    started: bool = False  # the file holds the episode's start
    series: str | None = None
    series_seen: dict[str, int] = msgspec.field(default_factory=dict)
    last_rollup: str = ""  # a fingerprint
    repeats: int = 0
    position: int = 0

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        return _open(record)[0] in _KNOWN_NAMES

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        name, fields = _open(decode_object(record))
        amounts = rollup_amounts(fields) if name == "cost_rollup" else None
        at_us = next(filter(None, (_time(fields.get(key)) for key in _TIME_KEYS)), None)
        if name == "episode_start":
            self.session, self.series, self.trail, self.started = None, None, "", True
        self.session = next(filter(None, (_id(fields.get(key)) for key in _ID_KEYS)), self.session)
        content = fingerprint(name, fields)
        self.trail = fingerprint(self.trail, content)
        context = Context(SOURCE, AGENT, self.session)
        event = Event(context, at_us, name, scrubbed(fields, _STRING_KEYS))
        if amounts is None:
            return [event]
        running, cost_nano, tokens = amounts
        self.position += 1
        rollup = Rollup(
            context,
            at_us,
            account="castellan-stream",
            series=self.session or self._unnamed_series(),
            reading=self.trail if at_us is None else self._numbered(content),
            running=running,
            cost_nano=cost_nano,
            unsplit_tokens=tokens,
            position=self.position,
            file_us=origin.modified_us,
        )
        return [event, rollup]

    def _unnamed_series(self) -> str:
        """The model `castellan_legs` joins a series without a start to the episode that it continues."""
        if self.series is None:
            occurrence = self.series_seen[self.trail] = self.series_seen.get(self.trail, 0) + 1
            self.series = ("" if self.started else "midway:") + fingerprint(self.trail, occurrence)
        return self.series

    def _numbered(self, content: str) -> str:
        """A timed reading needs no trail, so captures that overlap agree on it."""
        self.repeats = self.repeats + 1 if content == self.last_rollup else 0
        self.last_rollup = content
        return f"{content}:{self.repeats}"


def _open(record: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """An event's name, and its fields without the name or the envelope. Those under `data` win."""
    data = section(record, "data")
    fields = {key: value for key, value in record.items() if key != "data" or not data} | data
    # An envelope may call itself just "event".
    tags = (level.get(key) for level in (record, data) for key in _TAG_KEYS)
    name = next((tag for tag in tags if isinstance(tag, str) and tag != "event"), None)
    if name is None and len(fields) == 1:
        [(key, value)] = fields.items()
        if isinstance(value, dict) or key in _KNOWN_NAMES:
            name, fields = key, section(fields, key)
    fields = {key: value for key, value in fields.items() if key not in _TAG_KEYS or value not in (name, "event")}
    return name if name and _is_name(name) else None, fields


def rollup_amounts(fields: dict[str, Any]) -> tuple[bool, int | None, int | None]:
    """Whether a rollup gives running totals, and its nano-dollars and tokens."""
    nested = section(fields, "session_cost")
    cost_nano = first_nano(fields.get("session_usd"), fields.get("total_usd"), nested.get("usd"))
    tokens = first_count(fields.get("session_tokens"), fields.get("total_tokens"), nested.get("tokens"))
    if cost_nano is not None or tokens is not None:
        return True, cost_nano, tokens
    cost_nano = first_nano(fields.get("tick_usd"), fields.get("usd"))
    return False, cost_nano, first_count(fields.get("tick_tokens"), fields.get("tokens"))


def _time(value: Any) -> int | None:
    """A number may be a tick, so only a date is a time."""
    return maybe_micros(value) if isinstance(value, str) and not value.replace(".", "").isdigit() else None


def _id(value: Any) -> str | None:
    return str(value) if type(value) in (str, int) and _is_name(str(value)) else None
