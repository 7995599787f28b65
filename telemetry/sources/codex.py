"""Codex's rollouts: one file for each thread."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Fact, Rank, Request, Seen, SessionMark, ToolCall
from telemetry.sources.base import Origin, Parser
from telemetry.sources.codex_payloads import Payload, Usage
from telemetry.sources.values import Moment, decoder, maybe_micros, to_branch, to_micros, to_repo

SOURCE, AGENT = "codex-rollout", "codex"
_OWN_TYPES = ("session_meta", "turn_context", "token_usage_record")
_WRAPPING_TYPES = ("event_msg", "response_item")
_CALLS = ("function_call", "custom_tool_call")
_OUTCOMES = ("exec_command_end", "patch_apply_end")
_KINDS = {*_OWN_TYPES, *_CALLS, *_OUTCOMES, "token_count", "thread_settings_applied", "task_started", "task_complete"}
_PRICED_TIERS = ("fast", "flex", "priority")


class Line(Struct, gc=False):
    type: str | None = None
    timestamp: Moment | None = None
    payload: Payload | None = None


class Tag(Struct):
    type: Any = None
    payload: Raw = Raw(b"null")


_decode, _decode_tag = decoder(Line), decoder(Tag | list[Raw] | str | float | bool | None)


class CodexRollout(Parser):
    """A request is written as a `token_count`, and by newer versions as a `token_usage_record` as well.

    A turn's counts may be stored before its first record is read, or from a fork's replay. A mark then withdraws them.
    """

    name = SOURCE

    context: Context = Context(SOURCE, AGENT)
    forked: bool = False  # the file may replay its parent's lines
    latest_thread: str | None = None  # the parent's, in a replay
    turn: str | None = None
    model: str | None = None
    variant: str = ""
    total: Usage | None = None
    group: str | None = None  # the alias of the turn's counts: its id, else its first count's key
    turn_has_records: bool = False

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        if record.keys() >= {"id", "timestamp", "instructions"} or record.get("record_type") == "state":
            return True  # from before September 2025, without usage
        return record.get("type") in _OWN_TYPES + _WRAPPING_TYPES and isinstance(record.get("payload"), dict)

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        line = _read(record)
        if line is None or (payload := line.payload) is None:
            return []
        kind = payload.type if line.type in _WRAPPING_TYPES else line.type
        if kind not in _KINDS:
            return []
        at_us = to_micros(line.timestamp) if line.timestamp else origin.modified_us
        if kind == "token_count":
            return self._count(payload, at_us)
        if kind == "token_usage_record":
            return self._record(payload, at_us)
        if kind == "session_meta":
            return self._open_thread(payload, maybe_micros(line.timestamp))
        if kind in ("turn_context", "task_started"):
            self.model = payload.model or self.model
            if payload.cwd:
                self.context = msgspec.structs.replace(self.context, directory=payload.cwd)
            self._enter_turn(payload.turn_id)
        if kind == "thread_settings_applied" and payload.thread_settings:
            tier = payload.thread_settings.service_tier or ""
            self.variant = tier if tier in _PRICED_TIERS else ""
        return self._activity(kind, payload, at_us)

    def _open_thread(self, meta: Payload, at_us: int | None) -> list[Fact]:
        self.latest_thread = meta.id or self.latest_thread
        if self.context.session:
            self.forked |= meta.id != self.context.session
            return []
        branch, remote = (meta.git.branch, meta.git.repository_url) if meta.git else (None, None)
        self.context = Context(
            SOURCE, AGENT, meta.id, repo=to_repo(remote), branch=to_branch(branch), directory=meta.cwd
        )
        self.forked = bool(meta.forked_from_id)
        return [Seen(self.context, at_us)]

    def _enter_turn(self, turn: str | None) -> None:
        if not turn or turn != self.turn:
            self.turn, self.group, self.turn_has_records = turn, turn, False

    def _count(self, payload: Payload, at_us: int | None) -> list[Fact]:
        if payload.info is None:
            return []
        total, usage, previous = payload.info.total_token_usage, payload.info.last_token_usage, self.total
        if total:
            self.total = total
            if previous and total.key() == previous.key():
                return []
            usage = usage or total.since(previous)
        if usage is None or usage.is_empty():
            return []
        key = f"codex:{self.turn or self.latest_thread}:{total.key() if total else f'{at_us}:{usage.key()}'}"
        is_named = self.group is not None
        self.group = self.group or f"turn:{key}"
        if self.turn_has_records:
            return [] if is_named else self._withdraw(self.group)
        return [self._request(key, usage, at_us, self.group)]

    def _record(self, payload: Payload, at_us: int | None) -> list[Fact]:
        if payload.usage is None or payload.usage.is_empty():
            return []
        if not payload.response_id:
            raise BadRecordError("a usage record has no response_id")
        request = self._request(payload.response_id, payload.usage, at_us)
        if self.turn and payload.turn_id and payload.turn_id != self.turn:
            return [request, *self._withdraw(payload.turn_id)]
        is_first, self.turn_has_records = not self.turn_has_records, True
        return [request, *self._withdraw(self.group)] if is_first else [request]

    def _withdraw(self, group: str | None) -> list[Fact]:
        return [SessionMark(self.context, None, "replaced", id=group)] if group else []

    def _request(self, key: str, usage: Usage, at_us: int | None, alias: str | None = None) -> Request:
        rank = (Rank.SIDE if self.forked else Rank.MAIN).value
        return Request(
            self.context, at_us, key, self.model, *usage.split(), alias=alias, rank=rank, variant=self.variant
        )

    def _activity(self, kind: str | None, payload: Payload, at_us: int | None) -> list[Fact]:
        if kind in _CALLS and payload.call_id:
            return [ToolCall(self.context, at_us, payload.call_id, payload.name)]
        if kind in _OUTCOMES and payload.call_id and (payload.exit_code or payload.success is False):
            return [ToolCall(self.context, at_us, payload.call_id, failed=True)]
        if kind == "task_complete" and payload.duration_ms and not self.forked:
            return [SessionMark(self.context, at_us, "turn", seconds=payload.duration_ms / 1000, id=payload.turn_id)]
        return []


def _read(record: bytes) -> Line | None:
    """The line, or None for one of another kind that uses the same keys in other ways."""
    try:
        line: Line = _decode(record)
    except msgspec.ValidationError:
        outer = _decode_tag(record)
        if not isinstance(outer, Tag):
            raise
        inner = _decode_tag(outer.payload)
        if outer.type in _OWN_TYPES or (isinstance(inner, Tag) and inner.type == "token_count"):
            raise
        return None
    return line
