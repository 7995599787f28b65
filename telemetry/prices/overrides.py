"""List prices that `genai-prices` lacks. Each applies only where the library is silent. Date ranges are inclusive."""

from datetime import date
from fractions import Fraction

from telemetry.prices.names import ModelName, family_and_version, maker_of
from telemetry.prices.rates import Rates, Tariff

_SEARCH = 10_000_000_000
_HALF, _REGIONAL = Fraction(1, 2), Fraction(11, 10)

MISSING_MODELS = {
    "claude-mythos-5": Tariff(Rates(10_000_000, 50_000_000, 1_000_000, 12_500_000, 20_000_000, _SEARCH)),
    "claude-mythos-5-1": Tariff(Rates(10_000_000, 50_000_000, 250_000, 12_500_000, 20_000_000, _SEARCH)),
}
_SONNET_4_LONG = Rates(6_000_000, 22_500_000, 600_000, 7_500_000, 12_000_000, _SEARCH)
_FAST_OPUS_DAYS = {
    "claude-opus-4-6": (date(2026, 2, 7), date(2026, 6, 29)),
    "claude-opus-4-7": (date(2026, 5, 12), date(2026, 7, 24)),
}
_PRIORITY_FACTORS = {
    **dict.fromkeys(("gpt-5", "gpt-5.1", "gpt-5.2", "gpt-5.3-codex", "gpt-5.4", "gpt-5.4-mini"), Fraction(2)),
    "gpt-5.5": Fraction(5, 2),
}
_LIBRARY_HAS_OPENAI_TIERS = date(2026, 10, 12)


def with_long_tier(standard: Tariff, model_id: str, day: date) -> Tariff:
    if model_id == "claude-sonnet-4-0" and standard.long is None and date(2025, 8, 12) <= day <= date(2026, 4, 30):
        return Tariff(standard.base, 200_000, _SONNET_4_LONG)
    return standard


def with_service(standard: Tariff, model_id: str, day: date, service: str) -> Tariff:
    """The rates of the `batch`, `fast`, `flex` or `priority` service."""
    if service == "batch":
        return _scaled(standard, _HALF)
    if service == "fast" and model_id in _FAST_OPUS_DAYS:
        first, last = _FAST_OPUS_DAYS[model_id]
        return _scaled(Tariff(standard.base), Fraction(6)) if first <= day <= last else standard
    if maker_of(model_id) == "OpenAI" and day < _LIBRARY_HAS_OPENAI_TIERS:
        return _scaled(standard, _HALF if service == "flex" else _PRIORITY_FACTORS.get(model_id, Fraction(1)))
    return standard


def with_region(rates: Tariff, name: ModelName, day: date, us_only: bool) -> Tariff:
    """The premium for keeping a Claude request in one region."""
    if maker_of(name.plain) != "Anthropic":
        return rates
    _, version = family_and_version(name.plain)
    if name.regional and version >= (4, 5):
        rates = _scaled(rates, _REGIONAL)
    if us_only and version >= (4, 6) and day >= date(2026, 2, 5):
        rates = _scaled(rates, _REGIONAL)
    return rates


def _scaled(tariff: Tariff, factor: Fraction) -> Tariff:
    def scale(rates: Rates) -> Rates:
        return Rates._make(round(rate * factor) for rate in rates)._replace(web_search=rates.web_search)

    return Tariff(scale(tariff.base), tariff.long_above, scale(tariff.long) if tariff.long else None)
