"""Fills in the `$values` and `{expressions}` that the SQL files use."""

import re
from functools import cached_property

from telemetry.analytics import literals
from telemetry.analytics.catalog import QUOTED
from telemetry.analytics.days import day_sql
from telemetry.analytics.negotiated import negotiated_sql
from telemetry.analytics.periods import Window
from telemetry.analytics.snapshot import StoreView
from telemetry.analytics.teams import attribution_sql, cost_center_sql
from telemetry.config import Config

LAST_US = 253_402_214_400_000_000  # 9999-12-31
TICKET_PATTERN = "(?:^|[^A-Z0-9])((?:{})-[0-9]+)(?:$|[^A-Z0-9])"
_PLACEHOLDER = re.compile(rf"{QUOTED}|\$(\w+)|\{{(\w+)(?:\(([^{{}}]*)\))?\}}", re.DOTALL)
_CALENDAR = "strftime(day, '%G-W%V') as week, strftime(day, '%Y-%m') as month"


class Placeholders:
    def __init__(self, config: Config, window: Window, store: StoreView) -> None:
        self._config = config
        self._window = window
        self._store = store
        since_us = 0 if window.since_us is None else window.since_us
        until_us = LAST_US if window.until_us is None else window.until_us
        self.times = {"since": since_us, "until": until_us, "now": window.now_us}
        self.times["earliest"] = since_us  # budgets set it back, to have `spend_sums` cover their periods too
        self._focus: str | None = None

    def focus_on(self, dimension: str, values: list[str]) -> None:
        """Lets models leave out the rows of all other tickets, or sessions. No values leave nothing out."""
        self._focus = literals.matches(dimension, values) if values else None

    def fill(self, sql: str, by: str = "{by}") -> str:
        """The SQL with every known placeholder replaced. `by` is the text for `{by}`."""

        def replacement(found: re.Match[str]) -> str:
            if found[2] == "by":
                return by
            filled = self._value(found[1]) if found[1] else found[2] and self._expression(found[2], found[3])
            return filled or found[0]

        return _PLACEHOLDER.sub(replacement, sql)

    def _value(self, name: str) -> str | None:
        if name in self.times:
            return f"make_timestamp(cast({self.times[name]} as bigint))"
        if name.removesuffix("_us") in self.times:
            return f"cast({self.times[name.removesuffix('_us')]} as bigint)"
        if name == "all_history":
            return str(self._window.since_us is None and self._window.until_us is None).lower()
        if name == "machine":
            return literals.text(self._store.machine)
        if name == "gone_pids":
            return f"cast({self._store.gone_pids()} as bigint[])"
        return None

    def _expression(self, name: str, argument: str | None) -> str | None:
        if name == "attribution":
            return f"{attribution_sql(self._config.teams)}, {_CALENDAR}"
        if name == "in_focus" and argument:
            return f"{argument} in (select context_id from owners where {self._focus})" if self._focus else "true"
        if name == "cost_center":
            return cost_center_sql(self._config.teams)
        if name == "negotiated" and argument:
            return negotiated_sql(self._config, argument)
        if name == "day" and argument:
            latest_us = max(self._store.latest_us or 0, self._window.now_us)
            return day_sql(f"({self.fill(argument)})", self._window.zone, latest_us)
        if name == "ticket_in" and argument:
            if not self._ticket_pattern:
                return "cast(null as varchar)"
            return f"nullif(regexp_extract(upper({self.fill(argument)}), {self._ticket_pattern}, 1), '')"
        return None

    @cached_property
    def _ticket_pattern(self) -> str | None:
        """Only keys with a known prefix count, since `utf-8` has the same shape."""
        known = {prefix.upper() for prefix in (*self._config.ticket_prefixes, *self._store.ticket_prefixes())}
        prefixes = "|".join(sorted(prefix for prefix in known if re.fullmatch("[A-Z][A-Z0-9_]*", prefix)))
        return literals.text(TICKET_PATTERN.format(prefixes)) if prefixes else None
