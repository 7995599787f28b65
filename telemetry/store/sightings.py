"""Reads rows of `requests` back as the sightings that they were made from."""

from collections.abc import Sequence
from typing import Any

from telemetry.facts import Context, Request

_FIELDS = Request.__struct_fields__[Request.__struct_fields__.index("model") :]
SIGHTING_COLUMNS = ("context_id", "seen_us", "record_id", *_FIELDS)


def to_sighting(context: Context, row: Sequence[Any]) -> Request:
    """`row` starts with `SIGHTING_COLUMNS`."""
    return Request(context, *row[1 : len(SIGHTING_COLUMNS)])
