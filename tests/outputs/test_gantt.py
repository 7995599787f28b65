"""Charts and bars in a terminal."""

from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len

from telemetry.answers import Answer
from telemetry.outputs.axis import Axis
from telemetry.outputs.gantt import to_gantt
from telemetry.outputs.tables import to_markdown, to_table

START = datetime(2026, 6, 1, 9, tzinfo=UTC)


def row(name, start, end, cost=None, kind="phase", outcome="complete"):
    """Times are minutes after nine."""
    is_open, seconds = outcome == "open", (end - start) * 60
    return {
        "orchestrator": "wave",
        "kind": kind,
        "name": name,
        "outcome": outcome,
        "cost_usd": cost,
        "started_at": START + timedelta(minutes=start),
        "ended_at": None if is_open else START + timedelta(minutes=end),
        "seconds": None if is_open else seconds,
        "open_seconds": seconds if is_open else None,
    }


def chart(width, *rows):
    params, total = {"ticket": "PAY-1", "tz": "Europe/Berlin"}, {"cost_usd": 7}
    return to_gantt(
        Answer(report="timeline", params=params, columns=list(rows[0]), rows=list(rows), total=total), width
    )


def test_bars_are_to_scale_and_repeats_are_numbered_and_added_up():
    rows = row("plan", 0, 5, 1), row("verify", 5, 15, 2), row("plan", 15, 20, 3, outcome="open")
    drawn = chart(50, *rows, row("acme/a#7", 10, 20, kind="pr"), row(None, -900, 9, 1, "spend") | {"seconds": None})
    assert drawn.splitlines() == [
        "timeline of PAY-1: all history (Europe/Berlin)",
        "",
        "phase           11:00         11:20    time   cost",
        "--------------  -------------------  ------  -----",
        "plan            █████                 5m 0s  $1.00",
        "verify               █████████       10m 0s  $2.00",
        "plan (2)                      ████▶   5m 0s  $3.00",
        "PR a#7                    ━━━━━━━━━  10m 0s      -",
        "outside phases                            -  $1.00",
        "--------------  -------------------  ------  -----",
        "Total                                20m 0s  $7.00",
        "",
        "plan: 2 visits, 10m 0s, $4.00",
    ]


def test_a_wait_that_dwarfs_the_rest_is_folded_and_stays_the_longest():
    axis = Axis([0, 10, 20, 30, 40, 100_000], 60)
    assert [axis.place(moment) for moment in (10, 40, 100_000)] == [10, 40, 60]
    assert (axis.folds, axis.fold_columns()) == ([(40, 100_000)], [50])
    assert Axis([0, 10, 20, 30, 40, 120], 60).folds == []


@pytest.mark.parametrize("width", [36, 50, 80, 200])
def test_a_chart_fits_its_width_whatever_the_names(width):
    names = ["計画" * 30, "a\x1b[31m\nb", "x" * 200, "verify"]
    rows = [row(name, at, at + 1, 1.5) for at, name in enumerate(names)]
    drawn = chart(width, *rows, row("#7", 4, 4 + 3 * 1440, kind="pr", outcome="open"))
    assert max(map(cell_len, drawn.splitlines())) == width
    assert "\x1b" not in drawn
    assert "≈ marks a stretch that is drawn shorter than it was: 3d 0h." in " ".join(drawn.split())


def test_one_instant_and_unknown_times_can_be_drawn():
    undated = row("#7", 0, 0, kind="pr") | {"started_at": None, "ended_at": None, "seconds": None}
    assert "▏" in chart(80, row("plan", 0, 0), undated)
    assert "PR #7" in chart(80, undated)


def series(by):
    rows = [{by: str(at), "cost_usd": usd} for at, usd in enumerate([8, 2.5, 0.001, None])]
    return Answer(report="spend", params={"by": [by]}, columns=[by, "cost_usd"], rows=rows)


def test_only_a_terminal_table_over_time_has_bars():
    lines = to_table(series("week")).splitlines()[4:]
    assert [line.split()[2:] for line in lines] == [["████████"], ["██▌"], ["▏"], []]
    assert "█" not in to_table(series("team")) + to_markdown(series("week"))


def test_headings_differ_and_wrap_in_a_narrow_terminal():
    columns = ["phase", "phase_seconds", "failed_verifications"]
    answer = Answer(report="r", params={}, columns=columns, rows=[dict.fromkeys(columns, 1)])
    assert to_table(answer).splitlines()[2].split() == ["phase", "phase", "time", "failed", "verifications"]
    assert to_table(answer, width=40).splitlines()[3].split() == ["time", "verifications"]
