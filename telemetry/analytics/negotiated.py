"""The config's own prices, as SQL. They apply as a query runs, so editing them needs no ingest."""

from datetime import timedelta

from telemetry.analytics.literals import matches
from telemetry.analytics.periods import start_of
from telemetry.config import Config, PriceRule
from telemetry.config.units import find_zone

_SEARCHES = "coalesce(web_searches * (select max(web_search_pico) from stored_rates), 0)"


def negotiated_sql(config: Config, model: str) -> str:
    """An item's cost under the first rule that applies to it, else its list cost. `model` is an SQL expression."""
    branches = [f"when {_applies(rule, config, model)} then {_cost(rule)}" for rule in config.prices]
    return f"case {' '.join(branches)} else list_nano end" if branches else "list_nano"


def _applies(rule: PriceRule, config: Config, model: str) -> str:
    zone = find_zone(config.timezone)
    tests = ["true" if rule.model == "*" else matches(model, [rule.model])]
    if rule.multiplier is not None:
        tests.append("list_nano is not null")  # a later rule may know the price
    if rule.multiplier is None or not rule.scale_reported:
        tests.append("not reported")
    if rule.from_:
        tests.append(f"at_us >= {start_of(rule.from_, zone)}")
    if rule.until and rule.until.year < 9999:
        tests.append(f"at_us < {start_of(rule.until + timedelta(1), zone)}")
    return " and ".join(tests)


def _cost(rule: PriceRule) -> str:
    if rule.multiplier is not None:
        return f"cast(round(cast(list_nano as decimal(20)) * {rule.multiplier:.9f}) as bigint)"
    fresh = _pico(rule.input, 0)
    written = _pico(rule.cache_write, fresh)
    rates = {
        "input_tokens": fresh,
        "output_tokens": _pico(rule.output, 0),
        "cache_read_tokens": _pico(rule.cache_read, fresh),
        "cache_write_tokens": written,
        "cache_write_1h_tokens": _pico(rule.cache_write_1h, written) - written,
    }
    pico = " + ".join(f"cast(coalesce({tokens}, 0) as decimal(20)) * ({rate})" for tokens, rate in rates.items())
    return f"cast(round(({pico} + {_SEARCHES}) * 0.001) as bigint)"


def _pico(dollars_per_million: float | None, otherwise: int) -> int:
    return otherwise if dollars_per_million is None else round(dollars_per_million * 10**6)
