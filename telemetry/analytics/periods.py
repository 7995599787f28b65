"""Time windows, and the days, ISO weeks and months that they are cut from."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from telemetry.clock import present_us
from telemetry.config import Config
from telemetry.config.units import duration_seconds, find_zone
from telemetry.errors import TelemetryError

Unit = Literal["day", "week", "month"]
type When = str | date | None

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FORMS = "Use an instant (2026-07-01T12:00:00Z), a date, a week (2026-W27), a month (2026-07), an age (7d) or last."


def to_us(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(us: int) -> datetime:
    return _EPOCH + us * _MICROSECOND


def maybe_datetime(us: int | None) -> datetime | None:
    return None if us is None else to_datetime(us)


def start_of(day: date, zone: ZoneInfo) -> int:
    """The first microsecond of a day."""
    return to_us(datetime(day.year, day.month, day.day, tzinfo=zone))


class Period(Struct, frozen=True, order=True):
    """One calendar day, ISO week or month."""

    unit: Unit
    first: date

    @classmethod
    def containing(cls, unit: Unit, day: date) -> Period:
        days_in = {"day": 0, "week": day.weekday(), "month": day.day - 1}[unit]
        return cls(unit, day - timedelta(days_in))

    @property
    def name(self) -> str:
        """`2026-07-01`, `2026-W27` or `2026-07`."""
        return self.first.strftime({"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}[self.unit])

    def next(self) -> Period:
        return self.containing(self.unit, self.first + timedelta({"day": 1, "week": 7, "month": 31}[self.unit]))

    def previous(self) -> Period:
        return self.containing(self.unit, self.first - timedelta(1))


class Window(Struct, frozen=True):
    """A stretch of time, the zone that cuts its days, and the clock. `until_us` is exclusive; None is open."""

    zone: ZoneInfo
    since_us: int | None
    until_us: int | None
    now_us: int

    @property
    def today(self) -> date:
        return self.day_of(self.now_us)

    def day_of(self, us: int) -> date:
        return to_datetime(us).astimezone(self.zone).date()

    def over(self, period: Period) -> Window:
        """The window of a period, in this zone and by this clock."""
        return self._between(period.first, period.next().first)

    def previous(self) -> Window:
        """The month before a month, as many days before whole days (so a week before a week), else an equal span."""
        if self.since_us is None:
            raise TelemetryError("All history has no period before it. Give --since, such as --since 7d.")
        until_us = max(self.now_us, self.since_us) if self.until_us is None else self.until_us
        if 2 * self.since_us - until_us < start_of(date(2, 1, 1), self.zone):
            raise TelemetryError("The period before this one would begin before the calendar. Give a shorter window.")
        first, end = self.day_of(self.since_us), self.day_of(until_us)
        month = Period.containing("month", first)
        if self == self.over(month):
            return self.over(month.previous())
        if self == self._between(first, end):
            return self._between(first - (end - first), first)
        return replace(self, since_us=2 * self.since_us - until_us, until_us=self.since_us)

    def params(self) -> dict[str, Any]:
        """The window as an answer's `params` state it."""
        since, until = (maybe_datetime(us) for us in (self.since_us, self.until_us))
        return {"since": since, "until": until, "tz": self.zone.key}

    def _between(self, first: date, end: date) -> Window:
        return replace(self, since_us=start_of(first, self.zone), until_us=start_of(end, self.zone))


def parse_window(
    config: Config, since: When = None, until: When = None, tz: str | None = None, now: When = None
) -> Window:
    """The window that `--since`, `--until`, `--tz` and `--now` describe."""
    try:
        zone = find_zone(tz or config.timezone)
    except ValueError as problem:
        raise TelemetryError(f"--tz: {problem}") from None
    clock = Window(zone, None, None, present_us())
    if now is not None:
        clock = replace(clock, now_us=_bounds("--now", now, clock)[0])
    since_us = None if since is None else _bounds("--since", since, clock)[0]
    until_us = None if until is None else _bounds("--until", until, clock)[1]
    if since_us is not None and until_us is not None and since_us >= until_us:
        raise TelemetryError(f"--since {since} is not before --until {until}. Swap them, or widen the window.")
    return replace(clock, since_us=since_us, until_us=until_us)


def parse_start(option: str, value: str | date, clock: Window) -> int:
    """The first microsecond of the time that an option names."""
    return _bounds(option, value, clock)[0]


def parse_period(unit: Unit, text: str, today: date) -> Period:
    """A period of the given unit, by its name or as `last` (the last whole one) or `this`."""
    current = Period.containing(unit, today)
    try:
        period = {"last": current.previous(), "this": current}.get(text.strip().lower()) or _named_period(text.strip())
    except ValueError:
        period = None
    if period is None or period.unit != unit or not 1970 <= period.first.year < 9000:
        raise TelemetryError(f"{text!r} is not a {unit}. Write one like {current.name}, or last.")
    return period


def parse_week_or_month(week: str | None, month: str | None, today: date) -> Period:
    if (week is None) == (month is None):
        raise TelemetryError("Give one period: --week 2026-W27, --week last or --month 2026-07.")
    return parse_period("week" if month is None else "month", week or month or "", today)


def _named_period(text: str) -> Period | None:
    if found := re.fullmatch(r"(\d{4})-?[Ww](\d\d?)", text):
        return Period("week", date.fromisocalendar(int(found[1]), int(found[2]), 1))
    if found := re.fullmatch(r"(\d{4})-(\d\d?)", text):
        return Period("month", date(int(found[1]), int(found[2]), 1))
    if found := re.fullmatch(r"(\d{4})-(\d\d?)-(\d\d?)", text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return Period("day", date(*map(int, found.groups())))
    return None


def _bounds(option: str, value: str | date, clock: Window) -> tuple[int, int]:
    """Where the time that an option names starts and ends. For an instant the two are equal."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        start, end = _span(text, clock)
        for us in (start, end):
            clock.day_of(us)  # raises for a time that the calendar cannot hold
    except ValueError, OverflowError:
        raise TelemetryError(f"{option}: {text!r} is not a time. {_FORMS}") from None
    return start, end


def _span(text: str, clock: Window) -> tuple[int, int]:
    today = Period("day", clock.today)
    words = {"last": Period.containing("week", clock.today).previous(), "today": today, "yesterday": today.previous()}
    if period := words.get(text.lower()) or _named_period(text):
        last_day = period.first == date.max  # a common way to write "no end"
        return start_of(period.first, clock.zone), start_of(date.max if last_day else period.next().first, clock.zone)
    if (age := duration_seconds(text)) is not None:
        us = clock.now_us - round(age * 1e6)
    else:
        moment = datetime.fromisoformat(text.upper())
        us = to_us(moment if moment.tzinfo else moment.replace(tzinfo=clock.zone))
    return us, us
