"""Spans. Only model calls are spend: the spans around them repeat their usage."""

from typing import Any

from telemetry.facts import Fact, Seen, SessionMark
from telemetry.sources.otlp.attributes import attributes_of, nanos_to_micros, word
from telemetry.sources.otlp.sender import CLAUDE, CODEX, Sender
from telemetry.sources.otlp.usage import claude_request, gen_ai_request

_MODEL_CALLS = ("chat", "generate_content", "text_completion")
_UNJOINED = "claude-span"


def read_span(span: Any, sender: Sender) -> list[Fact]:
    own = attributes_of(span)
    is_claude = sender.is_claude or (span.name or "").startswith("claude_code.")
    is_codex = (sender.service or "").startswith(CODEX)
    context = sender.context(own, CLAUDE if is_claude else CODEX if is_codex else sender.service)
    at_us = nanos_to_micros(span.end_time_unix_nano or span.start_time_unix_nano)
    request = None
    if span.name == "claude_code.llm_request":
        # Its `api_request` event says the same, and only the request id can join the two.
        if request_id := word(own, "request_id", "gen_ai.response.id"):
            request = claude_request(own | {"request_id": request_id}, context, at_us)
        elif context.session and (request := claude_request(own, context, at_us)):
            request.id, request.alias = f"{request.id}:{_hex(span.span_id)}", _UNJOINED
            return [request, SessionMark(context, None, "stand-in", id=_UNJOINED)]
    elif own.get("gen_ai.operation.name") in _MODEL_CALLS:
        span_id = f"otel:{_hex(span.trace_id)}:{_hex(span.span_id)}" if span.span_id else None
        request = gen_ai_request(own, context, at_us, span_id)
    if request:
        return [request]
    return [Seen(context, at_us)] if context.session else []


def _hex(identifier: bytes | str | None) -> str:
    return identifier.hex() if isinstance(identifier, bytes) else (identifier or "").lower()
