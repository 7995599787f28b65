"""Single values and column names, as people read them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Any

from telemetry.outputs.data import as_text, in_utc

UNKNOWN = "-"

Number = int | float | Decimal

# Control characters, and those that reorder or break a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_IDENTIFIER = re.compile(r"(.*_)?(id|pid|number|line|year|port)")
_MEASURES = {"usd": " cost", "seconds": " time", "tokens": " tokens"}


def printable(text: str) -> str:
    """Text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def dollars(amount: Number) -> str:
    """`$1,204.50`. An amount too small for a cent is not shown as nothing."""
    if 0 < amount < 0.005:
        return "<$0.01"
    return f"{'-' if amount <= -0.005 else ''}${abs(amount):,.2f}"


def duration(seconds: Number) -> str:
    """The two largest units, as in `4m 12s`."""
    if seconds < 0:
        return f"-{duration(-seconds)}"
    if seconds < 10:
        return f"{round(float(seconds), 1):g}s"
    for major, minor, minor_seconds, ratio, limit in (("m", "s", 1, 60, 60), ("h", "m", 60, 60, 24)):
        large, small = divmod(round(seconds / minor_seconds), ratio)
        if large < limit:
            return f"{large}{major} {small}{minor}" if large else f"{small}{minor}"
    return "{:,}d {}h".format(*divmod(round(seconds / 3600), 24))


def moment(at: datetime, zone: tzinfo) -> str:
    # DuckDB's infinite times are the calendar's ends, which no zone can shift.
    local = in_utc(at).astimezone(zone) if 1 < at.year < 9999 else at
    return local.replace(tzinfo=None).isoformat(" ", "seconds")


def cell(column: str, value: Any, zone: tzinfo = UTC) -> str:
    """A value in the unit that its column's suffix names."""
    if value is None:
        return UNKNOWN
    if is_number(value):
        return ("+" if value > 0 and column.startswith("change_") else "") + _number(column, value)
    if isinstance(value, datetime):
        return moment(value, zone if column.endswith("_at") else UTC)
    if isinstance(value, timedelta):
        return duration(value.total_seconds())
    return printable(as_text(value))


def heading(column: str) -> str:
    """A column's name without the unit that its cells show."""
    short = column if column == "total_tokens" else re.sub("(?<=.)_(usd|seconds|tokens)$", "", column)
    return printable(
        short if column.startswith("label:") else re.sub("^change_", "change in ", short).replace("_", " ")
    )


def distinct_headings(columns: Iterable[str]) -> dict[str, str]:
    """Each column's heading. Where two would be the same, they say what they measure: `phase` and `phase time`."""
    short = {column: heading(column) for column in columns}
    uses = Counter(short.values())
    return {
        column: text + _MEASURES.get(column.rpartition("_")[2], "") if uses[text] > 1 else text
        for column, text in short.items()
    }


def _number(column: str, number: Number) -> str:
    if not math.isfinite(number) or _IDENTIFIER.fullmatch(column):
        return str(number)
    match column.rpartition("_")[2]:
        case "usd":
            return dollars(number)
        case "seconds":
            return duration(number)
        case "share":
            return f"{number:.1%}"
    if not isinstance(number, float):
        return f"{number:,}"
    return f"{number:,.4f}".rstrip("0").rstrip(".") if 0.01 <= abs(number) < 1e15 else f"{number:.3g}"
