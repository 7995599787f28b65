"""The values that many formats share: times, counts, money, tickets and repositories."""

import re
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Annotated, Any

import msgspec

from telemetry.errors import BadRecordError

# Far above real use, and low enough that no price or sum overflows 64 bits.
MAX_COUNT = 10**11
MAX_USD = 10**6
EARLIEST_SECONDS, LATEST_SECONDS = 946_684_800, 4_102_444_800  # the years 2000 and 2100

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_COUNT)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=MAX_USD)]
Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=1e12)]
Moment = str | float

_TICKET = re.compile(r"[A-Za-z][A-Za-z0-9_]*-\d+")
_REMOTE = re.compile(
    r"(?:[a-z+]+://(?:[^/:]*:[^@]*@)?)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=/))?[/:]([^/@]+/[^/@?#]+?)(?:\.git)?(?:[/?#].*)?"
)


class _NoTimeError(BadRecordError):
    """A text that is not written as a time at all."""


def decoder(shape: Any) -> Any:
    """A function that decodes JSON into `shape`, and takes numbers that are written as strings."""
    return msgspec.json.Decoder(shape, strict=False).decode


def fingerprint(*values: Any) -> str:
    """An identity for something that has no id of its own."""
    return blake2b(msgspec.json.encode(values, order="sorted"), digest_size=12).hexdigest()


def to_micros(moment: Moment) -> int:
    """An ISO 8601 time (UTC unless it says otherwise) or an epoch number, in microseconds."""
    try:
        parsed = datetime.fromisoformat(moment)  # type: ignore[arg-type]
        seconds = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    except TypeError, ValueError:
        seconds = _unusual_seconds(moment)
    if not EARLIEST_SECONDS <= seconds < LATEST_SECONDS:
        raise BadRecordError("a time is outside the years 2000 to 2099")
    return round(seconds * 1e6)


def maybe_micros(moment: Any) -> int | None:
    """As `to_micros`, for a field that may be missing or mistyped: what is no time is unknown."""
    try:
        return to_micros(moment) if moment else None
    except BadRecordError:
        return None


def record_micros(moment: Any) -> int | None:
    """A record's own time: unknown if it is missing or no time, and a reason to reject the record if it is absurd."""
    try:
        return to_micros(moment) if moment else None
    except _NoTimeError:
        return None


def _unusual_seconds(moment: Moment) -> float:
    text = str(moment).strip().upper().removesuffix(" UTC")
    if found := re.fullmatch(r"/DATE\((\d+)([+-]\d{4})?\)/", text):  # Windows PowerShell's ConvertTo-Json
        text = found[1]
    try:
        if not re.fullmatch(r"\d{9,19}(\.\d+)?(E\+\d\d)?", text):
            parsed = datetime.fromisoformat(text.replace("/", "-"))
            return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        if type(moment) in (int, float):
            return 0
        raise _NoTimeError("a time is neither ISO 8601 nor an epoch number") from None
    number = float(text)
    while number >= 100 * LATEST_SECONDS:  # milli-, micro- or nanoseconds
        number /= 1000
    return number


def to_nano(dollars: float | None) -> int | None:
    return None if dollars is None else round(dollars * 1e9)


def to_ticket(text: Any) -> str | None:
    """The ticket key in upper case, or None for anything that is not shaped like one."""
    return text.strip().upper() if isinstance(text, str) and _TICKET.fullmatch(text.strip()) else None


def to_branch(text: str | None) -> str | None:
    return None if not text or text == "HEAD" else text


def to_repo(text: str | None) -> str | None:
    """`owner/name` in lower case, from that form or from any URL inside the repository."""
    if text and re.fullmatch(r"[^/:@\s]+(/[^/:@\s]+)?", text):
        return text.lower()
    return split_remote(text)[1]


def split_remote(url: str | None) -> tuple[str, str] | tuple[None, None]:
    """The host and `owner/name` in an HTTPS or SSH address. Credentials are dropped."""
    found = _REMOTE.fullmatch(url.strip().lower()) if url else None
    return (found[1], found[2]) if found else (None, None)
