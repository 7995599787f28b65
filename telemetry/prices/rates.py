"""What a model costs, and the arithmetic that prices one request."""

from typing import NamedTuple


class Rates(NamedTuple):
    """Pico-dollars per token, and per web search."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    web_search: int


class Tariff(NamedTuple):
    """A model's rates on one day. A prompt above `long_above` tokens moves its whole request to `long`."""

    base: Rates
    long_above: int | None = None
    long: Rates | None = None

    def cost_nano(self, fresh: int, output: int, read: int, written: int, written_1h: int, searches: int) -> int:
        base, long_above, long = self
        rates = long if long and long_above is not None and fresh + read + written > long_above else base
        per_input, per_output, per_read, per_write, per_write_1h, per_search = rates
        pico = (
            fresh * per_input
            + output * per_output
            + read * per_read
            + (written - written_1h) * per_write
            + written_1h * per_write_1h
            + searches * per_search
        )
        return (pico + 500) // 1000
