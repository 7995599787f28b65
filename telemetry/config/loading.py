"""Reads telemetry.toml, and says in its own terms what is wrong with one."""

import json
import os
import re
from functools import partial
from pathlib import Path
from typing import Any
lazy import tomllib

import msgspec

from telemetry.config.schema import Budget, Checks, Config, Duration, PriceRule, TeamRule
from telemetry.config.units import duration_seconds
from telemetry.errors import TelemetryError, suggest

_SECTIONS: dict[str, type[msgspec.Struct]] = {
    "": Config,
    "teams": TeamRule,
    "prices": PriceRule,
    "budgets": Budget,
    "checks": Checks,
}
_TYPE_NAMES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
    "date": "a date such as 2026-07-01",
    "datetime": "a date with a time",
}


def read_text(path: Path, what: str) -> str:
    """A file that a person saved: UTF-8 or UTF-16, with or without a byte-order mark, with any line ends."""
    try:
        raw = path.read_bytes()
        return re.sub("\r\n?", "\n", raw.decode(json.detect_encoding(raw)))
    except OSError as problem:
        raise TelemetryError(f"Cannot read {what} {path}: {problem.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise TelemetryError(f"Cannot read {what} {path}: it is not UTF-8 text. Save it as UTF-8.") from None


def load(path: Path) -> Config:
    text = read_text(path, "the config")
    if not text:
        return Config()
    try:
        document = tomllib.loads(text)
        _widen_matches(document)
        return msgspec.convert(document, Config, dec_hook=partial(_decode, path.absolute().parent))
    except (tomllib.TOMLDecodeError, RecursionError) as problem:
        raise TelemetryError(f"{path} is not valid TOML: {problem}. Correct that line.") from None
    except msgspec.ValidationError as problem:
        raise TelemetryError(f"{path}: {_explain(str(problem))}") from None


def _widen_matches(document: dict[str, Any]) -> None:
    """Turns each lone value in a team's `match` into a list of one."""
    teams = document.get("teams")
    for team in teams if isinstance(teams, list) else ():
        if isinstance(team, dict) and isinstance(match := team.get("match"), dict):
            team["match"] = {key: [value] if isinstance(value, str) else value for key, value in match.items()}


def _decode(folder: Path, kind: type, value: Any) -> Any:
    if kind is Duration:
        seconds = duration_seconds(value.strip()) if isinstance(value, str) else None
        if seconds is None:
            raise ValueError(f'{value!r} is not a duration. Write one like "45m", "2h" or "1d".')
        return Duration(seconds)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"{value!r} is not a path. Write one in quotes.")
    return folder / os.path.expanduser(value)


def _explain(message: str) -> str:
    """Rewrites one of msgspec's messages, such as "Expected `int`, got `str` - at `$.budgets[0].usd`"."""
    problem, _, path = message.partition(" - at `$.")
    path = path.removesuffix("`").replace("[...]", "")
    place = re.sub(r"^(\w+)\[(\d+)\]\.?", lambda found: f"[[{found[1]}]] number {int(found[2]) + 1}, ", path)
    return f"{place.removesuffix(', ')}: {_reword(problem, path)}".removeprefix(": ")


def _reword(problem: str, path: str) -> str:
    if key := re.fullmatch("Object contains unknown field `(.*)`", problem, re.DOTALL):
        return f"unknown key {key[1]!r}. {_advise(key[1], path.partition('[')[0])}"
    if key := re.fullmatch("Object missing required field `(.*)`", problem):
        return f"the key {key[1]!r} is missing. Add it."
    if problem.startswith("Invalid enum value"):
        return f'{problem.removeprefix("Invalid enum value ")} is not a period. Use "day", "week" or "month".'
    if problem.startswith("Invalid RFC3339"):
        return f"expected {_TYPE_NAMES['date']}."
    if problem.startswith("Expected `array`, got `object`") and path in _SECTIONS:
        return f"write each entry under [[{path}]], with two brackets."
    if problem.startswith("Expected"):
        return re.sub(r"`(\w+)( \| null)?`", lambda name: _TYPE_NAMES.get(name[1], name[1]), f"e{problem[1:]}.")
    return problem


def _advise(key: str, section: str) -> str:
    keys = _SECTIONS[section].__struct_encode_fields__
    # TOML puts a key into the last table above it, which is easy to overlook.
    if key in Config.__struct_encode_fields__:
        return "Move it to the top of the file, above every table."
    if key in Checks.__struct_encode_fields__:
        return "Move it under [checks]."
    return suggest(key, keys) or f"The keys here are {', '.join(keys)}."
