"""The event log."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar

from msgspec.structs import replace

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Event, Fact, RunMark
from telemetry.sources.base import Origin, Parser
from telemetry.sources.catalyst import marks
from telemetry.sources.catalyst.envelopes import NO_ATTRIBUTES, context_of, decode_envelope, payload_of
from telemetry.sources.catalyst.fields import mapping, storable, word
from telemetry.sources.catalyst.meanings import Line, facts_of
from telemetry.sources.values import record_micros, to_repo

_HOUR_US = 3_600_000_000
_FLAT_KEYS = ("orchestrator", "worker", "detail", "orch_id")
_OTHER_LOGS_KEYS = ("type", "kind", "data", "level", "msg")
_is_flat_name = re.compile(r"(worker|orchestrator|attention|verification|session)-|heartbeat$").match
_is_dotted = re.compile(r"[a-z][\w-]*(\.[\w-]+)+").fullmatch


class EventLog(Parser):
    """Lines of any shape, each read by itself, so that a large log can be read in parallel."""

    name: ClassVar[str] = "catalyst-events"

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        if "ts" not in record:
            return False
        if "event.name" in mapping(record.get("attributes")):
            return True
        if isinstance(record.get("event"), str) and not record.keys().isdisjoint(_FLAT_KEYS):
            return True
        name = word(record.get("event") or record.get("name")) or ""
        if _is_flat_name(name) or str(record.get("session")).startswith("sess_"):
            return bool(name)
        return bool(_is_dotted(name)) and record.keys().isdisjoint(_OTHER_LOGS_KEYS)

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        envelope = decode_envelope(record)
        attributes = envelope.attributes or NO_ATTRIBUTES
        name = envelope.event or attributes.name or envelope.name
        if not name or type(name) is not str:
            raise BadRecordError("the line names no event")
        at_us = record_micros(envelope.ts)
        event_id = str(envelope.id) if envelope.id else None

        # Nine lines in ten are heartbeats. Their payload is decoded only if it may name the run, and is never kept.
        if name.endswith("heartbeat"):
            context = context_of(envelope, attributes)
            if name != "node.heartbeat" and not context.ticket and b'"ticket"' in record:
                context = context_of(envelope, attributes, payload_of(envelope, record).get("ticket"))
            event = Event(context, at_us, name, None, event_id)
            return (event, *_alive(context, at_us)) if context.ticket else (event,)

        payload = payload_of(envelope, record)
        context, scope = context_of(envelope, attributes, payload.get("ticket")), mapping(envelope.scope)
        if repo := to_repo(word(scope.get("repo"))):
            context = replace(context, repo=repo)
        pr = attributes.pr or scope.get("pr")
        line = Line(context, at_us, payload, pr, attributes.own_session or envelope.session)
        found = facts_of(name, line)
        return [Event(line.context, at_us, name, storable(payload), event_id), *(found or _alive(line.context, at_us))]


def _alive(context: Context, at_us: int | None) -> list[Fact]:
    """One mark an hour tells when a run fell silent, as of any past time, without a look at its events."""
    if not context.ticket or at_us is None:
        return []
    return [RunMark(context, None, marks.ALIVE, None, None, at_us - at_us % _HOUR_US)]
