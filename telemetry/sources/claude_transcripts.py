"""Claude Code's transcripts: one file for each session or subagent.

Nearly all of a transcript is text. The structs here do not name it, so it is checked as JSON and never decoded.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from telemetry.facts import Context, Fact, Rank, Rollup, Seen, SessionMark
from telemetry.sources.base import Origin, Parser
from telemetry.sources.claude_totals import ModelUsage, split_by_model
from telemetry.sources.claude_usage import AGENT, Message, failures, holds_results, may_hold_spend, requests
from telemetry.sources.values import (
    Dollars,
    Milliseconds,
    Moment,
    decoder,
    fingerprint,
    maybe_micros,
    to_branch,
    to_micros,
    to_nano,
    to_repo,
)

SOURCE = "claude-transcript"
_MAIN, _SIDE, _UNTIMED = Rank.MAIN.value, Rank.SIDE.value, Rank.UNTIMED.value


class Progress(Struct, gc=False):
    type: str | None = None
    message: Raw = Raw(b"null")


class Line(Struct, rename="camel", gc=False):
    type: str | None = None
    session_id: str | None = None
    timestamp: Moment | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    session_kind: str | None = None
    request_id: str | None = None
    message: Message | str | None = None
    cost_usd: Dollars | None = msgspec.field(default=None, name="costUSD")
    data: Progress | None = None


class RareFields(Struct, rename="camel"):
    """Fields of the lines that are too few to be worth looking for on every line."""

    uuid: str | None = None
    subtype: str | None = None
    duration_ms: Milliseconds | None = None
    pr_repository: str | None = None
    pr_url: str | None = None
    total_cost_usd: Dollars | None = msgspec.field(default=None, name="totalCostUSD")
    model_usage: dict[str, ModelUsage | None] | None = None


_decode_line, _decode_nested, _decode_rare = decoder(Line), decoder(Line | None), decoder(RareFields)


class ClaudeTranscript(Parser):
    name = SOURCE

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        return isinstance(record.get("type"), str) and not record.keys().isdisjoint(
            ("sessionId", "leafUuid", "messageId")
        )

    def parse(self, record: bytes, origin: Origin) -> Sequence[Fact]:
        try:
            line: Line = _decode_line(record)
        except msgspec.ValidationError:
            if may_hold_spend(record):
                raise
            return ()
        kind = line.type
        if kind == "assistant" or kind == "user":
            return _conversation(line, line, origin)
        if kind == "progress" and line.data and line.data.type == "agent_progress":
            nested = _decode_nested(line.data.message)
            return _conversation(nested, line, origin) if nested else ()
        if kind == "system":
            return _marks(line, _decode_rare(record))
        if kind == "pr-link":
            return _link(line, _decode_rare(record))
        if kind == "cost-state":
            return _total(line, _decode_rare(record), origin)
        return _unread_usage(line) if isinstance(line.message, Message) and line.message.usage else ()


@lru_cache(maxsize=4096)
def _context(session: str | None, directory: str | None, branch: str | None) -> Context:
    return Context(SOURCE, AGENT, session or None, branch=to_branch(branch), directory=directory or None)


def _conversation(line: Line, outer: Line, origin: Origin) -> Sequence[Fact]:
    """A reply's requests, or a user line's failed tools. `outer` is the progress line that wraps it, or itself."""
    message = line.message
    context = _context(outer.session_id, outer.cwd, outer.git_branch)
    moment = line.timestamp or outer.timestamp
    if line.type == "user" and context.session and not holds_results(message):
        return [Seen(context, maybe_micros(moment))]  # a session exists from its first prompt
    if not isinstance(message, Message):
        return ()
    if line.type != "assistant":
        return failures(message, context, moment)
    at_us: int | None
    if moment:
        aside = line is not outer or line.is_sidechain or line.session_kind == "bg"
        at_us, rank = to_micros(moment), _SIDE if aside else _MAIN
    else:
        at_us, rank = origin.modified_us, _UNTIMED
    return requests(message, context, at_us, line.request_id, rank, to_nano(line.cost_usd))


def _marks(line: Line, rare: RareFields) -> Sequence[Fact]:
    if not line.session_id:
        return ()
    context, at_us = _context(line.session_id, line.cwd, line.git_branch), maybe_micros(line.timestamp)
    if rare.subtype == "turn_duration" and rare.duration_ms is not None:
        return [SessionMark(context, at_us, "turn", seconds=rare.duration_ms / 1000, id=rare.uuid)]
    if rare.subtype == "api_error":
        return [SessionMark(context, at_us, "retry", "api_error", id=rare.uuid)]
    return ()


def _unread_usage(line: Line) -> Sequence[Fact]:
    """A line of an unknown type may repeat or sum other lines, so its usage is no spend. Reports say that it exists."""
    context = _context(line.session_id, line.cwd, line.git_branch)
    return [SessionMark(context, maybe_micros(line.timestamp), "caveat", "unread_usage")]


def _link(line: Line, rare: RareFields) -> Sequence[Fact]:
    repo = to_repo(rare.pr_repository) or to_repo(rare.pr_url)
    if not (repo and line.session_id):
        return ()
    return [Seen(Context(SOURCE, AGENT, line.session_id, repo=repo), maybe_micros(line.timestamp))]


def _total(line: Line, rare: RareFields, origin: Origin) -> Sequence[Fact]:
    """The total that a resume continues. Its readings have no time, so their lines order them."""
    if not line.session_id:
        return ()
    cost_nano = to_nano(rare.total_cost_usd)
    whole = Rollup(
        _context(line.session_id, line.cwd, line.git_branch),
        maybe_micros(line.timestamp),
        account="cost-state",
        series=line.session_id,
        reading=fingerprint(cost_nano, rare.model_usage),
        cost_nano=cost_nano,
        position=None,
        file_us=origin.modified_us,
    )
    return split_by_model(whole, rare.model_usage)
