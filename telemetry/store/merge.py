"""Merges the sightings of one request, with the same result in any order.

The `requests` table has a row for each context and alias under which a request was seen. `rank` and `seen_us` are that
row's own; the time, model, counts and costs are the merged ones. Three columns say how to add rows up:

- `owner_context_id` is set on the one row that carries the spend.
- `shows` marks one row in each session, for comparing a session's total with all the requests that it shows.
- `shared` says that another source saw this request in the same session.
"""

from functools import lru_cache

from msgspec import structs

from telemetry.facts import Context, Rank, Request

_UNTIMED = Rank.UNTIMED.value
_NEVER = 2**62
_text = lru_cache(maxsize=1024)(repr)


def absorb(known: Request, other: Request) -> None:
    """Folds `other` into `known`: each count's largest reading, and the earliest time that is no guess."""
    if other.at_us != known.at_us and _timing(other) < _timing(known):
        known.at_us = other.at_us
    if other.rank < known.rank:
        known.rank = other.rank
    if other.input_tokens > known.input_tokens:
        known.input_tokens = other.input_tokens
    if other.output_tokens > known.output_tokens:
        known.output_tokens = other.output_tokens
    if other.cache_read_tokens > known.cache_read_tokens:
        known.cache_read_tokens = other.cache_read_tokens
    if other.cache_write_tokens > known.cache_write_tokens:
        known.cache_write_tokens = other.cache_write_tokens
    if other.cache_write_1h_tokens > known.cache_write_1h_tokens:
        known.cache_write_1h_tokens = other.cache_write_1h_tokens
    if other.web_searches > known.web_searches:
        known.web_searches = other.web_searches
    if other.reported_nano is not None:
        known.reported_nano = max(other.reported_nano, known.reported_nano or 0)
    if other.model != known.model:  # the shortest name is the one without a gateway's prefix or a `[1m]`
        known.model = min(filter(None, (known.model, other.model)), key=lambda name: (len(name), name), default=None)
    if other.variant != known.variant:
        known.variant = _all_words(known.variant, other.variant)
    if other.tools and other.tools != known.tools:
        known.tools = _all_words(known.tools, other.tools) if known.tools else other.tools


def merged(sightings: list[Request]) -> Request:
    whole = structs.replace(sightings[0])
    for sighting in sightings[1:]:
        absorb(whole, sighting)
    return whole


def claim(sighting: Request) -> tuple[int, int, bool, str, str, str]:
    """Sorts the sighting that owns the request first."""
    session = sighting.context.session
    at_us = _NEVER if sighting.at_us is None else sighting.at_us
    rank = sighting.rank if session else _UNTIMED + 1
    return rank, at_us, session is None, session or "", _text(sighting.context), sighting.alias or ""


def joined_context(ranked: list[Request]) -> Context:
    """The owner's context, with its gaps filled by what other sources say of the request in the same session."""
    owner = context = ranked[0].context
    for other in (sighting.context for sighting in ranked[1:]):
        if other.source != owner.source and other.session in (owner.session, None):
            gaps = {name: value for name, value in structs.asdict(other).items() if not getattr(context, name)}
            context = structs.replace(context, **gaps)
    return context


def _timing(sighting: Request) -> tuple[bool, bool, int]:
    return sighting.at_us is None, sighting.rank == _UNTIMED, sighting.at_us or 0


def _all_words(one: str, other: str) -> str:
    return " ".join(sorted({*one.split(), *other.split()}))
