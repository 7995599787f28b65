"""One row of a check."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

ALL = "(all)"  # the subject of a rule on the whole fleet
_NAMES_SHOWN = 3

Status = Literal["ok", "failed", "no_data"]
Unit = Literal["usd", "seconds", "tokens", "share", "count"]


class Verdict(Struct, frozen=True):
    """`value`, `limit` and `forecast` are in `unit`. Only a budget has a `period` and a `forecast`."""

    rule: str
    subject: str
    value: int | float | None
    limit: int | float
    status: Status
    unit: Unit
    period: str | None = None
    forecast: float | None = None
    detail: str | None = None


class Reading(Struct, frozen=True):
    """What was measured for one subject. A quiet window has no value, or 0."""

    subject: str = ALL
    value: int | float | None = None
    detail: str | None = None

    def exceeds(self, limit: float) -> bool:
        return self.value is not None and self.value > limit

    def against(self, rule: str, limit: float, unit: Unit) -> Verdict:
        status: Status = "failed" if self.exceeds(limit) else "ok"
        return Verdict(rule, self.subject, self.value, limit, status, unit, detail=self.detail)


def no_data(rule: str, subject: str, limit: float, unit: Unit, kind: str) -> Verdict:
    return Verdict(rule, subject, None, limit, "no_data", unit, detail=f"the store has never held {kind}")


def some_of(names: Iterable[str]) -> str | None:
    """The first few names, and how many more there are."""
    listed = list(dict.fromkeys(names))
    more = f" and {len(listed) - _NAMES_SHOWN:,} more" if listed[_NAMES_SHOWN:] else ""
    return ", ".join(listed[:_NAMES_SHOWN]) + more or None
