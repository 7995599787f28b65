"""The three ways in which attributes state a model call's usage: Claude Code's, Codex's and the `gen_ai` convention."""

from typing import Any

from msgspec import Struct, ValidationError, convert

from telemetry.errors import BadRecordError
from telemetry.facts import Context, Rank, Request
from telemetry.sources.otlp.attributes import Attributes, word
from telemetry.sources.values import Count, Dollars, to_nano

# The keys of input, output, cache reads and cache writes; of several spellings, the current one comes first.
type Keys = tuple[tuple[str, ...], ...]
_CLAUDE: Keys = (("input_tokens",), ("output_tokens",), ("cache_read_tokens",), ("cache_creation_tokens",))
_CODEX: Keys = (("input_token_count",), ("output_token_count",), ("cached_token_count",), ("cache_write_token_count",))
_GEN_AI: Keys = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    ("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
    ),
)
USAGE_KEYS = frozenset(key for spellings in _CLAUDE + _CODEX for key in spellings) | {"cost_usd", "cost_usd_micros"}
_PRICED_TIERS = ("batch", "fast", "flex", "priority")


class Amounts(Struct, array_like=True, gc=False):
    input: Count | None = None
    output: Count | None = None
    cache_read: Count | None = None
    cache_write: Count | None = None
    usd: Dollars | None = None
    usd_micros: Count | None = None


_NOTHING = Amounts()


def claude_request(attributes: Attributes, context: Context, at_us: int | None) -> Request | None:
    amounts = _amounts(attributes, _CLAUDE, attributes.get("cost_usd"), attributes.get("cost_usd_micros"))
    if amounts == _NOTHING:
        return None
    request_id = word(attributes, "request_id")
    request = _request(amounts, context, at_us, request_id, word(attributes, "model"), word(attributes, "speed"))
    request.alias = request_id
    if not request_id and (sequence := word(attributes, "event.sequence")):
        request.id += f":{sequence}"  # parallel requests can end in one instant with equal counts
    if amounts.usd is not None:
        request.reported_nano = to_nano(amounts.usd)
    elif amounts.usd_micros is not None:
        request.reported_nano = amounts.usd_micros * 1000
    return request


def codex_request(attributes: Attributes, context: Context, at_us: int | None) -> Request | None:
    amounts = _without_overlap(_amounts(attributes, _CODEX))
    if not (amounts.input or amounts.output or amounts.cache_read or amounts.cache_write):
        return None
    return _request(amounts, context, at_us, None, word(attributes, "model"), word(attributes, "service_tier"))


def gen_ai_request(attributes: Attributes, context: Context, at_us: int | None, span_id: str | None) -> Request | None:
    amounts = _without_overlap(_amounts(attributes, _GEN_AI))
    if amounts == _NOTHING:
        return None
    reply_id = word(attributes, "gen_ai.response.id")
    model = word(attributes, "gen_ai.response.model", "gen_ai.request.model")
    tier = word(attributes, "openai.response.service_tier", "gen_ai.openai.response.service_tier")
    request = _request(amounts, context, at_us, reply_id or span_id, model, tier)
    if reply_id and reply_id.startswith("req_"):  # the transport's id, not the reply's
        request.alias = reply_id
    return request


def _amounts(attributes: Attributes, keys: Keys, *costs: Any) -> Amounts:
    try:
        return convert([*(_first(attributes, spellings) for spellings in keys), *costs], Amounts, strict=False)
    except ValidationError:
        raise BadRecordError("a token count or a cost is negative, too large or no number") from None


def _first(attributes: Attributes, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := attributes.get(key)) not in (None, ""):
            return value
    return None


def _without_overlap(amounts: Amounts) -> Amounts:
    """Takes cached tokens out of the input. If they exceed it, the sender had left them out already."""
    cached = (amounts.cache_read or 0) + (amounts.cache_write or 0)
    if amounts.input and cached <= amounts.input:
        amounts.input -= cached
    return amounts


def _request(
    amounts: Amounts, context: Context, at_us: int | None, request_id: str | None, model: str | None, tier: str | None
) -> Request:
    if at_us is None:
        raise BadRecordError("a request has no time")
    counts = (amounts.input or 0, amounts.output or 0, amounts.cache_read or 0, amounts.cache_write or 0)
    request_id = request_id or ":".join(map(str, ("otel", context.session, at_us, *counts)))
    # A sighting that names no session must not take the request from a transcript that does.
    rank = Rank.REPORTED if context.session else Rank.SIDE
    variant = tier if tier in _PRICED_TIERS else ""
    return Request(context, at_us, request_id, model, *counts, rank=rank.value, variant=variant)
