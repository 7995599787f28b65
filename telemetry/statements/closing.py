"""Closes a week."""

from msgspec.structs import replace

from telemetry.analytics.periods import Period, Window, start_of
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Remark
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.statements.ledger import Statement, draw_up
from telemetry.store.closings import Closing, closings, save_closing
from telemetry.store.writer import existing_writer

_PASSING_REMARKS = ("stale_store", "empty_store")  # true of the store today, not of the statement for ever


def close_week(workspace: Workspace, week: Period, clock: Window, force: bool = False) -> Statement:
    """Freezes the week's statement and returns it. A week that is closed already stays as it is, `force` or not."""
    # The lock is held from the first read, so no ingest or other close can come between the sums and their storing.
    with existing_writer(workspace.db) as writer, writer.transaction() as transaction:
        store = StoreView(workspace, transaction.connection, exists=True)
        if week.name in closings(store.connection):
            notes = [Remark("already_closed", f"{week.name} was closed already. Nothing has changed.", 1)]
        else:
            notes = _freeze(store, week, clock, force)
        statement = draw_up(store, week, clock)
    return replace(statement, remarks=[*statement.remarks, *notes])


def _freeze(store: StoreView, week: Period, clock: Window, force: bool) -> list[Remark]:
    """Stores the week, and returns what the person who closed it should know."""
    objection = _objection(store, week, clock)
    if objection and not force:
        raise TelemetryError(f"{objection}, or add --force to close it as it stands.")
    draft = draw_up(store, week, clock)
    remarks = [remark for remark in draft.remarks if remark.code not in _PASSING_REMARKS]
    if objection:
        message = "The week was closed before all its data could be in. The rest will show as corrections."
        remarks.append(Remark("closed_early", message, 1))
    closing = Closing(week.name, draft.zone, draft.billing_account, clock.now_us, draft.data_through_us, remarks)
    save_closing(store.connection, closing, draft.lines)
    before = week.previous().name
    if before not in draft.closings and any(name < before for name in draft.closings):
        message = f"{before} is still open, between closed weeks. Run `telemetry close {before}` if it was missed."
        return [Remark("earlier_week_open", message, 1)]
    return []


def _objection(store: StoreView, week: Period, clock: Window) -> str | None:
    end_us = start_of(week.next().first, clock.zone)
    if clock.now_us < end_us:
        return f"{week.name} has not ended in {clock.zone.key}. Wait until {week.next().first}"
    if (store.last_ingest_us or 0) < end_us:
        return f"The store has not been fed since {week.name} ended. Run `telemetry ingest`"
    return None
