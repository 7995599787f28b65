"""Looks over a store, its config and this machine's agent files, and says what to do next."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from telemetry.analytics import catalog
from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import Window, maybe_datetime, to_datetime
from telemetry.analytics.reports import remarks_on
from telemetry.answers import SCHEMA_VERSION, Remark, Row
from telemetry.config import Workspace
from telemetry.doctor.castellan import castellan_findings
from telemetry.doctor.folders import folder_findings
from telemetry.doctor.recipes import Recipe, recipes
from telemetry.doctor.rules import config_findings, with_numbered_teams
from telemetry.doctor.sources import source_findings, source_rows

_SAID_IN_DETAIL = ("empty_store", "rejected_records")
_REJECTS = """
select cause, count(*) as count, count(distinct file) as files, first(file order by file, line) as file,
    first(line order by file, line) as line
from stored_rejects
group by cause
order by count desc, cause
"""


class Diagnosis(Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    generated_at: datetime
    db: Path
    config: Path | None
    last_ingest_at: datetime | None
    sources: list[Row]
    rejects: list[Row]  # one row per cause, with a file and line that show it
    findings: list[Remark]
    setup: list[Recipe]


def diagnose(workspace: Workspace, window: Window) -> Diagnosis:
    """Changes nothing. The window gives only the clock and the zone."""
    with Engine(with_numbered_teams(workspace), window, dimensions=()) as engine:
        sources = source_rows(engine, workspace.config, window.now_us)
        rejects = engine.rows(_REJECTS)
        findings = [*source_findings(sources), *config_findings(engine, workspace.config), *castellan_findings(engine)]
        remarks = remarks_on(engine, catalog.built_in("reports", "spend").words("remarks"))
        fed_us = engine.store.last_ingest_us
    findings += [remark for remark in remarks if remark.code not in _SAID_IN_DETAIL]
    return Diagnosis(
        generated_at=to_datetime(window.now_us),
        db=workspace.db,
        config=workspace.config_path,
        last_ingest_at=maybe_datetime(fed_us),
        sources=sources,
        rejects=rejects,
        findings=[*folder_findings(workspace.db), *findings],
        setup=recipes(workspace),
    )
