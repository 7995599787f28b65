"""Which sources are on this machine, and when each last reached the store."""

import os
from collections.abc import Iterator

from telemetry.analytics.engine import Engine
from telemetry.analytics.periods import maybe_datetime
from telemetry.answers import Remark, Row
from telemetry.config import Config
from telemetry.ingest.locations import default_places

SILENT_AFTER_SECONDS = 86_400

# The sources that `ingest` finds by itself, and the product whose places hold them.
_PRODUCTS = {
    "claude-transcript": "Claude Code",
    "codex-rollout": "Codex",
    "catalyst": "Catalyst",
    "castellan-status": "Castellan",
}
_FED_BY = {
    **dict.fromkeys(_PRODUCTS, "telemetry ingest"),
    **dict.fromkeys(("castellan-stream", "claude-stream", "claude-status"), "telemetry ingest FILE"),
    "otel": "telemetry serve",
    "github": "telemetry pull github OWNER/REPO",
    "orca": "telemetry pull orca",
    "managed-agents": "telemetry pull managed-agents",
}
_NEWEST = (
    "select source, max(last_us) as last_us from stored_contexts where source != '' group by source order by source"
)


def source_rows(engine: Engine, config: Config, now_us: int) -> list[Row]:
    """One row per source: `flowing`, `silent`, `found` (its files exist and none is in the store) or `absent`."""
    newest = {row["source"]: row["last_us"] for row in engine.rows(_NEWEST)}
    present = [place for place in default_places(config) if os.path.exists(place.path)]
    rows = []
    for source in {**_FED_BY, **newest}:
        places = [place.path for place in present if place.product == _PRODUCTS.get(source)]
        last_us = newest.get(source)
        age = None if last_us is None else max(0, now_us - last_us) / 1e6
        if source in newest:
            status = "flowing" if age is not None and age <= SILENT_AFTER_SECONDS else "silent"
        else:
            status = "found" if places else "absent"
        rows.append(
            {
                "source": source,
                "status": status,
                "last_record_at": maybe_datetime(last_us),
                "age_seconds": age,
                "fed_by": _FED_BY.get(source),
                "places": places,
            }
        )
    return rows


def source_findings(sources: list[Row]) -> Iterator[Remark]:
    if unread := [_PRODUCTS[row["source"]] for row in sources if row["status"] == "found"]:
        message = f"The store has nothing from {', '.join(unread)}, whose folders are here. Run `telemetry ingest`."
        yield Remark("source_not_read", message, len(unread))
    elif all(row["status"] == "absent" for row in sources):
        message = "No agent's files are in their usual places. Run `telemetry ingest PATH`, or try `telemetry demo`."
        yield Remark("no_sources", message, 1)
