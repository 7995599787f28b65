"""Checks that a store is sound, and that everything derived in it agrees with its facts."""

import sqlite3
from collections.abc import Iterator

from telemetry.analytics import feeds
from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import parse_window
from telemetry.analytics.snapshot import StoreView
from telemetry.answers import Answer, Remark, Row
from telemetry.config import Workspace
from telemetry.errors import DamagedStoreError
from telemetry.store.audit import CHECKS, Faults
from telemetry.store.connect import reading


def verify(workspace: Workspace) -> Answer:
    """One row per check, all from one commit of the store. Writers need not wait."""
    try:
        with reading(workspace.db) as connection:
            rows = [_outcome(name, check(connection)) for name, check in CHECKS.items()]
            rows.append(_outcome("cache", _cache(workspace, connection)))
    except DamagedStoreError as damage:
        rows = [_outcome("pages", iter([str(damage.__cause__)]))]
    return Answer(report="verify", params={}, remarks=_advice(workspace, rows), columns=list(rows[0]), rows=rows)


def is_sound(answer: Answer) -> bool:
    return not any(row["faults"] for row in answer.rows)


def _outcome(name: str, faults: Faults) -> Row:
    first, count = None, 0
    try:
        for fault in faults:
            first, count = first or fault, count + 1
    except (sqlite3.DatabaseError, TypeError) as error:  # a damaged page or a missing row stops only this check
        first, count = first or f"The check could not finish: {error}", count + 1
    return {"check": name, "status": "failed" if count else "ok", "faults": count, "cause": first}


def _cache(workspace: Workspace, connection: sqlite3.Connection) -> Iterator[str]:
    store = StoreView(workspace, connection, exists=True)
    with Engine(workspace, parse_window(workspace.config), (), store) as engine:
        for feed in (feeds.describe(connection, name) for name in sorted(feeds.FEEDS)):
            for file in engine.cache.misleading(feed, store.chunks[feed.table]):
                yield f"{file} differs from the rows that it stands for."


def _advice(workspace: Workspace, rows: list[Row]) -> list[Remark]:
    failed = [row["check"] for row in rows if row["faults"]]
    if failed == ["cache"]:
        return [Remark("wrong_cache", f"The store is sound. Delete {workspace.db}-cache, which is rebuilt.", 1)]
    message = (
        "Restore a backup and ingest again. Or keep this file and run `telemetry db merge` from it into a new --db,"
        " which works out everything derived afresh."
    )
    return [Remark("unsound_store", message, len(failed))] if failed else []
