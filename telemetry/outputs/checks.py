"""A check's rows for people. Each row has a unit of its own, which a column's name cannot tell."""

from msgspec.structs import replace

from telemetry.answers import Answer, Row
from telemetry.outputs.cells import cell, printable

_STATUSES = {"ok": "ok", "failed": "FAILED", "no_data": "NO DATA"}


def readable(answer: Answer) -> Answer:
    """The answer with its verdict in the title, its failures first and its figures as text."""
    rows = [_row(row) for row in sorted(answer.rows, key=lambda row: row["status"] == "ok")]
    failed = sum(row["status"] != "ok" for row in answer.rows)
    title = f"check failed ({failed} of {len(rows)})" if failed else "check passed"
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    return replace(answer, report=title, columns=columns, rows=rows, total=None)


def describe(row: Row) -> str:
    """One row in a line."""
    shown = _row(row)
    figures = "" if row["value"] is None else f": {shown['value']} against a limit of {shown['limit']}"
    return printable(f"{row['rule']} {shown['subject']}{figures}" + (f" ({row['detail']})" if row["detail"] else ""))


def _row(row: Row) -> Row:
    value, limit, forecast = (cell(f"figure_{row['unit']}", row[key]) for key in ("value", "limit", "forecast"))
    return {
        "status": _STATUSES[row["status"]],
        "rule": row["rule"],
        "subject": ", ".join(filter(None, (row["subject"], row["period"]))),
        "value": value,
        "limit": limit,
        "forecast": forecast if row["period"] else "",
        "detail": row["detail"] or "",
    }
