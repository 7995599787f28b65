"""Attributes and times as plain values, which are equal whichever encoding they came in."""

from base64 import b64encode
from typing import Any

from telemetry.errors import BadRecordError
from telemetry.sources.values import EARLIEST_SECONDS, LATEST_SECONDS

type Attributes = dict[str, Any]


def attributes_of(holder: Any) -> Attributes:
    """The attributes of a resource, scope, record, point or span."""
    if holder is None:
        return {}
    return {pair.key: (held := pair.value) and (held.string_value or plain(held)) for pair in holder.attributes or ()}


def plain(value: Any) -> Any:
    """What an `AnyValue` holds. Containers become tuples, which can be hashed and which no payload keeps."""
    kind = None if value is None else value.WhichOneof("value")
    if kind is None:
        return None
    held = getattr(value, kind)
    if kind == "array_value":
        return tuple(map(plain, held.values or ()))
    if kind == "kvlist_value":
        return tuple(sorted({pair.key: plain(pair.value) for pair in held.values or ()}.items()))
    return b64encode(held).decode() if type(held) is bytes else held


def word(attributes: Attributes, *keys: str) -> str | None:
    """The first of these attributes that is a short text or a whole number."""
    for key in keys:
        value = attributes.get(key)
        if type(value) is int:
            return str(value)
        if type(value) is str and len(value) <= 256 and (value := value.strip()):
            return value
    return None


def nanos_to_micros(nanos: float | None) -> int | None:
    """A protocol time, in which 0 means unknown. It stays an integer: a float cannot hold nanoseconds."""
    if not nanos:
        return None
    if not EARLIEST_SECONDS * 10**9 <= nanos < LATEST_SECONDS * 10**9:
        raise BadRecordError("a time is outside the years 2000 to 2099")
    return int(nanos) // 1000
