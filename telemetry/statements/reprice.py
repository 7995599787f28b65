"""Moves stored rates to those of the installed price library, and says what that does to spend."""

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Answer, Remark, Row, known_sum
from telemetry.config import Workspace
from telemetry.store.closings import closings
from telemetry.store.repricing import outdated_rates, replace_rates
from telemetry.store.writer import existing_writer

_COSTS = "select model, week, sum(cost_nano) as cost_nano from spend_sums group by model, week"
_FIGURES = ("before_usd", "after_usd", "change_usd")

type Costs = dict[tuple[str | None, str | None], int | None]


def reprice(workspace: Workspace, window: Window, apply: bool = False) -> Answer:
    """What moves, by model and week. A preview makes the same change and rolls it back, so the two cannot differ."""
    before: Costs = {}
    after: Costs = {}
    with existing_writer(workspace.db) as writer, writer.transaction() as transaction:
        connection = transaction.connection
        closed = closings(connection)
        if tariffs := outdated_rates(connection):
            before = _costs(StoreView(workspace, connection, exists=True), window)
            replace_rates(connection, tariffs)
            after = _costs(StoreView(workspace, connection, exists=True), window)
        if not apply:
            connection.rollback()
    moved = sorted((key for key in before | after if before.get(key) != after.get(key)), key=_by_name)
    rows = [{"model": key[0], "week": key[1]} | _figures(before.get(key), after.get(key)) for key in moved]
    return Answer(
        report="reprice",
        params={"tz": window.zone.key, "rates": len(tariffs), "applied": apply},
        remarks=_closed_remarks({week for _, week in moved if week in closed}),
        columns=["model", "week", *_FIGURES],
        rows=rows,
        total=_figures(known_sum(map(before.get, moved)), known_sum(map(after.get, moved))),
    )


def _costs(store: StoreView, window: Window) -> Costs:
    with Engine(store.workspace, window, (), store) as engine:
        return {(row["model"], row["week"]): row["cost_nano"] for row in engine.rows(_COSTS)}


def _by_name(key: tuple[str | None, ...]) -> list[str]:
    return [name or "" for name in key]


def _figures(before: int | None, after: int | None) -> Row:
    amounts = (before, after, (after or 0) - (before or 0))
    return {name: None if nano is None else nano / 1e9 for name, nano in zip(_FIGURES, amounts, strict=True)}


def _closed_remarks(weeks: set[str | None]) -> list[Remark]:
    message = f"Closed weeks among these: {len(weeks)}. Their statements stay; the difference shows as corrections."
    return [Remark("closed_weeks_repriced", message, len(weeks))] if weeks else []
