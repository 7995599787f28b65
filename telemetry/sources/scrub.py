"""Cuts payloads and labels down to what may be stored."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

import msgspec

MAX_DEPTH = 8
_KEPT_AS_IS = (int, float, bool, type(None))

_PRIVATE_KEY = (
    r"(.*[._-])?(prompt|response|completion|instructions|body|arguments|output|error|headers?|tool_?(input|parameters))"
    r"|.*(secret|password|passwd|credential|authorization|cookie|(api|access|private)[._-]?key).*|.*token"
    r"|.*command[._-]?(args|line)"
)
_is_private_label = re.compile(_PRIVATE_KEY, re.IGNORECASE).fullmatch
# In a payload, whatever is under such a key is content, even its own keys and numbers.
_is_private_field = re.compile(
    rf"{_PRIVATE_KEY}|(.*[._-])?(input|args|param(eter)?s|result|content|messages?|text|command|env|files)",
    re.IGNORECASE,
).fullmatch
# The marks that Anthropic, OpenAI, GitHub, GitLab, Linear, Slack, AWS and JWTs put at the start of a credential.
_has_credential = re.compile(
    r"(?<![\w-])(sk-(ant|proj)-|sk-\w{20}|gh[pousr]_\w{8}|github_pat_|glpat-|lin_api_|xox[a-z]-|A[KS]IA[A-Z0-9]{16}"
    r"|eyJ[\w-]{8,200}\.)"
).search
_URL_USER, _URL_QUERY = re.compile(r"(?<=://)\S*@"), re.compile(r"(://[^?#\s]*)[?#]\S*")
_is_key = re.compile(r"[\w.:/\[\]-]+").fullmatch
_is_word = re.compile(r"\S{0,300}").fullmatch


def scrubbed(payload: Any, listed_keys: Container[str]) -> str | None:
    """The payload as JSON without its free text, or None if nothing is left.

    A string stays only under one of `listed_keys`, and only if it is a single word: a field that is meant for a code
    sometimes holds a sentence. An object under any other key keeps no string, since its own keys may mean anything,
    unless it is one of a listed object's named entries.
    """
    kept = _scrub(payload, listed_keys, False, MAX_DEPTH)
    return msgspec.json.encode(kept).decode() if kept else None


def safe_labels(labels: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Sorted, without those that are named like content or a secret or that hold one."""
    kept = ((key, _without_secrets(text)) for key, text in labels if 0 < len(key) <= 128 and len(text) <= 1024)
    return tuple(
        sorted((key, text) for key, text in kept if text and not (_is_private_label(key) or _has_credential(key)))
    )


def _without_secrets(text: str) -> str | None:
    """A URL loses its user, password and query. A text that holds a credential is lost whole."""
    if "://" in text:
        text = _URL_QUERY.sub(r"\1", _URL_USER.sub("", text))
    return None if _has_credential(text) else text


@lru_cache(maxsize=4096)
def _is_plain_field(key: str) -> bool:
    return bool(_is_key(key)) and not (_is_private_field(key) or _has_credential(key))


def _scrub(value: Any, listed_keys: Container[str], listed: bool, depth: int) -> Any:
    """What may be kept of a string or a container; None for nothing."""
    if isinstance(value, str):
        return _without_secrets(value) if listed and _is_word(value) else None
    if not depth:
        return None
    if isinstance(value, list):
        items = (v if type(v) in _KEPT_AS_IS else _scrub(v, listed_keys, listed, depth - 1) for v in value)
        return [item for item in items if item is not None] or None
    if not isinstance(value, dict):
        return None
    kept = {}
    by_name = listed and all(isinstance(item, dict) for item in value.values())
    for key, item in value.items():
        known = key in listed_keys
        if known or (len(key) <= 80 and _is_plain_field(key)):
            if type(item) not in _KEPT_AS_IS:
                item = _scrub(item, listed_keys if known or by_name else (), known, depth - 1)
            if item is not None:
                kept[key] = item
    return kept or None
