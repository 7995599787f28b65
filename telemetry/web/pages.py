"""The data of each page but the overview. Every figure is a report's, the timeline's or the statement's."""

from msgspec.structs import replace

from telemetry.analytics import news
from telemetry.analytics.periods import parse_week_or_month, to_datetime
from telemetry.analytics.reports import find_report, list_reports
from telemetry.analytics.snapshot import view_of
from telemetry.analytics.timeline import timeline
from telemetry.analytics.together import Question
from telemetry.clock import DAY_US
from telemetry.outputs.statements import export, for_people
from telemetry.outputs.tables import lay_out
from telemetry.statements.cents import parse_invoice
from telemetry.web.answers import asked_report
from telemetry.web.asking import Asked
from telemetry.web.metrics import count_states
from telemetry.web.parts import Parts, filtered, side_by_side, together, unfiltered

RECENT_RECORDS = 30
_VITALS_US = 14 * DAY_US


def fleet(asked: Asked) -> Parts:
    """As of now, whatever the window."""
    lately = replace(asked.clock, since_us=asked.clock.now_us - _VITALS_US)
    parts = side_by_side(
        lambda: together(asked, {"workers": filtered(asked, "workers")}, asked.clock),
        lambda: together(asked, {"vitals": filtered(asked, "vitals")}, lately),
        lambda: _recent(asked),
    )
    # Most fleets have no vitals, and need not hear what does not apply to them.
    remarks = unfiltered(asked, "workers", *(["vitals"] if parts["vitals"].rows else []))
    return parts | {"states": count_states(parts["workers"]), "remarks": remarks}


def tickets(asked: Asked) -> Parts:
    return together(asked, {"tickets": Question("spend", ["ticket", "team"], asked.where)})


def gantt(asked: Asked) -> Parts:
    if orchestrator := asked.text("orchestrator"):
        return _bars(asked, orchestrator=orchestrator)
    question = filtered(asked, "phases", ["orchestrator"])
    return together(asked, {"orchestrators": question}) | {"remarks": unfiltered(asked, "phases")}


def ticket(asked: Asked) -> Parts:
    key = asked.text("ticket") or ""
    only = [("ticket", key)]
    questions = {
        "ticket": Question("tickets", ["ticket", "outcome", "team", "orchestrator", "repo"], only),
        "phases": Question("spend", ["phase"], only),
        "sessions": Question("spend", ["session", "agent"], only, remarks=False),
    }
    return side_by_side(lambda: together(asked, questions, ticket=key), lambda: _bars(asked, ticket=key))


def statement(asked: Asked) -> Parts:
    week, month = asked.text("week"), asked.text("month")
    period = parse_week_or_month(week or (None if month else "this"), month, asked.clock.today)
    invoice_cents = parse_invoice(asked.text("invoice_total"))
    answer, _ = export(asked.workspace, period, asked.clock, "json", asked.flag("detail"), invoice_cents)
    neighbours = {"previous": period.previous().name, "next": period.next().name}
    return {"statement": for_people(answer), "unit": period.unit, **neighbours}


def reports(asked: Asked) -> Parts:
    if not (name := asked.text("report")):
        return {"reports": list_reports(asked.workspace).rows}
    answer, report = asked_report(asked, name), find_report(asked.workspace, name)
    about = {"description": report.description, "dimensions": report.words("dimensions"), "meanings": report.columns}
    return {"report": answer, **about}


def _recent(asked: Asked) -> Parts:
    """With the position from which `/events` carries on."""
    with view_of(asked.workspace) as store:
        records = news.latest(store, asked.clock, news.interest([], [], asked.where), RECENT_RECORDS)
        return {"records": records, "position": news.position_text(news.present(store.connection))}


def _bars(asked: Asked, ticket: str | None = None, orchestrator: str | None = None) -> Parts:
    """Every row, since a Gantt chart that was cut short would mislead."""
    answer, window = timeline(asked.workspace, asked.window, ticket, orchestrator), asked.window
    texts = [dict(zip(answer.columns, cells, strict=True)) for cells in lay_out(answer)["cells"]]
    bars = [row | {"texts": each} for row, each in zip(answer.rows, texts, strict=True) if row["kind"] != "spend"]
    open_until = to_datetime(min(window.now_us, window.until_us or window.now_us))
    return {"bars": bars, "open_until": open_until, "remarks": answer.remarks}
