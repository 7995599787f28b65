"""Every field of every source takes every kind of bad value, and then every command is run on the result."""

import itertools
import json

import pytest

from tests.conftest import Fleet
from tests.faults.samples import (
    CONFIG,
    DATABASE,
    SAMPLES,
    ask,
    export_all,
    numbered,
    questions,
    with_each_field,
    write_database,
)
from tests.ingest.records import query, rejects

HOLE = "\ue000"
BAD_VALUES = [
    *('"9999-12-31T23:59:59-12:00"', '"0001-01-01T00:00:00+14:00"', "-1"),
    *("NaN", '"NaN"', "1e308", "1e999", str(2**63), "99999999999"),
    *("true", "null", '[["a"]]', '{"a": {}}'),
    *(r'"a\ud800"', r'"a\u0000"', '""', json.dumps("9" * 40_000)),
]
BAD_CELLS = [None, -1, 2**63 - 1, float("inf"), "9999-12-31", "a\0", b"\xff"]


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    fleet, numbers = Fleet(tmp_path_factory.mktemp("damaged")), itertools.count(2)
    fleet.configure(CONFIG)
    fleet.write("sound.jsonl", numbered(SAMPLES["claude-stream"], 1))
    for name, sample in SAMPLES.items():
        holed = ["".join(json.dumps(record) + "\n" for record in copy) for copy in with_each_field(sample, HOLE)]
        for kind, bad in enumerate(BAD_VALUES):
            texts = [numbered(text, next(numbers)).replace(json.dumps(HOLE), bad) for text in holed]
            # Only a thread's first header counts, so each rollout is a file of its own.
            for part, text in enumerate(
                texts if name == "codex-rollout" else [json.dumps(sample[0]) + "\n" + "".join(texts)]
            ):
                fleet.write(f"{name}/{kind}-{part}.jsonl", text)
    rows = [
        numbered(DATABASE, next(numbers)) for _ in itertools.product(BAD_CELLS, range(sum(map(len, DATABASE.values()))))
    ]
    cells = itertools.product(BAD_CELLS, [(table, column) for table in DATABASE for column in DATABASE[table]])
    for row, (bad, (table, column)) in zip(rows, cells, strict=True):
        row[table][column] = bad
    write_database(fleet.root / "catalyst.db", rows)
    result = fleet.ingest()
    assert (result.skipped, [remark.code for remark in result.remarks]) == (0, ["rejected_records"])
    return fleet


def test_a_bad_value_is_harmless_or_a_reject_with_a_cause(damaged):
    unforeseen = "select file, cause, count(*) from rejects where cause like '%unexpected shape%' group by 1, 2"
    assert query(damaged, unforeseen) == []
    assert query(damaged, "select cause from rejects where length(cause) not between 10 and 200") == []
    assert damaged.report("spend", where=[("session", "stream-1")]).total["cost_usd"] == 0.25


@pytest.mark.parametrize("name", ["catalyst-events", "claude-transcript", "github"])
@pytest.mark.parametrize("time", ["9999-12-31T23:59:59Z", "1970-01-01T00:00:00Z", -1, 10**30])
def test_an_absurd_time_is_a_reject_and_dates_nothing(fleet, name, time):
    sound = SAMPLES[name][0]
    fleet.ingest(fleet.write("log.jsonl", [sound | dict.fromkeys(("ts", "timestamp", "created_at"), time), sound]))
    assert [line for line, _ in rejects(fleet)] == [1]
    assert query(fleet, "select date(max(last_us) / 1e6, 'unixepoch') from contexts") == [("2026-06-01",)]


def test_no_bad_value_breaks_a_later_command(damaged, capsys):
    for question in questions(damaged):
        assert ask(damaged, *question, "--json") == (question[:1] == ["check"]), (question, capsys.readouterr().err)
        assert json.loads(capsys.readouterr().out)
    export_all(damaged)
