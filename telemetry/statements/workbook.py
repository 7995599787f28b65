"""A statement as an Excel workbook: a summary by team, teams by model, the rows, their detail and the method."""

import io
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Any

import xlsxwriter  # type: ignore[import-untyped]

from telemetry.answers import Answer, Row, known_sum
from telemetry.statements.ledger import Statement
from telemetry.statements.method import method_notes
from telemetry.statements.rows import to_answer
from telemetry.statements.sheets import ACCENT, HEADING_ROW, INK, MUTED, Column, Sheet

_CHARTED_TEAMS = 12
_NOTE_WIDTH = 110
_COLUMNS = {"cost_usd": Column("Cost (USD)", "usd"), "invoice_usd": Column("Share of invoice (USD)", "usd")}


def to_workbook(statement: Statement, previous: Statement, invoice_cents: int | None = None) -> bytes:
    rows, detail = (to_answer(statement, split, invoice_cents) for split in (False, True))
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        title = f"AI agent spend, {statement.period.name}"
        book.set_properties({"title": title})

        def sheet(name: str, subject: str) -> Sheet:
            return Sheet(book, name, f"{title}: {subject}", _subtitle(statement))

        _summary(sheet("Summary", "by team"), rows, to_answer(previous))
        _pivot(sheet("Team by model", "by team and model"), detail.rows)
        _listing(sheet("Statement", "rows to book"), rows)
        _listing(sheet("Detail", "by ticket and model"), detail)
        _notes(sheet("Method", "method and remarks"), method_notes(rows))
    return file.getvalue()


def _subtitle(statement: Statement) -> str:
    days = f"{statement.period.first} to {statement.period.next().first - timedelta(1)} ({statement.zone})"
    return f"{statement.status.capitalize()}  |  {days}  |  Estimates in US dollars, not an invoice"


def _summary(sheet: Sheet, now: Answer, before: Answer) -> None:
    columns = {
        "team": Column("Team"),
        "cost_center": Column("Cost center"),
        "usage": Column("Usage", "usd"),
        "corrections": Column("Corrections", "usd"),
        "cost": Column("Total", "usd"),
        "share": Column("Share of total", "share"),
        **({"invoice": Column("Share of invoice", "usd")} if "invoice_usd" in now.columns else {}),
        "previous": Column(f"Usage in\n{before.params['period']}", "usd"),
        "change": Column("Change in usage", "usd"),
        "growth": Column("Change in %", "growth"),
    }
    total = _figures(now.rows, before.rows, _cost(now.rows))
    current, past = _by("team", now.rows), _by("team", _of_kind("usage", before.rows))
    teams: list[Row] = [
        _figures(current.get(team, []), past.get(team, []), total["cost"])
        | {"team": team, "cost_center": _cost_centers(current.get(team) or past[team])}
        for team in sorted(current | past)
    ]
    teams.sort(key=lambda team: -(team["cost"] or 0))
    sheet.table(columns, teams, total)
    below = HEADING_ROW + len(teams) + 3
    if unpriced := (now.total or {})["unpriced_tokens"]:
        note = f"The costs leave out {unpriced:,} tokens of models without a price. See the sheet Method."
        sheet.text(below - 1, 0, note, italic=True, font_color="#9C5700")
    if teams:
        _chart(sheet, list(columns), len(teams), (before.params["period"], now.params["period"]), below + 1)


def _figures(rows: list[Row], earlier: list[Row], whole: Decimal | None) -> Row:
    """The change compares usage with usage, since a correction says nothing about the trend."""
    cost, usage, previous = _cost(rows), _cost(_of_kind("usage", rows)), _cost(_of_kind("usage", earlier))
    change = None if usage is None or previous is None else usage - previous
    return {
        "usage": usage,
        "corrections": _cost(_of_kind("correction", rows)),
        "cost": cost,
        "share": cost / whole if whole and cost is not None else None,
        "invoice": known_sum(row.get("invoice_usd") for row in rows),
        "previous": previous,
        "change": change,
        "growth": change / previous if previous and change is not None else None,
    }


def _chart(sheet: Sheet, columns: list[str], teams: int, periods: tuple[str, str], top: int) -> None:
    chart = sheet.book.add_chart({"type": "column"})
    first, last = HEADING_ROW + 1, HEADING_ROW + min(teams, _CHARTED_TEAMS)
    for name, key, colour in zip(periods, ("previous", "usage"), (MUTED, ACCENT), strict=True):
        names, values = ([sheet.page.name, first, index, last, index] for index in (0, columns.index(key)))
        chart.add_series({"name": name, "categories": names, "values": values, "fill": {"color": colour}, "gap": 80})
    title = "Usage by team" if teams <= _CHARTED_TEAMS else f"Usage of the {_CHARTED_TEAMS} largest teams"
    chart.set_title({"name": title, "name_font": {"size": 12, "color": INK}})
    grid = {"visible": True, "line": {"color": "#E1E5EA"}}
    chart.set_y_axis({"name": "US dollars", "num_format": "General", "major_gridlines": grid, "line": {"none": True}})
    chart.set_legend({"position": "bottom"})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 860, "height": 320})
    sheet.page.insert_chart(top, 0, chart)
    sheet.page.fit_to_pages(1, 1 if teams <= 40 else 0)


def _pivot(sheet: Sheet, detail: list[Row]) -> None:
    def across(rows: list[Row]) -> Row:
        return {f"model {model}": _cost(some) for model, some in _by("model", rows).items()} | {"cost": _cost(rows)}

    models = {f"model {model}": Column(model or "(unknown model)", "usd") for model in _by("model", detail)}
    teams = [{"team": team} | across(rows) for team, rows in _by("team", detail).items()]
    sheet.table({"team": Column("Team"), **models, "cost": Column("Total", "usd")}, teams, across(detail))


def _listing(sheet: Sheet, answer: Answer) -> None:
    columns = {
        name: _COLUMNS.get(name) or Column(name.replace("_", " ").capitalize(), "tokens" if "_tokens" in name else None)
        for name in answer.columns
        if name not in ("period", "status")
    }
    sheet.table(columns, answer.rows, answer.total or {})
    sheet.page.autofilter(HEADING_ROW, 0, HEADING_ROW + len(answer.rows), len(columns) - 1)


def _notes(sheet: Sheet, notes: Iterable[tuple[str, str]]) -> None:
    sheet.page.set_column(0, 0, 18)
    sheet.page.set_column(1, 1, _NOTE_WIDTH)
    for row, (topic, note) in enumerate(notes, HEADING_ROW):
        sheet.page.set_row(row, 7 + 15 * (1 + len(note) // _NOTE_WIDTH))
        sheet.text(row, 0, topic, bold=True, valign="top", font_color=INK)
        sheet.text(row, 1, note, text_wrap=True, valign="top")


def _by(column: str, rows: list[Row]) -> dict[Any, list[Row]]:
    """The rows of each value, dearest first."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return dict(sorted(groups.items(), key=lambda group: -(_cost(group[1]) or 0)))


def _of_kind(kind: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["kind"] == kind]


def _cost(rows: list[Row]) -> Decimal | None:
    """Nothing spent is 0, but spend without a price is unknown."""
    return known_sum(row["cost_usd"] for row in rows) if rows else Decimal(0)


def _cost_centers(rows: list[Row]) -> str | None:
    return ", ".join(sorted({row["cost_center"] for row in rows if row["cost_center"]})) or None
