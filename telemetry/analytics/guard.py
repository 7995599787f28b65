"""Lets a user's SQL read the views, and do nothing else."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import duckdb

from telemetry.analytics import literals
from telemetry.analytics.engine import Engine
from telemetry.errors import TelemetryError

MAX_SECONDS = 60
MAX_MEMORY = "500MB"  # DuckDB's. With a result at its limit, the process stays under 1 GB
MAX_SPILL = "20GB"
MAX_ROWS = 1_000_000
MAX_RESULT_MB = 300  # as Python's values

_MAX_THREADS = 4  # each needs its share of the memory
_BATCH_ROWS = 100

_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE")
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_READ_ONLY = "Only one SELECT statement is allowed. `telemetry sql --schema` lists the views that it can read."


def tables_read(engine: Engine, sql: str) -> list[str] | None:
    """The tables that a query names, or None if it asks which exist. Refuses all but a plain query.

    A statement of type SELECT can still write, from inside a CTE, so the whole parse tree is checked.
    """
    serialized = engine.duck.execute("select json_serialize_sql(?)", [sql]).fetchall()[0][0]
    try:
        tree = json.loads(serialized)
        nodes = list(_nodes(tree))
    except RecursionError:
        raise TelemetryError("The query is nested too deeply. Split it into steps with WITH.") from None
    if tree["error"] and tree["error_type"] == "parser":
        raise TelemetryError(f"The query is not valid SQL: {tree['error_message']}")
    if tree["error"] or len(tree["statements"]) != 1:
        raise TelemetryError(_READ_ONLY)
    for node in nodes:
        if node["type"].endswith("_NODE") and node["type"] not in _READING_NODES:
            raise TelemetryError(_READ_ONLY)
        if node["type"] == "TABLE_FUNCTION" and (name := node["function"]["function_name"]) not in _TABLE_FUNCTIONS:
            raise TelemetryError(f"The table function {name} is not allowed. Use {', '.join(_TABLE_FUNCTIONS)}.")
    if any(_asks_for_catalog(node) for node in nodes):
        return None
    return [node["table_name"].lower() for node in nodes if node["type"] == "BASE_TABLE"]


def lock(engine: Engine) -> None:
    """From here on the connection reads only the cache files in use, within limits that it cannot lift."""
    engine.allow_spilling()
    engine.take_rows = _rows_within_limits
    allowed = ", ".join(map(literals.text, engine.cache.files_in_use))
    engine.duck.execute(f"""
        set global TimeZone = 'UTC';
        set allowed_paths = [{allowed}];
        set threads = {min(os.cpu_count() or 1, _MAX_THREADS)};
        set max_temp_directory_size = '{MAX_SPILL}';
        set memory_limit = '{MAX_MEMORY}';
        set max_execution_time = {MAX_SECONDS * 1000};
        set enable_external_access = false;
        set lock_configuration = true;
    """)


@contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turns DuckDB's complaints about a user's SQL into one message."""
    try:
        yield
    except duckdb.InterruptException:
        raise TelemetryError(f"{subject} ran for over {MAX_SECONDS} seconds. Narrow it down.") from None
    except duckdb.OutOfMemoryException:
        raise TelemetryError(
            f"{subject} needs over {MAX_MEMORY} of memory or {MAX_SPILL} of disk. Narrow it down."
        ) from None
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\nLINE ")[0].split())
        cause += "" if cause.endswith((".", "!", "?")) else "."
        raise TelemetryError(f"{subject} failed: {cause} `telemetry sql --schema` lists views and columns.") from None


def _rows_within_limits(result: duckdb.DuckDBPyConnection, limit: int | None) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    size = 0
    is_nested = any(column[1].id in ("array", "list", "map", "struct") for column in result.description)
    while (limit is None or len(rows) < limit) and (batch := result.fetchmany(_BATCH_ROWS)):
        rows += batch
        size += _size(batch) if is_nested else sum(map(sys.getsizeof, chain(batch, *batch)))
        if size > MAX_RESULT_MB * 10**6:
            raise TelemetryError(f"The result is over {MAX_RESULT_MB} MB. Name fewer columns, group, or add a LIMIT.")
    return rows[:limit]


def _size(value: Any) -> int:
    parts = value.items() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return sys.getsizeof(value) + sum(map(_size, parts))


def _asks_for_catalog(node: dict[str, Any]) -> bool:
    if node["type"] == "SHOW_REF":
        return not node.get("query")
    return str(node.get("schema_name")).lower() == "information_schema"


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and isinstance(value.get("type"), str):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(child)
