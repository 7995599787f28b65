import json
from types import SimpleNamespace

import pytest

from telemetry import cli


@pytest.fixture
def check(fleet, capsys):
    """Runs `telemetry check` on the fleet, at noon UTC on Wednesday 17 June 2026 unless told otherwise."""

    def run(*args, now="2026-06-17T12:00:00Z", output="json"):
        places = ["--db", str(fleet.db), "--config", str(fleet.config)]
        status = cli.run(["check", *places, "--now", now, "--format", output, *args])
        out, err = capsys.readouterr()
        document = json.loads(out) if out and output == "json" else {"rows": [], "remarks": []}
        brief = [(row["subject"], row["value"], row["status"]) for row in document["rows"]]
        codes = [remark["code"] for remark in document["remarks"]]
        return SimpleNamespace(status=status, out=out, err=err, rows=document["rows"], brief=brief, codes=codes)

    return run
