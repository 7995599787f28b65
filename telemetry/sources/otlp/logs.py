"""Log records. Each is an event; some of Claude Code's and Codex's are also a request, a tool call or an error."""

import re
from collections.abc import Callable
from typing import Any

from telemetry.facts import Context, Event, Fact, SessionMark, ToolCall
from telemetry.sources.otlp.attributes import Attributes, attributes_of, nanos_to_micros, plain, word
from telemetry.sources.otlp.sender import CLAUDE, CODEX, Sender
from telemetry.sources.otlp.usage import USAGE_KEYS, claude_request, codex_request
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import fingerprint, maybe_micros

# Releases add keys, and some carry content, so only these are stored.
_KEPT = USAGE_KEYS | {
    *("event.kind", "event.sequence", "service.version", "app.version", "duration_ms", "success", "status"),
    *("model", "request_id", "speed", "effort", "query_source", "service_tier", "reasoning_token_count"),
    *("attempt", "status_code", "http.response.status_code", "error_type"),
    *("tool_name", "tool_use_id", "call_id", "decision", "decision_type", "decision_source", "source"),
    *("prompt_length", "response_length", "tool_input_size_bytes", "tool_result_size_bytes"),
    *("trigger", "pre_tokens", "post_tokens", "from_mode", "to_mode", "agent.name", "skill.name", "plugin.name"),
}
_is_agent_event = re.compile(r"(claude_code|codex)\.[\w.]{1,80}").fullmatch
_is_name = re.compile(r"\S{1,128}").fullmatch


def read_log(record: Any, sender: Sender) -> list[Fact]:
    own = attributes_of(record)
    name, agent = _name(record, own, sender)
    context = sender.context(own, agent)
    at_us = (
        nanos_to_micros(record.time_unix_nano)
        or maybe_micros(own.get("event.timestamp"))
        or nanos_to_micros(record.observed_time_unix_nano)
    )
    payload = {key: own[key] for key in sorted(_KEPT.intersection(own))} | {"service.version": sender.version}
    own_id = _own_id(own, context, name) or fingerprint(sender.identity, name, own, plain(record.body))
    event = Event(context, at_us, name, scrubbed(payload, _KEPT), f"{at_us}:otel:{context.session or ''}:{own_id}")
    meaning = _MEANINGS.get(name)
    return [event, fact] if meaning and (fact := meaning(own, event)) else [event]


def _name(record: Any, own: Attributes, sender: Sender) -> tuple[str | None, str | None]:
    """The event's name and its agent. A body is free text, unless it is plainly the name of an agent's event."""
    body = record.body.string_value if record.body is not None else None
    named_body = body if body and _is_agent_event(body) else ""
    name = next(filter(_is_name, (word(own, "event.name") or "", record.event_name or "", named_body)), None)
    if name and name.startswith("codex."):
        return name, CODEX
    if name and name.startswith("claude_code."):
        return name, CLAUDE
    is_request = name == "api_request" and not USAGE_KEYS.isdisjoint(own)
    if sender.is_claude or named_body.startswith("claude_code.") or is_request:
        return name and f"claude_code.{name}", CLAUDE
    return name, sender.service


def _own_id(own: Attributes, context: Context, name: str | None) -> str | None:
    """What tells a record from the others of its session and instant."""
    if context.session and (sequence := word(own, "event.sequence")):
        return sequence
    request_id = word(own, "request_id")
    return request_id and f"{name}:{request_id}"


def _claude_request(own: Attributes, event: Event) -> Fact | None:
    return claude_request(own, event.context, event.at_us)


def _codex_request(own: Attributes, event: Event) -> Fact | None:
    return codex_request(own, event.context, event.at_us) if own.get("event.kind") == "response.completed" else None


def _tool_call(own: Attributes, event: Event) -> Fact:
    failed = {"true": False, "false": True}.get(str(own.get("success")).lower())
    call_id = word(own, "tool_use_id", "call_id") or str(event.id)
    return ToolCall(event.context, event.at_us, call_id, word(own, "tool_name"), failed)


def _claude_error(own: Attributes, event: Event) -> Fact:
    # It is logged once, when the retries are used up.
    return SessionMark(event.context, event.at_us, "error", _http_error(own, "status_code") or "api_error", id=event.id)


def _codex_attempt(own: Attributes, event: Event) -> Fact | None:
    # Every attempt is logged, and none says that it was the last.
    error = _http_error(own, "http.response.status_code") or (own.get("error.message") and "api_error")
    return SessionMark(event.context, event.at_us, "retry", error, id=event.id) if error else None


def _http_error(own: Attributes, key: str) -> str | None:
    status = word(own, key) or ""
    return f"http_{status}" if re.fullmatch(r"[45]\d\d", status) else None


_MEANINGS: dict[str | None, Callable[[Attributes, Event], Fact | None]] = {
    "claude_code.api_request": _claude_request,
    "claude_code.api_error": _claude_error,
    "claude_code.tool_result": _tool_call,
    "codex.sse_event": _codex_request,
    "codex.api_request": _codex_attempt,
    "codex.tool_result": _tool_call,
}
