from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from telemetry.analytics.periods import Period, parse_period, parse_window
from telemetry.config import Config
from telemetry.errors import TelemetryError

NOW = "2026-07-08T10:00:00Z"  # a Wednesday in week 28


def window(since=None, until=None, tz=None):
    return parse_window(Config(timezone="Europe/Berlin"), since, until, tz, NOW)


def bounds(found):
    return tuple(at and at.strftime("%Y-%m-%d %H:%M") for at in (found.params()["since"], found.params()["until"]))


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2026-07-01", "2026-06-30 22:00", "2026-07-01 22:00"),
        (date(2026, 7, 1), "2026-06-30 22:00", "2026-07-01 22:00"),
        ("2026-W27", "2026-06-28 22:00", "2026-07-05 22:00"),
        ("last", "2026-06-28 22:00", "2026-07-05 22:00"),
        ("2026-w53", "2026-12-27 23:00", "2027-01-03 23:00"),
        ("2026-03", "2026-02-28 23:00", "2026-03-31 22:00"),
        ("yesterday", "2026-07-06 22:00", "2026-07-07 22:00"),
        ("7d", "2026-07-01 10:00", "2026-07-01 10:00"),
        ("2026-07-01T12:00:00Z", "2026-07-01 12:00", "2026-07-01 12:00"),
        ("2026-07-01T12:00:00-04:00", "2026-07-01 16:00", "2026-07-01 16:00"),
        ("2026-07-01 12:00", "2026-07-01 10:00", "2026-07-01 10:00"),
        (datetime(2026, 7, 1, 12, tzinfo=UTC), "2026-07-01 12:00", "2026-07-01 12:00"),
    ],
)
def test_a_time_includes_all_of_itself_at_either_end(text, since, until):
    assert bounds(window(since=text)) == (since, None)
    assert bounds(window(until=text)) == (None, until)


def test_the_zone_is_the_option_else_the_config_else_utc_and_the_machines_only_as_local(monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    monkeypatch.setattr("tzlocal.unix._cache_tz", None)
    assert parse_window(Config()).zone.key == "UTC"
    assert window().zone.key == "Europe/Berlin"
    assert window(tz="asia/tokyo").zone.key == "Asia/Tokyo"
    assert window(tz="local").zone.key == "Pacific/Auckland"


def test_a_day_that_skips_midnight_starts_at_one():
    assert bounds(window("2026-09-06", "2026-09-06", "America/Santiago")) == ("2026-09-06 04:00", "2026-09-07 03:00")


@pytest.mark.parametrize(
    ("since", "until", "before"),
    [
        ("2026-03", "2026-03", ("2026-01-31 23:00", "2026-02-28 23:00")),
        ("2026-W14", "2026-W14", ("2026-03-22 23:00", "2026-03-29 22:00")),  # an hour short
        ("2026-03-30", "2026-03-31", ("2026-03-27 23:00", "2026-03-29 22:00")),
        ("7d", None, ("2026-06-24 10:00", "2026-07-01 10:00")),
        ("2026-07-01T10:00Z", "2026-07-01T13:00Z", ("2026-07-01 07:00", "2026-07-01 10:00")),
    ],
)
def test_the_previous_window(since, until, before):
    assert bounds(window(since, until).previous()) == before


def test_all_history_has_no_previous_window():
    with pytest.raises(TelemetryError, match="--since"):
        window().previous()


def test_a_window_of_millennia_has_none_either():
    with pytest.raises(TelemetryError, match="shorter window"):
        window("2026-06-01", "9999-01-01").previous()


@pytest.mark.parametrize("text", ["", "soon", "2026-13", "2026-02-30", "2025-W53", "7", "-7d", "999999999w", "0000-01"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(TelemetryError, match=r"--until: .* is not a time"):
        window(until=text)


def test_a_backward_window_and_an_unknown_zone_are_refused():
    with pytest.raises(TelemetryError, match="not before"):
        window("2026-07-02", "2026-07-01")
    with pytest.raises(TelemetryError, match=r"--tz: .* 'Asia/Tokyo'"):
        window(tz="Asia/Tokio")


def test_a_statements_period_must_be_of_its_unit():
    assert parse_period("week", "last", date(2027, 1, 5)).name == "2026-W53"
    assert parse_period("month", "last", date(2027, 1, 5)).name == "2026-12"
    with pytest.raises(TelemetryError, match="not a week"):
        parse_period("week", "2026-07", date(2027, 1, 5))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["day", "week", "month"]), st.dates(date(2000, 1, 1), date(2099, 1, 1)))
def test_periods_tile_the_calendar_and_parse_back(unit, day):
    period = Period.containing(unit, day)
    assert period.first <= day < period.next().first
    assert period.next().previous() == period == parse_period(unit, period.name, day)
