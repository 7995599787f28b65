"""Invented records of Claude Code, Codex and Castellan, and a way to run a parser over them."""

import json
from datetime import UTC, datetime

import msgspec

from telemetry.sources.base import Origin

OPUS, HAIKU = "claude-opus-4-6", "claude-haiku-4-5"
SECRET = "the launch code is 1234"


def at(minute, day=1):
    return f"2026-06-{day:02}T09:{minute:02}:00Z"


def us(minute, day=1):
    return int(datetime(2026, 6, day, 9, minute, tzinfo=UTC).timestamp()) * 10**6


def read(kind, records, only=None, origin=None):
    """The facts in the records. The parser's state goes through JSON after each, as it does when a cursor is saved."""
    parser, origin, facts = kind(), origin or Origin(), []
    for record in records:
        facts += parser.parse(json.dumps(record).encode(), origin)
        state = msgspec.json.encode(parser)
        assert SECRET.encode() not in state
        parser = msgspec.json.decode(state, type=kind)
    facts += parser.finish(origin)
    assert SECRET not in repr(facts)
    return [fact for fact in facts if only is None or type(fact) is only]


def message(reply="msg_1", model=OPUS, content=SECRET, **usage):
    return {
        "id": reply,
        "model": model,
        "content": content,
        "usage": {"input_tokens": 1000, "output_tokens": 200} | usage,
    }


def transcript_line(kind="assistant", session="s1", minute=0, **fields):
    return {"type": kind, "sessionId": session, "timestamp": at(minute), "cwd": "/w/shop", "gitBranch": "main"} | fields


def stream_line(kind, session="s1", **fields):
    return {"type": kind, "session_id": session} | fields


def init(session="s1", version="2.1.300"):
    return stream_line("system", session, subtype="init", cwd="/w/shop", model=OPUS, claude_code_version=version)


def result(uuid, usd, total, turn, session="s1", model=OPUS):
    """A result whose session has used `total` input tokens, `turn` of them in this turn."""
    usage = {"usage": {"input_tokens": turn}, "modelUsage": {model: {"inputTokens": total, "costUSD": usd}}}
    return stream_line("result", session, subtype="success", uuid=uuid, total_cost_usd=usd, result=SECRET, **usage)


def status_line(usd, session="s1", **fields):
    return {"session_id": session, "cwd": "/w/shop", "cost": {"total_cost_usd": usd}} | fields


def codex_line(kind, minute=0, day=1, **payload):
    return {"timestamp": at(minute, day), "type": kind, "payload": payload}


def codex_start(thread="t1", turn="k1", day=1):
    return [
        codex_line("session_meta", day=day, id=thread, cwd="/w/shop", instructions=SECRET),
        codex_line("turn_context", day=day, turn_id=turn, model="gpt-5.4"),
    ]


def codex_usage(requests=1):
    """At gpt-5.4's rates, each request costs 0.001 x 2.50 + 0.002 x 0.25 + 0.0001 x 15 = $0.0045."""
    return {"input_tokens": 3000 * requests, "cached_input_tokens": 2000 * requests, "output_tokens": 100 * requests}


def codex_count(so_far, minute=1, day=1):
    info = {"total_token_usage": codex_usage(so_far), "last_token_usage": codex_usage()}
    return codex_line("event_msg", minute, day, type="token_count", info=info)


def codex_record(response, turn="k1", minute=1, requests=1):
    return codex_line("token_usage_record", minute, response_id=response, turn_id=turn, usage=codex_usage(requests))


def castellan_status(written_at, usd=0.1, tokens=1000, **fields):
    return {"schema_version": 1, "written_at": written_at, "session_cost": {"usd": usd, "tokens": tokens}} | fields
