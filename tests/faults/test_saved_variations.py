"""Every source, the config and SQL files, saved as people save them, give the answers of the clean files."""

import json
import os
import re
from datetime import datetime, timedelta, timezone

import pytest

from tests.conftest import Fleet
from tests.faults.samples import CONFIG, NOW, SAMPLES, ask, numbered, rewritten
from tests.ingest.records import query

FILE_TIME = datetime.fromisoformat(NOW).timestamp() - 3600
REPORT = """-- description: Café.
-- dimensions: team
-- default: team

select {by}, 'é\n' as word from spend group by {by}
"""
OPTIONAL = (
    "usage",
    "cost",
    "message",
    "model",
    "data",
    "pr",
    "detail",
    "scope",
    "git",
    "status",
    "timestamp",
    "version",
)

ENCODINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines around": lambda text: f"\n \n{text}\n\t\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}
LAYOUTS = {
    "indented": lambda record: json.dumps(record, indent=2),
    "spaced and sorted": lambda record: f"  {json.dumps(record, sort_keys=True, separators=(' , ', ' : '))} ",
    "empty lines": lambda record: f"\n{json.dumps(record)}\n",
}


def times(spell):
    def change(value):
        is_time = isinstance(value, str) and re.fullmatch(r"2026-.*Z", value)
        return spell(datetime.fromisoformat(value)) if is_time else value

    return change


def with_nulls(value):
    is_fields = isinstance(value, dict) and not any(re.match(r"PAY-|wave|claude-", key) for key in value)
    return dict.fromkeys(OPTIONAL) | value if is_fields else value


EPOCH_TIMES = {
    "epoch seconds": times(lambda at: int(at.timestamp())),
    "epoch milliseconds as text": times(lambda at: f"{at.timestamp() * 1000:.0f}"),
}
# In Castellan's stream a number is a tick, and OTLP's attributes have types.
WITHOUT_EPOCH_TIMES = ("castellan-stream", "otel")
VALUES = EPOCH_TIMES | {
    "an offset": times(lambda at: at.astimezone(timezone(timedelta(hours=-9.5))).isoformat()),
    "an offset without a colon": times(lambda at: f"{at.astimezone(timezone(timedelta(hours=2))):%FT%T%z}"),
    "a space and no zone": times(lambda at: f"{at:%F %T}"),
    "Go's times": times(lambda at: f"{at:%F %T}.000000000 +0000 UTC"),
    "lower-case times": times(lambda at: f"{at:%Ft%T}.0000000z"),
    "PowerShell's times": times(lambda at: f"/Date({at.timestamp() * 1000:.0f})/"),
    "numbers as strings": lambda value: str(value) if type(value) in (int, float) else value,
    "whole numbers with a point": lambda value: float(value) if type(value) is int else value,
    "nulls": with_nulls,
}


def compact(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False)


def answers(fleet, encode=str.encode, lay_out=compact, change=None):
    for number, (name, sample) in enumerate(SAMPLES.items(), 1):
        records = numbered(sample, number)
        if change and not (name in WITHOUT_EPOCH_TIMES and change in EPOCH_TIMES.values()):
            records = rewritten(records, change)
        text = "".join(f"{lay_out(record)}\n" for record in records)
        os.utime(fleet.write(f"Zoë's dépôt/{name} été.json", encode(text)), (FILE_TIME, FILE_TIME))
    fleet.config.write_bytes(encode(CONFIG))
    result = fleet.ingest()
    assert query(fleet, "select file, line, cause from rejects") == []
    assert result.files == len(SAMPLES)
    return {
        "spend": fleet.report("spend", "source,team,user,directory,repo,day").rows,
        "phases": fleet.report("phases", "ticket,phase", now=NOW).rows,
        "pulls": fleet.report("merge-latency", "repo", now=NOW).rows,
        "events": query(fleet, "select at_us, name from events order by 1, 2"),
        "vitals": query(fleet, "select at_us, circulation_score, cold_zone_count from vitals"),
        "marks": query(fleet, "select at_us, kind, seconds from session_marks order by 1, 2, 3"),
        "runs": query(fleet, "select at_us, kind, pid from run_marks order by 1, 2, 3"),
        "tools": query(fleet, "select record_id, name, failed from tool_calls order by 1, 2"),
    }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = answers(Fleet(tmp_path_factory.mktemp("clean")))
    assert all(found.values())
    assert {"Zahlungsprüfung", "zoë", "/w/café"} <= {value for row in found["spend"] for value in row.values()}
    return found


@pytest.mark.parametrize(
    "variation",
    [
        pytest.param({argument: function}, id=name)
        for argument, table in (("encode", ENCODINGS), ("lay_out", LAYOUTS), ("change", VALUES))
        for name, function in table.items()
    ],
)
def test_every_source_gives_the_clean_files_answers(fleet, clean, variation):
    assert answers(fleet, **variation) == clean


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_sql_files_give_the_clean_files_answers(fleet, capsys, encode):
    fleet.ingest(fleet.write("session.jsonl", SAMPLES["claude-status"]))
    fleet.configure('reports = "in/requêtes"')
    fleet.write("requêtes/own.sql", encode(REPORT))
    assert fleet.report("own").rows == [{"team": "(unattributed)", "word": "é\n"}]
    assert ask(fleet, "sql", "-f", fleet.write("été.sql", encode("-- Café\nselect 'é\n' as word;\n")), "--json") == 0
    assert json.loads(capsys.readouterr().out)["rows"] == [{"word": "é\n"}]
