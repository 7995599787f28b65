"""Sums a statement's lines into rows of whole cents, so that every format adds up to the same figures."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from telemetry.analytics.periods import Window, maybe_datetime
from telemetry.answers import Answer, Row, known_sum
from telemetry.config.units import find_zone
from telemetry.errors import TelemetryError
from telemetry.facts import NANO_PER_CENT
from telemetry.statements.cents import apportion, to_dollars
from telemetry.statements.ledger import AMOUNTS, Statement
from telemetry.store.closings import Line

TOKENS = [amount for amount in AMOUNTS if amount.endswith("_tokens")]
DETAIL = ("ticket", "model")
_KEY = ("corrects_period", "team", "cost_center", "project")  # also the order of the rows


def to_answer(statement: Statement, detail: bool = False, invoice_cents: int | None = None) -> Answer:
    """The rows of the CSV and the JSON. Closed weeks rely on these columns and their order staying as they are."""
    split = DETAIL if detail else ()
    figures = ["cost_usd", *([] if invoice_cents is None else ["invoice_usd"]), *TOKENS]
    columns = ["period", "team", "cost_center", "project", *split, "kind", "corrects_period", *figures, "status"]
    every = rounded_rows(statement, split, invoice_cents)
    # A change that nets to nothing at this grain, such as spend moving between one project's tickets, is no row.
    rows = [row for row in every if row["cost_nano"] or any(row[tokens] for tokens in TOKENS)]
    return Answer(
        report="statement",
        params=_params(statement) | {"detail": detail, "invoice_total_usd": to_dollars(invoice_cents)},
        data_through=maybe_datetime(statement.data_through_us),
        remarks=statement.remarks,
        columns=columns,
        rows=[{column: row[column] for column in columns} for row in rows],
        total={figure: known_sum(row[figure] for row in rows) if rows else _nothing(figure) for figure in figures},
    )


def rounded_rows(statement: Statement, split: Sequence[str] = (), invoice_cents: int | None = None) -> list[Row]:
    """The statement's rows, or with `split` the parts of each, which share that row's cents."""
    groups = _grouped(statement.lines, _KEY)
    stamp = {"period": statement.period.name, "status": statement.status}
    rows = [_summed(lines, _KEY) | stamp for lines in groups]
    scales = {"cost_usd": (1, NANO_PER_CENT)}
    if invoice_cents is not None:
        scales["invoice_usd"] = (invoice_cents, _weight(statement))
    _round(rows, scales)
    if not split:
        return rows
    return [
        part
        for row, lines in zip(rows, groups, strict=True)
        for part in _round([row | _summed(some, split) for some in _grouped(lines, split)], scales, whole=row)
    ]


def _round(rows: list[Row], scales: dict[str, tuple[int, int]], whole: Row | None = None) -> list[Row]:
    """Sets each column to the exact cost times its fraction, in cents that add up to `whole`'s if there is one."""
    for column, (numerator, denominator) in scales.items():
        target = None if whole is None else int((whole[column] or 0) * 100)
        exact = [row["cost_nano"] and row["cost_nano"] * numerator for row in rows]
        for row, cents in zip(rows, apportion(exact, denominator, target), strict=True):
            row[column] = to_dollars(cents)
    return rows


def _grouped(lines: list[Line], key: Sequence[str]) -> list[list[Line]]:
    groups: dict[tuple[str | None, ...], list[Line]] = {}
    key_of = attrgetter(*key)
    for line in lines:
        groups.setdefault(key_of(line), []).append(line)
    return [groups[names] for names in sorted(groups, key=lambda names: [(name is not None, name) for name in names])]


def _summed(lines: list[Line], key: Sequence[str]) -> Row:
    columns = dict(zip(Line._fields, zip(*lines, strict=True), strict=True))
    kind = "correction" if lines[0].corrects_period else "usage"
    names = {name: columns[name][0] for name in key}
    return names | {"kind": kind} | {amount: known_sum(columns[amount]) for amount in AMOUNTS}


def _weight(statement: Statement) -> int:
    total = sum(line.cost_nano or 0 for line in statement.lines)
    if total <= 0:
        raise TelemetryError(
            f"The costs of {statement.period.name} add up to nothing or less, so they cannot share out a bill. Check"
            " the period, give unpriced models rates under [[prices]], or leave out --invoice-total."
        )
    return total


def _nothing(figure: str) -> Any:
    return to_dollars(0) if figure.endswith("_usd") else 0


def _params(statement: Statement) -> dict[str, Any]:
    return {
        "period": statement.period.name,
        "status": statement.status,
        "closed_at": maybe_datetime(statement.closed_us),
        **Window(find_zone(statement.zone), None, None, 0).over(statement.period).params(),
        "prices": "configured" if any(line.negotiated_nano for line in statement.lines) else "list",
    }
