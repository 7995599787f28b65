"""Durations and time zones, as the config and the command line write them."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

lazy from tzlocal import get_localzone

from telemetry.errors import suggest

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"(\d{1,9}(?:\.\d+)?) ?([smhdw]) ?"


def duration_seconds(text: str) -> float | None:
    """The length of `45m`, `2h`, `1.5d` or `1h 30m`; None for any other text."""
    if not re.fullmatch(f"(?:{_PART})+", text):
        return None
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, text))


def find_zone(name: str) -> ZoneInfo:
    """The zone of an IANA name in any letter case, or the machine's for `local`. Raises `ValueError`."""
    try:
        if name == "local":
            return get_localzone()
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() in known:
        return ZoneInfo(known[name.lower()])
    advice = suggest(name, known.values()) or "Use a name such as Europe/Berlin, UTC or local."
    raise ValueError(f"{name!r} is not a time zone. {advice}")
