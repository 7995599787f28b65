"""The shipped JSON Schemas, against what the commands print for the demo fleet and for an empty store."""

import json
from datetime import UTC, datetime
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from telemetry import cli
from telemetry.analytics import catalog
from telemetry.demo import build

REPORTS = sorted(catalog.names("reports"))


def validator(name):
    schema = json.loads((files("telemetry") / "schemas" / f"{name}.json").read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build(tmp_path_factory.mktemp("demo"), datetime.now(UTC))


@pytest.fixture
def printed(demo, capsys):
    def run(*args, db=demo.db):
        status = cli.run([*args, "--json", "--db", str(db), "--config", str(demo.config_path)])
        out, err = capsys.readouterr()
        assert status < 2, err
        return json.loads(out)

    return run


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_fits_with_rows_and_without(name, printed, fleet):
    fleet.store()
    full, empty = printed("report", name), printed("report", name, db=fleet.db)
    assert full["rows"] and not empty["rows"]
    validator("report").validate(full)
    validator("report").validate(empty)
    report = catalog.read_report(catalog.report_files(None)[name])
    assert set(full["rows"][0]) - set(report.words("dimensions")) <= set(report.columns)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("summary", []),
        ("check", ["check"]),
        ("report", ["report"]),
        ("report", ["sql", "select * from tickets"]),
        ("report", ["report", "spend", "--since", "7d", "--compare", "previous", "--where", "team=payments"]),
    ],
)
def test_other_output_fits(name, args, printed, fleet):
    fleet.store()
    validator(name).validate(printed(*args))
    validator(name).validate(printed(*args, db=fleet.db))


@pytest.mark.parametrize(
    ("name", "args", "spoil"),
    [
        ("summary", [], lambda document: document.pop("session_cost")),
        ("summary", [], lambda document: document.update(generated_at="2026-07-01 12:00:00")),
        ("check", ["check"], lambda document: document["rows"][0].update(status="fine")),
        ("report", ["report", "spend"], lambda document: document["rows"][0].pop("sessions")),
        ("report", ["report", "cache"], lambda document: document["total"].update(saved_usd="$1")),
    ],
)
def test_a_wrong_document_does_not(name, args, spoil, printed):
    document = printed(*args)
    spoil(document)
    assert not validator(name).is_valid(document)
