"""The failures that are expected: those that stop a command, and one that costs a record."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class TelemetryError(Exception):
    """A problem that the user can fix. Its message names the cause and the next step."""


class StoreUnavailableError(TelemetryError):
    """The store is busy or its disk is full, so the same write may succeed later."""


class DamagedStoreError(TelemetryError):
    """SQLite cannot make sense of the store's file."""


class BadRecordError(ValueError):
    """A record that cannot be read. The message is stored, so it never quotes the record."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word, or nothing if none is near."""
    by_folded = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def install_extra(name: str) -> str:
    """Advice that installs by path. By name, pip would look in a registry, where the name is not this project's."""
    return f"In telemetry's checkout, run `pip install '.[{name}]'`."
