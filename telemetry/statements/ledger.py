"""Draws up a period's statement: the lines of its closed weeks as they were stored, and the rest from today's spend.

One rule keeps the books whole: an open week carries whatever is not booked yet of itself and of the closed weeks that
directly precede it. A month is the lines of its days, and a correction's day is the Monday of the week that carries it.
"""

from collections.abc import Collection
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Period, Window
from telemetry.analytics.placeholders import Placeholders
from telemetry.analytics.reports import remarks_on
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Remark
from telemetry.store.closings import Closing, Line, closed_lines, closings

AMOUNTS = Line._fields[Line._fields.index("cost_nano") :]
_REMARKS = ("unpriced_model", "mostly_unattributed", "undated_spend", "runs_without_cost", "possible_double_count")
_UNBOOKED = f"""
    select
        week, case when list_contains($open, week) then cast(day as varchar) end as used_on,
        team, cost_center, project, ticket, model, agent, {", ".join(f"sum({amount})" for amount in AMOUNTS)}
    from spend_ledger
    where list_contains($weeks, week)
    group by all
    having {" or ".join(f"sum({amount}) <> 0" for amount in AMOUNTS)}
"""


class Statement(Struct, frozen=True, kw_only=True):
    """A period's exact lines, and all else that its formats show."""

    period: Period
    lines: list[Line]
    zone: str
    billing_account: str
    closed_us: int | None  # None while any of its weeks is open
    data_through_us: int | None
    remarks: list[Remark]
    closings: dict[str, Closing]  # of the whole store

    @property
    def status(self) -> str:
        return "provisional" if self.closed_us is None else "closed"


def draw_up(store: StoreView, period: Period, clock: Window) -> Statement:
    closed, weeks = closings(store.connection), _weeks_of(period)
    lines = closed_lines(store.connection, period.first, period.next().first)
    open_weeks = [week for week in weeks if week.name not in closed]
    if not open_weeks:
        return _frozen(period, lines, [closed[week.name] for week in weeks], closed)
    unbooked, remarks = _unbooked(store, period, open_weeks, closed, clock)
    return Statement(
        period=period,
        lines=lines + unbooked,
        zone=clock.zone.key,
        billing_account=store.workspace.config.billing_account,
        closed_us=None,
        data_through_us=store.through_us(clock.now_us),
        remarks=remarks,
        closings=closed,
    )


def _weeks_of(period: Period) -> list[Period]:
    monday = Period.containing("week", period.first).first
    return [Period("week", monday + timedelta(days)) for days in range(0, (period.next().first - monday).days, 7)]


def _frozen(period: Period, lines: list[Line], own: list[Closing], closed: dict[str, Closing]) -> Statement:
    remarks = [
        remark if period.unit == "week" else replace(remark, message=f"{closing.week}: {remark.message}")
        for closing in own
        for remark in closing.remarks
    ]
    last = max(reversed(own), key=lambda closing: closing.closed_us)
    return Statement(
        period=period,
        lines=lines,
        zone=last.zone,
        billing_account=last.billing_account,
        closed_us=last.closed_us,
        data_through_us=last.data_through_us,
        remarks=remarks,
        closings=closed,
    )


def _unbooked(
    store: StoreView, period: Period, open_weeks: list[Period], closed: dict[str, Closing], clock: Window
) -> tuple[list[Line], list[Remark]]:
    """The lines of a period's open weeks and the remarks on its spend, in one pass over the requests."""
    carried = [(past, week) for week in open_weeks if week.first >= period.first for past in _closed_run(week, closed)]
    carriers = {past.name: (week.name, week.first.isoformat()) for past, week in carried}
    own = clock.over(period)
    start = clock.over(min([period, *(past for past, _ in carried)], key=lambda each: each.first))
    names = [week.name for week in open_weeks]
    with Engine(store.workspace, replace(own, since_us=start.since_us), (), store) as engine:
        engine.models.create(["spend_sums"])
        engine.models.create(["spend_ledger"])
        rows = engine.duck.execute(_UNBOOKED, {"open": names, "weeks": [*names, *carriers]}).fetchall()
        remarks = _remarks_within(engine, own)
    lines = [
        Line(week, day, None, *rest) if day else Line._make((*carriers[week], week, *rest)) for week, day, *rest in rows
    ]
    return lines, remarks + _zone_remarks([closed[week] for week in carriers], clock.zone.key)


def _closed_run(week: Period, closed: Collection[str]) -> list[Period]:
    """The closed weeks between this one and the open one before it."""
    run = []
    while (week := week.previous()).name in closed:
        run.append(week)
    return run


def _remarks_within(engine: Engine, window: Window) -> list[Remark]:
    """Remarks on the period alone, from an engine that has also summed the closed weeks before it."""
    engine.duck.execute("delete from spend_sums where first_us < ?", [window.since_us])
    engine.placeholders = Placeholders(engine.workspace.config, window, engine.store)
    return remarks_on(engine, _REMARKS)


def _zone_remarks(corrected: list[Closing], zone: str) -> list[Remark]:
    others = [closing.zone for closing in corrected if closing.zone != zone]
    message = (
        f"Earlier weeks were closed in {', '.join(sorted(set(others)))}, and this is cut in {zone}. Spend that falls"
        " into another week because of that shows as corrections."
    )
    return [Remark("other_zone", message, len(others))] if others else []
