"""Cuts days in a zone with plain arithmetic, which is many times faster than DuckDB's own zones."""

from bisect import bisect_left
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

_START = 946_684_800  # the year 2000, before which nothing is stored
_STEP = 14 * 86_400  # no zone changes its offset twice in less
_YEAR = 366 * 86_400


def day_sql(micros: str, zone: ZoneInfo, latest_us: int) -> str:
    """The date of a time, right until a year after `latest_us`."""
    *later, (_, first) = _offsets(zone, (latest_us // 10**6 // _YEAR + 2) * _YEAR)
    branches = " ".join(f"when {micros} >= {since * 10**6} then {offset}" for since, offset in later)
    seconds = f"case {branches} else {first} end" if later else first
    return f"cast(make_timestamp({micros} + cast({seconds} as bigint) * 1000000) as date)"


@cache
def _offsets(zone: ZoneInfo, until: int) -> list[tuple[int, int]]:
    """Each offset from UTC with the second at which it starts, newest first."""

    def offset(second: int) -> int:
        delta = datetime.fromtimestamp(second, zone).utcoffset()
        return int(delta.total_seconds()) if delta else 0

    found = [(_START, offset(_START))]
    for end in range(_START + _STEP, until, _STEP) if zone.key != "UTC" else ():
        if (after := offset(end)) != found[-1][1]:
            change = end - _STEP + bisect_left(range(end - _STEP, end), True, key=lambda at: offset(at) == after)
            found.append((change, after))
    return found[::-1]
