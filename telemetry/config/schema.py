"""What telemetry.toml may hold. A check that spans several keys raises `ValueError` from `__post_init__`."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from telemetry.config.units import find_zone
from telemetry.errors import suggest

MATCH_DIMENSIONS = (
    *("project", "ticket", "orchestrator", "phase", "repo", "branch", "directory"),
    *("user", "host", "agent", "model", "source", "session"),
)

Name = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
Dollars = Annotated[float, Meta(ge=0, le=10**9)]
Rate = Annotated[float, Meta(ge=0, le=10**4)]


class Duration(float):
    """Seconds. The config writes them as `45m`, `2h` or `1d`."""


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the config."""


class Dated(Section, frozen=True, kw_only=True):
    """A rule that holds from one day until another, both included."""

    from_: date | None = field(default=None, name="from")
    until: date | None = None

    def __post_init__(self) -> None:
        if self.from_ and self.until and self.from_ > self.until:
            raise ValueError(f"`from` ({self.from_}) is after `until` ({self.until}). Swap them.")


class TeamRule(Dated, frozen=True, kw_only=True):
    """Gives a team whatever has any listed value, or glob, in any listed dimension."""

    name: Name
    cost_center: str | None = None
    match: dict[str, list[Name]] = {}

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in self.match:
            if key not in MATCH_DIMENSIONS and not re.fullmatch("label:.+", key):
                advice = suggest(key, MATCH_DIMENSIONS) or f'Use {", ".join(MATCH_DIMENSIONS)} or "label:KEY".'
                raise ValueError(f"`match` has the unknown dimension {key!r}. {advice}")


class PriceRule(Dated, frozen=True, kw_only=True):
    """A multiplier on list prices, or rates in dollars per million tokens, for the models that match a glob."""

    model: Name
    multiplier: Annotated[float, Meta(ge=0, le=1000)] | None = None
    scale_reported: bool = True  # whether the multiplier also applies to costs that the agent reported
    input: Rate | None = None
    output: Rate | None = None
    cache_read: Rate | None = None
    cache_write: Rate | None = None
    cache_write_1h: Rate | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        rates = (self.input, self.output, self.cache_read, self.cache_write, self.cache_write_1h)
        if self.multiplier is not None and any(rate is not None for rate in rates):
            raise ValueError("there are both a `multiplier` and rates. Keep one of the two.")
        if self.multiplier is None and (self.input is None or self.output is None):
            raise ValueError("give a `multiplier`, or `input` and `output` in dollars per million tokens.")


class Budget(Section, frozen=True, kw_only=True):
    """A limit on one team's spend, or without a team on all spend."""

    team: Name | None = None
    period: Literal["day", "week", "month"]
    usd: Dollars


class Checks(Section, frozen=True, kw_only=True):
    """Health rules. One that is not set is not run."""

    max_data_age: Duration | None = None
    max_unpriced_tokens: Count | None = None
    max_unattributed_share: Annotated[float, Meta(ge=0, le=1)] | None = None
    max_phase_p90: dict[str, Duration] = {}
    max_merge_p90: Duration | None = None
    max_open_pr_age: Duration | None = None
    max_stalled: Count | None = None
    max_session_errors: Count | None = None
    max_reschedules: Count | None = None
    max_deleted_sessions: Count | None = None
    max_idle_unstarted: Duration | None = None
    max_session_usd: Dollars | None = None


class Config(Section, frozen=True, kw_only=True):
    """The whole file. Its paths are absolute once loaded."""

    timezone: str = "UTC"
    ticket_prefixes: list[str] = []
    paths: list[Path] = []
    reports: Path | None = None
    webhook: str | None = None
    billing_account: Name = "telemetry"
    teams: list[TeamRule] = []
    prices: list[PriceRule] = []
    budgets: list[Budget] = []
    checks: Checks = field(default_factory=Checks)

    def __post_init__(self) -> None:
        try:
            find_zone(self.timezone)
        except ValueError as problem:
            raise ValueError(f"`timezone`: {problem}") from None
        for prefix in self.ticket_prefixes:
            if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", prefix):
                raise ValueError(f'`ticket_prefixes`: {prefix!r} is not a prefix. For PAY-123, write "PAY".')
        # The message leaves the address out, since it usually holds a secret.
        if self.webhook is not None and not re.fullmatch(r"https?://[^\s/]\S*", self.webhook):
            raise ValueError("`webhook` is not an address. Give one that starts with https:// or http://.")
