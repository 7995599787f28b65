"""The summary, reports and statements over HTTP, byte for byte as the command line prints them."""

from typing import cast
from urllib.parse import quote

from starlette.responses import Response
from starlette.routing import Route

from telemetry.analytics.catalog import report_files
from telemetry.analytics.periods import parse_week_or_month
from telemetry.analytics.reports import list_reports, run_report
from telemetry.analytics.summary import summarise
from telemetry.answers import Answer
from telemetry.outputs import statements
from telemetry.outputs.data import to_json
from telemetry.outputs.html import to_html
from telemetry.outputs.printing import Format, render
from telemetry.statements.cents import parse_invoice
from telemetry.web.asking import WINDOW, Asked, endpoint, not_found
from telemetry.web.replies import JSON

_FILES = {
    "json": ("json", JSON),
    "csv": ("csv", "text/csv"),
    "markdown": ("md", "text/markdown"),
    "html": ("html", "text/html"),
    "focus": ("focus.csv", "text/csv"),
    "xlsx": ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def routes() -> list[Route]:
    report = (*WINDOW, "by", "where", "sort", "limit", "compare", "format")
    statement = ("week", "month", "detail", "invoice_total", "tz", "now", "format")
    return [
        Route("/api/summary", endpoint(_summary, ("limit", "tz", "now"))),
        Route("/api/reports", endpoint(_reports, ())),
        Route("/api/reports/{name}", endpoint(_report, report)),
        Route("/api/statement", endpoint(_statement, statement)),
    ]


def asked_report(asked: Asked, name: str) -> Answer:
    if name not in (known := report_files(asked.workspace.config.reports)):
        raise not_found("report", name, list(known))
    by, compare = asked.words("by") or None, asked.choice("compare", "previous") is not None
    sort = asked.text("sort")
    sort = f"+{sort[1:]}" if sort and sort.startswith(" ") else sort  # a query string reads a bare + as a space
    return run_report(asked.workspace, name, asked.window, by, asked.where, sort, asked.count("limit"), compare)


def _summary(asked: Asked) -> Response:
    limit = asked.count("limit")
    return Response(to_json(summarise(asked.workspace, 20 if limit is None else limit, asked.clock)), media_type=JSON)


def _reports(asked: Asked) -> Response:
    return Response(render(list_reports(asked.workspace), "json"), media_type=JSON)


def _report(asked: Asked) -> Response:
    output = asked.choice("format", "json", "csv", "markdown", "html") or "json"
    answer = asked_report(asked, asked.name)
    return _file(to_html(answer) if output == "html" else render(answer, cast(Format, output)), asked.name, output)


def _statement(asked: Asked) -> Response:
    output = cast(statements.Format, asked.choice("format", "json", "csv", "xlsx", "focus") or "json")
    period = parse_week_or_month(asked.text("week"), asked.text("month"), asked.clock.today)
    invoice_cents = parse_invoice(asked.text("invoice_total"))
    _, content = statements.export(asked.workspace, period, asked.clock, output, asked.flag("detail"), invoice_cents)
    return _file(content, f"statement-{period.name}", output)


def _file(content: str | bytes, name: str, output: str) -> Response:
    suffix, kind = _FILES[output]
    disposition = f"{'inline' if output == 'json' else 'attachment'}; filename*=UTF-8''{quote(name)}.{suffix}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type=kind)
