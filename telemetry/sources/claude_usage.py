"""A Claude reply's `message`, as transcripts and stream-json output both carry it."""

from itertools import compress
from typing import Any

from msgspec import Struct

from telemetry.facts import Context, Fact, Request, ToolCall
from telemetry.sources.values import Count, Moment, decoder, maybe_micros

AGENT = "claude-code"
_EXTRA_ITERATIONS = ("advisor_message", "compaction")
_LONGEST_GATEWAY_ID = 16


class Block(Struct, gc=False):
    type: str | None = None
    id: str | None = None
    name: str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None


class CacheLifetimes(Struct, gc=False):
    ephemeral_5m_input_tokens: Count | None = None
    ephemeral_1h_input_tokens: Count | None = None


class ServerTools(Struct, gc=False):
    web_search_requests: Count | None = None


class Usage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: CacheLifetimes | None = None
    server_tool_use: ServerTools | None = None
    service_tier: str | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: list[Usage] | None = None
    type: str | None = None  # of an iteration
    model: str | None = None  # of an iteration


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    content: list[Block | str | None] | str | None = None


class Tagged(Struct):
    type: Any = None


_decode_tag = decoder(Tagged)


def may_hold_spend(record: bytes) -> bool:
    """Whether a line of an unexpected shape is a loss. Other types of line are free to use our keys in other ways."""
    return _decode_tag(record).type in ("assistant", "cost-state", "result")


def requests(
    message: Message,
    context: Context,
    at_us: int | None,
    alias: str | None,
    rank: int,
    reported_nano: int | None = None,
) -> list[Request]:
    """The reply's own request, and one for each iteration that its counts leave out."""
    usage, reply_id, model = message.usage, message.id, message.model
    if usage is None or model == "<synthetic>":
        return []
    if not (reply_id and alias):
        reply_id = _reply_id(message, usage, context, alias)
    reply = _request(usage, context, at_us, reply_id, model, rank)
    reply.alias, reply.reported_nano, reply.tools = alias or None, reported_nano, _tools(message)
    found = [reply]
    if usage.iterations:
        for position, step in enumerate(usage.iterations):
            if step.type in _EXTRA_ITERATIONS:
                extra = _request(step, context, at_us, f"{reply_id}#{position}", step.model or model, rank)
                extra.variant = reply.variant if extra.model == model else extra.variant
                found.append(extra)
    return found


def holds_results(message: Message | str | None) -> bool:
    """Whether a `user` line answers tool calls, rather than being a prompt."""
    blocks = message.content if isinstance(message, Message) else None
    return isinstance(blocks, list) and any(isinstance(block, Block) and block.tool_use_id for block in blocks)


def failures(message: Message, context: Context, moment: Moment | None) -> list[Fact]:
    """The calls whose results, in a `user` line, are errors."""
    if not isinstance(message.content, list):
        return []
    return [
        ToolCall(context, maybe_micros(moment), block.tool_use_id, failed=True)
        for block in message.content
        if isinstance(block, Block) and block.is_error and block.tool_use_id
    ]


def cache_writes(usage: Usage) -> tuple[int, int]:
    """The tokens written to the cache, and the part of them that lives an hour."""
    written, written_1h = usage.cache_creation_input_tokens or 0, 0
    if lifetimes := usage.cache_creation:
        written_1h = lifetimes.ephemeral_1h_input_tokens or 0
        if written < written_1h or not written:
            written = written_1h + (lifetimes.ephemeral_5m_input_tokens or 0)
    return written, written_1h


def _reply_id(message: Message, usage: Usage, context: Context, alias: str | None) -> str:
    """The id of a reply that lacks its own, or its request's."""
    reply_id = message.id
    if reply_id and (len(reply_id) > _LONGEST_GATEWAY_ID or "msg_" in reply_id):
        return reply_id
    if alias:
        return f"reply:{alias}"
    # Some gateways give every reply the same short id, or none. The input counts tell one session's replies apart.
    inputs = (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return ":".join([reply_id or "", context.session or "", *(str(count or 0) for count in inputs)])


def _request(
    usage: Usage, context: Context, at_us: int | None, request_id: str, model: str | None, rank: int
) -> Request:
    written, written_1h = cache_writes(usage)
    searches = usage.server_tool_use.web_search_requests if usage.server_tool_use else 0
    request = Request(
        context,
        at_us,
        request_id,
        model or None,
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        written,
        written_1h,
        searches or 0,
    )
    request.rank = rank  # a keyword argument is slower
    batch, fast, us = usage.service_tier == "batch", usage.speed == "fast", usage.inference_geo == "us"
    if batch or fast or us:
        request.variant = " ".join(compress(("batch", "fast", "us"), (batch, fast, us)))
    return request


def _tools(message: Message) -> str:
    calls = []
    if type(message.content) is list:
        for block in message.content:
            if type(block) is Block and block.type == "tool_use" and block.id and block.name:
                calls.append(f"{block.id}:{block.name}".replace(" ", "_"))
    return " ".join(sorted(calls)) if calls else ""
