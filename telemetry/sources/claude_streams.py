"""What `claude --output-format stream-json` and `json` print: replies, and results with the session's total."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from telemetry.facts import Context, Fact, Rank, Request, Rollup, Seen, SessionMark
from telemetry.sources.base import Origin, Parser
from telemetry.sources.claude_totals import (
    ModelUsage,
    as_in_replies,
    split_by_model,
    survives_clear,
    token_counts,
    total_tokens,
)
from telemetry.sources.claude_usage import AGENT, Message, Usage, failures, may_hold_spend, requests
from telemetry.sources.values import Dollars, Milliseconds, Moment, decoder, fingerprint, maybe_micros, to_nano

SOURCE = "claude-stream"
_TYPES = ("system", "assistant", "user", "result", "stream_event", "rate_limit_event")
_TICKET = r"(?P<ticket>[A-Za-z][A-Za-z0-9_]*-\d+)"
_CATALYST_PATHS = (
    re.compile(rf"(?:(?P<run>[^/]+)/workers/(?:output/)?|/){_TICKET}-(?:stream\.jsonl|output\.json)[^/]*$"),
    re.compile(rf"(?P<run>[^/]+)/workers/{_TICKET}/phase-log\.jsonl[^/]*$"),
)


class Line(Struct, gc=False):
    type: str | None = None
    subtype: str | None = None
    session_id: str | None = None
    timestamp: Moment | None = None
    uuid: str | None = None
    cwd: str | None = None
    model: str | None = None
    claude_code_version: str | None = None
    message: Message | str | None = None
    request_id: str | None = None
    parent_tool_use_id: str | None = None
    is_error: bool | None = None
    duration_ms: Milliseconds | None = None
    total_cost_usd: Dollars | None = None
    usage: Usage | None = None
    model_usage: dict[str, ModelUsage | None] | None = msgspec.field(default=None, name="modelUsage")


_decode = decoder(Line)


class ClaudeStream(Parser):
    name = SOURCE

    directory: str | None = None
    version: str | None = None
    session: str | None = None
    at_us: int | None = None  # of the latest line that had a time
    started: bool = False  # a process has started since then, perhaps days later
    undated: list[Request] = msgspec.field(default_factory=list)
    main_model: str | None = None
    last_total: Rollup | None = None
    turns_counts: list[int] = msgspec.field(default_factory=lambda: [0, 0, 0, 0])  # of `last_total`

    @classmethod
    def recognises(cls, record: dict[str, Any]) -> bool:
        return record.get("type") in _TYPES and "session_id" in record and "sessionId" not in record

    def parse(self, record: bytes, origin: Origin) -> list[Fact]:
        try:
            line: Line = _decode(record)
        except msgspec.ValidationError:
            if may_hold_spend(record):
                raise
            return []
        init = line.type == "system" and line.subtype == "init"
        session, directory = line.session_id or self.session, line.cwd if init else self.directory
        context, at_us = _context(origin.path, session, directory), maybe_micros(line.timestamp)
        replies = _requests(line, context)

        found: list[Fact] = [Seen(context, at_us)] if session and (at_us or init or session != self.session) else []
        self.session, self.directory = session, directory
        self.undated += replies
        if init:
            self.version, self.main_model, self.started = line.claude_code_version, line.model, True
        if replies and not line.parent_tool_use_id:
            self.main_model = replies[0].model
        if at_us is not None:
            self.at_us, self.started = at_us, False
        if self.at_us is not None and (not self.started or line.type == "result"):
            found += self.finish(origin)
        if line.type == "user" and isinstance(line.message, Message):
            found += failures(line.message, context, line.timestamp)
        if line.type == "result" and session:
            found += [*self._total(line, context, origin), *_marks(line, context, self.at_us)]
        return found

    def finish(self, origin: Origin) -> list[Request]:
        replies, self.undated = self.undated, []
        for reply in replies:
            reply.at_us = origin.modified_us if self.at_us is None else self.at_us
        return replies

    def _total(self, line: Line, context: Context, origin: Origin) -> list[Rollup]:
        last = self.last_total
        whole = Rollup(
            context,
            self.at_us,
            account="result",
            series=self._series(context),
            reading=_identity(line),
            cost_nano=to_nano(line.total_cost_usd),
            position=(last.position or 0) + 1 if last else 0,
            file_us=origin.modified_us,
        )
        parts = split_by_model(whole, line.model_usage or self._usage_so_far(line, whole))
        if parts:
            self.last_total = whole
            self.turns_counts = [sum(filter(None, counts)) for counts in zip(*map(token_counts, parts), strict=True)]
            if line.usage:
                _note_turn(parts, as_in_replies(self.main_model or ""), sum(_counts(line.usage)))
        return parts

    def _series(self, context: Context) -> str:
        """The session's own series, unless the total may run on from another's. The turn's usage then settles it."""
        last = self.last_total
        if last and (last.context.session == context.session or survives_clear(self.version)):
            return last.series
        return context.session or ""

    def _usage_so_far(self, line: Line, whole: Rollup) -> dict[str, ModelUsage | None]:
        """A stand-in for a missing `modelUsage`: this turn's usage on top of the process's last total."""
        counts, last = _counts(line.usage or Usage()), self.last_total
        if last and last.series == whole.series and (whole.cost_nano or 0) >= (last.cost_nano or 0):
            counts = [count + earlier for count, earlier in zip(counts, self.turns_counts, strict=True)]
        if not any(counts):
            return {}
        fresh, output, read, written = counts
        # The cost is that of all models. Without one, the main model gives the tokens a price.
        model = self.main_model if line.total_cost_usd is None else None
        return {model or "": ModelUsage(fresh, output, read, written, line.total_cost_usd)}


@lru_cache(maxsize=256)
def _context(path: Path | None, session: str | None, directory: str | None) -> Context:
    """Catalyst names a worker's stream after its ticket, in the folder of its orchestrator."""
    matches = (pattern.search(f"/{path.as_posix()}") for pattern in _CATALYST_PATHS if path)
    found = next(filter(None, matches), None)
    run, ticket = (found["run"], found["ticket"].upper()) if found else (None, None)
    return Context(SOURCE, AGENT, session, run, ticket, directory=directory or None)


def _requests(line: Line, context: Context) -> list[Request]:
    if line.type != "assistant" or not isinstance(line.message, Message):
        return []
    # A time taken from another line yields to the transcript's, which has the same replies.
    rank = Rank.SIDE if line.timestamp else Rank.UNTIMED
    return requests(line.message, context, None, line.request_id, rank.value)


def _identity(result: Line) -> str:
    return result.uuid or fingerprint(result.total_cost_usd, result.duration_ms, result.usage, result.model_usage)


def _counts(usage: Usage) -> list[int]:
    counts = (usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return [count or 0 for count in counts]


def _note_turn(parts: list[Rollup], main_model: str, tokens: int) -> None:
    """Puts the turn's own usage on the main model's part, where it can prove a restart."""
    candidates = [part for part in parts if total_tokens(part) >= tokens > 0]
    if candidates:
        main = max(candidates, key=lambda part: (part.model == main_model, part.cost_nano or 0))
        main.turn_tokens = tokens


def _marks(result: Line, context: Context, at_us: int | None) -> list[SessionMark]:
    marks = []
    if result.duration_ms:
        marks.append(SessionMark(context, at_us, "turn", seconds=result.duration_ms / 1000, id=_identity(result)))
    subtype = result.subtype if re.fullmatch(r"error\w{0,60}", result.subtype or "") else None
    if result.is_error or subtype:
        marks.append(SessionMark(context, at_us, "error", subtype or "error", id=_identity(result)))
    return marks
