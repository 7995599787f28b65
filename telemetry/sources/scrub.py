"""Cuts a payload down to what may be stored: numbers, booleans and the strings that a source lists."""

import re
from collections.abc import Container
from typing import Any

import msgspec

MAX_DEPTH = 8
_is_key = re.compile(r"[\w.:/@\[\]-]{1,80}").fullmatch
_is_word = re.compile(r"\S{0,300}").fullmatch
_KEPT_AS_IS = (int, float, bool, type(None))


def scrubbed(payload: Any, string_keys: Container[str]) -> str | None:
    """The payload as JSON without its free text, or None if nothing is left.

    A string stays only under one of `string_keys`, and only if it is a single word: a field that is meant for a code
    sometimes holds a sentence.
    """
    kept = _scrub(payload, string_keys, False, MAX_DEPTH)
    return msgspec.json.encode(kept).decode() if kept else None


def _scrub(value: Any, string_keys: Container[str], listed: bool, depth: int) -> Any:
    """What may be kept of a string or a container; None for nothing."""
    if isinstance(value, str):
        return value if listed and _is_word(value) else None
    if not depth:
        return None
    if isinstance(value, list):
        items = (v if type(v) in _KEPT_AS_IS else _scrub(v, string_keys, listed, depth - 1) for v in value)
        return [item for item in items if item is not None] or None
    if not isinstance(value, dict):
        return None
    kept = {}
    for key, item in value.items():
        if type(item) not in _KEPT_AS_IS:
            item = _scrub(item, string_keys, key in string_keys, depth - 1)
        if item is not None and _is_key(key):
            kept[key] = item
    return kept or None
