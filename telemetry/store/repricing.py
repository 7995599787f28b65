"""Replaces stored rates with today's list, and the costs that were worked out from them."""

import sqlite3
from datetime import date

from telemetry.prices import lookup
from telemetry.prices.rates import Tariff
from telemetry.store.tariffs import RATE_COLUMNS, from_columns, to_columns

_COLUMNS = ", ".join(RATE_COLUMNS)
_COST = """cost_nano(rate_id, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    cache_write_1h_tokens, web_searches)"""


def outdated_rates(connection: sqlite3.Connection) -> dict[int, Tariff]:
    """Today's tariff for each row of `rates` that differs from it. A model that the list has dropped keeps its own."""
    outdated = {}
    for rate_id, model, day, variant, *stored in connection.execute(
        f"select id, model, day, variant, {_COLUMNS} from rates"
    ):
        listed = lookup.tariff(model, date.fromisoformat(day), variant)
        if listed and listed != from_columns(tuple(stored)):
            outdated[rate_id] = listed
    return outdated


def replace_rates(connection: sqlite3.Connection, tariffs: dict[int, Tariff]) -> None:
    """Stores the tariffs and prices their requests again, within a `Writer`'s transaction."""
    connection.executemany(
        f"update rates set ({_COLUMNS}) = ({', '.join('?' * len(RATE_COLUMNS))}) where id = ?",
        [(*to_columns(tariff), rate_id) for rate_id, tariff in tariffs.items()],
    )
    connection.create_function("cost_nano", 7, lambda rate_id, *counts: tariffs[rate_id].cost_nano(*counts))
    connection.execute(
        f"update requests set priced_nano = {_COST} where rate_id in (select value from json_each(?))",
        (str(list(tariffs)),),
    )
