from datetime import datetime
from zoneinfo import ZoneInfo

import duckdb
import pytest

from telemetry.analytics.days import day_sql

START, END = 1_767_225_600, 1_798_761_600  # the year 2026


@pytest.mark.parametrize(
    "name", ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Casablanca"]
)
def test_days_are_cut_as_zoneinfo_cuts_them(name):
    zone = ZoneInfo(name)
    day = day_sql("(second * 1000000)", zone, END * 10**6)
    rows = duckdb.connect().execute(f"select second, {day} from range({START}, {END}, 900) as t (second)").fetchall()
    assert rows == [(second, datetime.fromtimestamp(second, zone).date()) for second in range(START, END, 900)]
