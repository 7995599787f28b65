"""Finds the parsers in this package."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from telemetry import sources
from telemetry.sources.base import Parser


@cache
def parsers() -> dict[str, type[Parser]]:
    """Every source, by name."""
    for module in pkgutil.walk_packages(sources.__path__, f"{sources.__name__}."):
        importlib.import_module(module.name)
    return {parser.name: parser for parser in Parser.__subclasses__()}


def recognise(record: Any) -> type[Parser] | None:
    """The source that claims a decoded record."""
    if not isinstance(record, dict):
        return None
    return next((parser for parser in parsers().values() if parser.recognises(record)), None)
