"""Finds a model's list prices on a day: from the data bundled with `genai-prices`, then from the overrides."""

from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import Any

lazy from genai_prices.data_snapshot import get_snapshot
lazy from genai_prices.types import ModelInfo

from telemetry.prices import overrides
from telemetry.prices.names import family_and_version, maker_of, parse_name, undated
from telemetry.prices.rates import Rates, Tariff

# The library's context for each service. Anthropic calls `fast` a speed, and OpenAI a service tier.
_SERVICES = {
    "fast": {"speed": "fast", "service_tier": "fast"},
    "priority": {"service_tier": "priority"},
    "flex": {"service_tier": "flex"},
    "batch": {"processing": "batch"},
}


def tariff(model: str, day: date, variant: str = "") -> Tariff | None:
    """The rates on a UTC day, or None for a model without a known price. `variant` is a `Request`'s."""
    name, words = parse_name(model), variant.split()
    entry = _find(name.plain)
    listed = _listed(entry, day, {}) if entry else overrides.MISSING_MODELS.get(undated(name.plain))
    if listed is None:
        return None
    model_id = entry.id if entry else name.plain
    rates = standard = overrides.with_long_tier(listed, model_id, day)
    for service, context in _SERVICES.items():
        if service in words:
            offered = _listed(entry, day, context) if entry and rates is standard else None
            rates = offered if offered and offered != listed else overrides.with_service(rates, model_id, day, service)
    rates = overrides.with_region(rates, name, day, us_only="us" in words)
    # A long tier goes by the size of one prompt, which a sum of requests does not show.
    return Tariff(rates.base) if "turn" in words else rates


@lru_cache(maxsize=1024)
def _find(plain: str) -> ModelInfo | None:
    try:
        _, entry = get_snapshot().find_provider_model(plain, None, maker_of(plain), None)
    except LookupError:
        return None
    # An entry that matches by prefix would also take a later version, or another edition, for its own.
    matches_by_prefix = entry.is_match(f"{plain}~")
    if matches_by_prefix and family_and_version(plain) != family_and_version(entry.id.lower()):
        return None
    return None if _varies_by_hour(entry) else entry


def _varies_by_hour(entry: ModelInfo) -> bool:
    return isinstance(entry.prices, list) and any(hasattr(price.constraint, "start_time") for price in entry.prices)


def _listed(entry: ModelInfo, day: date, context: dict[str, str]) -> Tariff | None:
    """The library's rates, if they are per token and have one long tier at most."""
    price = entry.get_prices(datetime.combine(day, time(), UTC), context)
    if price.input_mtok is None or price.output_mtok is None:
        return None
    read = _stated(price.cache_read_mtok, price.input_mtok)
    write = _stated(price.cache_write_mtok, price.input_mtok)
    per_million: list[Any] = [price.input_mtok, price.output_mtok, read, write]
    per_million += [_stated(price.cache_write_1h_mtok, write), 1000 * _stated(price.web_searches_kcount, 0)]
    starts = {tier.start for rate in per_million for tier in getattr(rate, "tiers", ())}
    if len(starts) > 1:
        return None
    base = Rates._make(round(getattr(rate, "base", rate) * 10**6) for rate in per_million)
    if not starts:
        return Tariff(base)
    long = (rate.tiers[0].price if hasattr(rate, "tiers") else rate for rate in per_million)
    return Tariff(base, starts.pop(), Rates._make(round(rate * 10**6) for rate in long))


def _stated(rate: Any, fallback: Any) -> Any:
    return fallback if rate is None else rate
