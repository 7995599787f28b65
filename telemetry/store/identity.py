"""The keys by which a record is stored once, whichever file or machine it comes from."""

from hashlib import blake2b
from typing import Any

import msgspec

from telemetry.facts import Event, Fact, Rollup, Snapshot

_encode = msgspec.json.Encoder().encode


def digest(*parts: Any) -> bytes:
    return blake2b(_encode(parts), digest_size=16).digest()


def fact_key(fact: Fact, record: bytes) -> bytes:
    """The key of any fact but an event without an id."""
    if isinstance(fact, Event):
        # Ids that start with their time stay together in the index, so a small commit rewrites few pages.
        return (fact.id or "").encode()[:8] + digest(fact.id)[:12]
    if isinstance(fact, Rollup):
        return digest(fact.context.session, fact.account, fact.series, fact.reading, fact.model)
    if isinstance(fact, Snapshot) and record:
        content = msgspec.json.encode(msgspec.json.decode(record), order="sorted")
        return digest(fact.kind, fact.context.ticket, content)
    return digest(fact)


def content_key(record: bytes, at_us: int | None) -> bytes:
    """The key of a record that has no id, whatever its spacing. The time in front keeps index writes close together."""
    try:
        content = msgspec.json.format(record, indent=-1)
    except msgspec.DecodeError, RecursionError:
        content = record.strip()
    return ((at_us or 0) // 1_000_000).to_bytes(4) + blake2b(content, digest_size=16).digest()
