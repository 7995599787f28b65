"""Keeps a small store of the current schema in `stores/`, with its answers: python -m tests.migrations.keep_store

Run it once for each schema that is released, and never change the files of an earlier one. If the schema has a new
table, first give it a row below. `test_kept_stores.py` holds figures that were worked by hand from these records.
Records from files need a session or a ticket, or their keys would hold the scratch folder's name.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from telemetry import Telemetry
from telemetry.facts import Context, CostCopy, PullSighting, Review, SessionMark, ToolCall, Vitals
from telemetry.store.connect import VERSION
from tests.conftest import Fleet
from tests.sources import catalyst_records as catalyst
from tests.sources.agent_records import message, status_line, transcript_line, us
from tests.sources.otlp.exports import api_request, logs
from tests.upkeep.stores import SESSION, on_machine

STORES = Path(__file__).with_name("stores")
NOW = "2026-07-01T00:00:00Z"


def fill(fleet):
    on_machine(fleet, "laptop")
    replies = [transcript_line(message=message(f"msg_{n}"), requestId=f"req_{n}") for n in (1, 2)]
    fleet.ingest(fleet.write("session.jsonl", replies), labels={"team": "payments"})
    fleet.write("otel.json", logs(api_request("req_1")))
    fleet.write("status.json", status_line(0.25, "s2", version="2.1.300", model={"id": "claude-opus-4-6"}))
    fleet.write("signal.json", catalyst.signal("done", 0, 660))
    changes = [catalyst.change(60, "dispatched", "implementing"), catalyst.change(660, "implementing", "done")]
    fleet.write("events.jsonl", [*changes, catalyst.flat(100, "heartbeat")])
    fleet.append("events.jsonl", "broken\n")
    fleet.ingest()
    forge, opened, merged = Context("github", repo="acme/shop"), catalyst.micros(700), catalyst.micros(4300)
    fleet.store(
        PullSighting(forge, merged, 7, 1, "github.com", "merged", opened, merged),
        CostCopy(Context("catalyst", ticket="WEB-2"), us(0), 1, "run", ended_us=us(0), cost_nano=2 * 10**9),
        Review(forge, catalyst.micros(1000), 7, "github.com", "ann"),
        SessionMark(SESSION, us(1), "error", "overloaded"),
        ToolCall(SESSION, us(1), "call_1", "Bash", False),
        Vitals(Context("castellan"), us(2), 0.5, 0.25, 3, 1.5),
    )
    Telemetry(fleet.db).close("2026-W23", now=NOW, force=True)


def answers(fleet):
    """Each table's size, and the closed week's statement."""
    with closing(sqlite3.connect(fleet.db)) as connection:
        tables = connection.execute("select name from sqlite_master where type = 'table' order by name").fetchall()
        sizes = {table: connection.execute(f"select count(*) from {table}").fetchone()[0] for (table,) in tables}
    Telemetry(fleet.db).export(week="2026-W23", detail=True, out=fleet.folder / "week.csv")
    return {"rows": sizes, "statement": (fleet.folder / "week.csv").read_bytes().decode()}


def dump(fleet):
    with closing(sqlite3.connect(fleet.db)) as connection:
        marks = ("application_id", "user_version")
        lines = [f"PRAGMA {mark} = {connection.execute(f'pragma {mark}').fetchone()[0]};" for mark in marks]
        return "\n".join([*lines, *connection.iterdump(), ""]).replace(str(fleet.root), "/fleet")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(kept := Fleet(Path(folder).resolve()))
        (STORES / f"{VERSION}.sql").write_text(dump(kept), encoding="utf-8")
        (STORES / f"{VERSION}.json").write_text(json.dumps(answers(kept), indent=2) + "\n", encoding="utf-8")
