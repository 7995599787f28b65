"""Castellan publishes no schema, so what was not understood is worth showing."""

import json
from collections.abc import Iterator

from telemetry.analytics.engine import Engine
from telemetry.answers import Remark
from telemetry.sources.castellan.stream import SOURCE, rollup_amounts

KNOWN_VERSION = 1

_UNREAD = f"""
select count(*) as count from stored_rollups where account = '{SOURCE}' and cost_nano is null and unsplit_tokens is null
"""
_SHAPES = "select min(payload) as payload from stored_events where name = 'cost_rollup' group by json_keys(payload)"
_LATER_VERSIONS = f"""
select json_extract_string(content, '$.schema_version') as version, count(*) as count
from stored_snapshots
where kind like 'castellan-%'
group by version
having try_cast(version as double) > {KNOWN_VERSION}
order by version
"""


def castellan_findings(engine: Engine) -> Iterator[Remark]:
    if count := engine.rows(_UNREAD)[0]["count"]:
        shapes = (json.loads(row["payload"] or "{}") for row in engine.rows(_SHAPES))
        keys = sorted({key for fields in shapes if rollup_amounts(fields)[1:] == (None, None) for key in fields})
        message = (
            f"Castellan cost rollups with no recognised field add no spend ({count:,} so far). "
            f"Please report their keys: {', '.join(keys) or 'none with a number'}."
        )
        yield Remark("unrecognised_rollup", message, count)
    for row in engine.rows(_LATER_VERSIONS):
        message = (
            f"Castellan writes schema_version {row['version']}, of which only the fields of version {KNOWN_VERSION} "
            "are read. Look for a newer release of telemetry."
        )
        yield Remark("later_schema_version", message, row["count"])
