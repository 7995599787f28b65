"""What a question returns, whichever interface asked it."""

from datetime import datetime
from typing import Any

from msgspec import Struct

SCHEMA_VERSION = 1

Row = dict[str, Any]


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
