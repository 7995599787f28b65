"""The SQL files: models, reports and remarks, each described by the comment lines at its top."""

import importlib
import os
import re
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from telemetry.config.loading import read_text
from telemetry.errors import TelemetryError

Kind = Literal["models", "reports", "remarks", "lake"]

_HEADER_LINE = re.compile(r"-- ?(column \S+|[a-z]+(?: [a-z]+)?): ?(.*)", re.IGNORECASE)
# Text that placeholders and table names are never looked for in.
QUOTED = r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/"


class Query(Struct, frozen=True):
    name: str
    sql: str
    header: dict[str, str]
    path: Path
    trusted: bool

    @property
    def description(self) -> str:
        return self.header.get("description", "")

    @property
    def columns(self) -> dict[str, str]:
        """What each documented column means."""
        return {key.removeprefix("column "): text for key, text in self.header.items() if key.startswith("column ")}

    def words(self, key: str) -> list[str]:
        """A header's comma-separated values."""
        return [word.strip() for word in self.header.get(key, "").split(",") if word.strip()]


@cache
def names(kind: Kind) -> frozenset[str]:
    return frozenset(name.removesuffix(".sql") for name in os.listdir(_folder(kind)) if name.endswith(".sql"))


@cache
def built_in(kind: Kind, name: str) -> Query:
    return read(_folder(kind) / f"{name}.sql", trusted=True)


def public_views() -> list[Query]:
    models = (built_in("models", name) for name in sorted(names("models")))
    return [model for model in models if model.header.get("public") == "yes"]


def report_files(own_folder: Path | None) -> dict[str, Path]:
    """Every report by name. One of the user's own takes the place of a built-in one of the same name."""
    found = {name: _folder("reports") / f"{name}.sql" for name in names("reports")}
    if own_folder and not own_folder.is_dir():
        raise TelemetryError(f"The config's `reports` folder {own_folder} does not exist. Create it, or correct it.")
    own = own_folder.iterdir() if own_folder else ()
    found |= {path.stem: path for path in own if path.suffix.lower() == ".sql" and not path.name.startswith(".")}
    return dict(sorted(found.items()))


def read_report(path: Path) -> Query:
    """`-- same as: NAME` takes a built-in report's query, and what this file's header leaves out."""
    report = read(path, trusted=path.parent == _folder("reports"))
    if (name := report.header.get("same as")) not in names("reports"):
        return report
    base = built_in("reports", name)
    return Query(report.name, base.sql, base.header | report.header, path, trusted=True)


def read(path: Path, trusted: bool) -> Query:
    """A header line is `-- key: text`; one that starts with more spaces continues the line before."""
    text = read_text(path, "the SQL file")
    header: dict[str, str] = {}
    key = None
    for line in text.lstrip().splitlines():
        if not line.startswith("--"):
            break
        if found := _HEADER_LINE.fullmatch(line.rstrip()):
            key = found[1].lower()
            header[key] = found[2].strip()
        elif key and line.startswith("--  "):
            header[key] += f" {line[2:].strip()}"
    sql = re.sub(f"({QUOTED})", lambda found: found[0] if found[0][0] == "'" else "", text, flags=re.DOTALL)
    return Query(path.stem, sql.strip().rstrip("; \n"), header, path, trusted)


def tables_named(sql: str) -> list[str]:
    """The names that follow `from` or `join`."""
    found = re.findall(rf"{QUOTED}|\b(?:from|join)\s+(\w+)", sql, re.DOTALL)
    return [name for name in dict.fromkeys(found) if name]


@cache
def _folder(kind: Kind) -> Path:
    return Path(importlib.import_module("telemetry.queries").__path__[0], kind)
