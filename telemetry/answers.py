"""What a question returns, whichever interface asked it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec import Struct, structs

SCHEMA_VERSION = 1

type Row = dict[str, Any]


class Remark(Struct, frozen=True):
    """Something that makes a figure doubtful. `code` is stable; `message` says what to do."""

    code: str
    message: str
    count: int


class Answer(Struct, kw_only=True):
    """Rows of plain values. A column's suffix gives its unit: `_usd`, `_seconds`, `_tokens`, `_share` or `_at`."""

    report: str
    params: dict[str, Any]
    data_through: datetime | None = None
    remarks: list[Remark] = []
    columns: list[str]
    rows: list[Row]
    total: Row | None = None
    left_out: int = 0  # rows past a report's limit, which the total still covers

    def cut(self, limit: int | None) -> Answer:
        """The first rows, with a remark if there were more."""
        if limit is None or len(self.rows) <= limit:
            return self
        remark = Remark("rows_cut", f"The rows are cut at the limit of {limit:,}.", 1)
        return structs.replace(self, rows=self.rows[:limit], remarks=[*self.remarks, remark])


def known_sum(values: Iterable[Any]) -> Any:
    """The sum of the values that are known, or None if none is."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None
