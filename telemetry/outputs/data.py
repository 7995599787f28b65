"""JSON and CSV, for programs: plain numbers and ISO 8601 UTC times."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import msgspec

from telemetry.answers import SCHEMA_VERSION, Answer, Row

_encode = msgspec.json.Encoder(decimal_format="number").encode
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n]")


def in_utc(at: datetime) -> datetime:
    """A time without a zone is in UTC already."""
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def plain(value: Any) -> Any:
    """Any value in JSON's types. An interval is seconds, a blob is hex, and NaN and the infinities are unknown."""
    match value:
        case None | int():
            return value
        case str():
            return value if value.isascii() else value.encode(errors="replace").decode()  # a file's name may be no text
        case float() | Decimal():
            return value if math.isfinite(value) else None
        case dict():
            return {key if type(key) is str else as_text(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case datetime():
            return in_utc(value).isoformat().replace("+00:00", "Z")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            return value.hex()
        case msgspec.Struct():
            return plain(msgspec.structs.asdict(value))
    return plain(str(value))


def as_text(value: Any) -> str:
    """A value in one field. Unknown is empty, and a number has no exponent."""
    value = plain(value)
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float | Decimal):
        return format(Decimal(str(value)), "f")
    return _encode(value).decode()


def envelope(answer: Answer) -> dict[str, Any]:
    """An answer as every interface returns it in JSON."""
    return {
        "schema_version": SCHEMA_VERSION,
        "report": answer.report,
        "params": answer.params,
        "data_through": answer.data_through,
        "remarks": answer.remarks,
        "rows": answer.rows,
    } | ({} if answer.total is None else {"total": answer.total})


def compact_json(document: Any) -> bytes:
    return _encode(plain(document))


def to_json(document: Any) -> str:
    text = msgspec.json.format(compact_json(document)).decode()
    # JSON allows these control characters raw, and some terminals obey them.
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def to_csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    """RFC 4180, with text that a spreadsheet would run as a formula kept as text."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_field, columns))
    writer.writerows([_field(row.get(column)) for column in columns] for row in rows)
    return out.getvalue()


def _field(value: Any) -> str:
    text = as_text(value)
    return f"'{text}" if isinstance(value, str) and _FORMULA.match(text) else text
