"""Sessions and events of Orca Agent Engine and of Managed Agents, whose API it mirrors."""

from typing import Any

import msgspec
from msgspec import Struct

from telemetry.facts import Context, Event, Fact, Rank, Request, Rollup, SessionMark, ToolCall
from telemetry.sources.orca_records import NOTHING, Amounts, Details, Envelope, Failure, Model, Session, Usage
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import to_micros

ORCA, MANAGED_AGENTS = "orca", "managed-agents"
DELETED = "session.deleted"

_TOOL_USES = ("agent.tool_use", "agent.mcp_tool_use", "agent.custom_tool_use")
_TOOL_RESULTS = ("agent.tool_result", "agent.mcp_tool_result", "user.tool_result", "user.custom_tool_result")
_DETAILED = {"span.model_request_end", "session.usage", "session.error", "session.status_idle"}
_DETAILED.update(_TOOL_USES, _TOOL_RESULTS)
_FAILED_STOPS = ("retries_exhausted", "budget_reached", "refusal")
_PAYLOAD_KEYS = ("type", "name", "mcp_server_name", "speed", "currency", "model_usage", "usage", "error", "stop_reason")


class SessionLog(Struct, omit_defaults=True):
    """Turns one session's records into facts. Its fields are kept between polls, and hold no content."""

    context: Context
    model: Model
    updated_us: int | None = None  # None until the session's own record has been read
    status: str | None = None
    shares: dict[str, Amounts] = {}  # the running total, by the model that was in use as it grew
    total_us: int = 0
    newest_us: int = 0
    recent: dict[str, int] = {}  # the times of the events that a list or a stream may repeat
    failed: bool = False  # this turn has had an error that is not retried
    deleted: bool = False

    def adopt(self, session: Session) -> bool:
        """Takes on the session's labels and model, and says whether there is news. Its clocks tick without any."""
        context, updated_us = session.context(self.context.source), _times(session)[1]
        before = (self.context, self.model, self.updated_us, self.status)
        self.context, self.model = context, session.model
        grown = any(self._growth(session.usage))
        return grown or before != (context, session.model, updated_us, session.status)

    def read_session(self, session: Session) -> list[Fact]:
        """The facts in the session's own record. Its events go first: they date the total better."""
        created_us, updated_us = _times(session)
        context, as_of = self.context, max(updated_us, self.newest_us)
        facts = self._total(session.usage, updated_us)
        if self.updated_us is None:
            facts.append(SessionMark(context, created_us, "created"))
        if session.status and session.status != self.status:
            facts.append(SessionMark(context, as_of, "status", session.status))
        if session.active_seconds is not None:
            facts.append(SessionMark(context, as_of, "active", seconds=session.active_seconds))
        facts += [SessionMark(context, created_us, "caveat", code) for code in self._caveats(session)]
        self.updated_us, self.status = updated_us, session.status
        return facts

    def read_event(self, record: Any) -> list[Fact] | None:
        """The facts in an event that is new, or None if it is still queued and so has no time yet."""
        envelope = msgspec.convert(record, Envelope, strict=False)
        if not envelope.processed_at:
            return None
        kind, at_us = envelope.type, to_micros(envelope.processed_at)
        own_id = envelope.id or f"{kind}@{at_us}"
        if kind == DELETED:
            return self.read_deletion(at_us)
        if own_id in self.recent:
            return []
        details = msgspec.convert(record, Details, strict=False) if kind in _DETAILED else Details()
        self.recent[own_id], self.newest_us = at_us, max(self.newest_us, at_us)
        event_id = self._scoped(own_id)
        event = Event(self.context, at_us, kind, scrubbed(msgspec.to_builtins(details), _PAYLOAD_KEYS), event_id)
        marks = [SessionMark(self.context, at_us, *mark, id=event_id) for mark in self._marks(kind, details)]
        return [event, *marks, *self._work(kind, details, at_us, event_id)]

    def read_deletion(self, at_us: int) -> list[Fact]:
        if self.deleted:
            return []
        self.deleted, event_id = True, self._scoped(DELETED)
        return [Event(self.context, at_us, DELETED, id=event_id), SessionMark(self.context, at_us, "deleted")]

    def forget_before(self, oldest_us: int) -> None:
        self.recent = {own_id: at_us for own_id, at_us in self.recent.items() if at_us >= oldest_us}

    def _marks(self, kind: str, details: Details) -> list[tuple[str, str | None]]:
        if kind == "session.error":
            error = details.error or Failure()
            retried = error.retry_status is not None and error.retry_status.type == "retrying"
            self.failed |= not retried
            return [("retry" if retried else "error", error.type)]
        if kind == "session.status_rescheduled":
            return [("reschedule", None)]
        if not kind.startswith("session.status_"):
            return []
        marks: list[tuple[str, str | None]] = [("status", kind.removeprefix("session.status_"))]
        reason = details.stop_reason.type if details.stop_reason else None
        # A turn that ran out of retries has usually reported its error already.
        if reason in _FAILED_STOPS and not (reason == "retries_exhausted" and self.failed):
            marks.append(("error", reason))
        self.failed = False
        return marks

    def _work(self, kind: str, details: Details, at_us: int, event_id: str) -> list[Fact]:
        if kind == "session.usage":
            return self._total(details.usage, at_us)
        if kind in _TOOL_USES:
            server = f"mcp__{details.mcp_server_name}__" if details.mcp_server_name else ""
            return [ToolCall(self.context, at_us, event_id, details.name and server + details.name)]
        if kind in _TOOL_RESULTS:
            call = details.tool_use_id or details.mcp_tool_use_id or details.custom_tool_use_id
            return [ToolCall(self.context, at_us, self._scoped(call), failed=True)] if call and details.is_error else []
        usage = details.model_usage
        if usage is None or not any(counts := usage.amounts[:5]):
            return []
        variant = self._variant(usage.speed, turn=self.context.source == ORCA)
        return [
            Request(self.context, at_us, event_id, self.model.id, *counts, rank=Rank.REPORTED.value, variant=variant)
        ]

    def _total(self, usage: Usage | None, at_us: int) -> list[Fact]:
        """A reading, if the total has grown.

        These totals never restart, so a stale or partial reading must not look like a fall: readings only rise, and so
        do their times.
        """
        growth = self._growth(usage)
        if not any(growth):
            return []
        current = self.model.id or ""
        self.shares[current] = _sum([self.shares.get(current, NOTHING), growth])
        self.total_us = max(at_us, self.total_us + 1)
        total = _sum(list(self.shares.values()))
        names = ("usage", self.context.session or "", "/".join(map(str, total)))
        variant = self._variant(None, turn=False)
        return [
            Rollup(
                self.context, self.total_us, *names, True, model or None, share[5] or None, *share[:5], variant=variant
            )
            for model, share in self.shares.items()
        ]

    def _growth(self, usage: Usage | None) -> Amounts:
        pairs = zip(usage.amounts if usage else NOTHING, _sum(list(self.shares.values())), strict=True)
        return _sum([[max(0, reported - known) for reported, known in pairs]])

    def _caveats(self, session: Session) -> list[str]:
        has_dollars = any(share[5] for share in self.shares.values())
        applies = {
            "model_changed": len(self.shares) > 1,
            "mixed_models": bool(session.agent and session.agent.multiagent and self.shares and not has_dollars),
            "usage_not_reported": bool(session.active_seconds and not self.shares and not session.is_running),
        }
        return [code for code, found in applies.items() if found]

    def _variant(self, speed: str | None, turn: bool) -> str:
        words = {"fast": (speed or self.model.speed) == "fast", "turn": turn, "us": self.model.inference_geo == "us"}
        return " ".join(word for word, found in words.items() if found)

    def _scoped(self, own_id: str) -> str:
        """Event ids are unique only in their session."""
        return f"{self.context.session}:{own_id}"


def _times(session: Session) -> tuple[int, int]:
    """When it was created and last updated."""
    return to_micros(session.created_at), to_micros(session.updated_at or session.created_at)


def _sum(rows: list[Any]) -> Amounts:
    return tuple(map(sum, zip(NOTHING, *rows, strict=True)))  # type: ignore[return-value]
