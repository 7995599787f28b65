import csv
import io
import json
import os
import subprocess
import sys
from importlib.resources import files

import jsonschema
import openpyxl
import pytest

from telemetry import Telemetry

CONFIG = """
timezone = "Europe/Berlin"
billing_account = "acme"
teams = [{name = "=cmd()", cost_center = "0410", match = {project = ["PAY"]}}]
prices = [{model = "gpt-*", multiplier = 0.5}]
"""


@pytest.fixture
def week(books):
    """2026-W28: three rows of $0.334, a row without a price and a correction of $2, after a week of $0.50."""
    books.fleet.configure(CONFIG)
    books.spend("2026-07-01", "PAY-1", 0.5)
    books.run("close", "2026-W27")
    books.spend("2026-07-02", "PAY-1", 2)
    books.spend("2026-07-07", "PAY-1", 0.167)
    books.spend("2026-07-08", "PAY-2", 0.334, model="gpt-5")
    books.spend("2026-07-07", "WEB-1", 0.334)
    books.spend("2026-07-07", None, 0.334)
    books.spend("2026-07-07", "LAB-1", model="homemade")
    return books


def test_cents_add_up_in_rows_and_in_their_detail(week):
    assert week.rows("2026-W28") == ["(unattributed) 0.34", "'=cmd() 0.33", "LAB", "WEB 0.33", "'=cmd() 2026-W27 2.00"]
    assert week.rows("2026-W28", "--detail", columns="ticket model cost_usd")[1:3] == [
        "PAY-1 claude-opus-4-6 0.17",
        "PAY-2 gpt-5 0.16",
    ]


def test_a_bill_is_shared_out_by_exact_cost(week):
    # 100 x 0.334 / 3.002 is 11.1259, and 100 x 2 / 3.002 is 66.6223.
    shares = week.rows("2026-W28", "--invoice-total", "100", columns="invoice_usd")
    assert shares == ["11.13", "11.13", "", "11.12", "66.62"]
    assert week.rows("2026-W28", "--invoice-total", "100", "--detail", columns="invoice_usd")[1:3] == ["5.57", "5.56"]
    week.export("2026-W40", "--invoice-total", "100", status=2)
    assert "cannot share out a bill" in week.said


def test_a_cost_center_follows_the_matching_rule_then_the_teams_name(books):
    books.fleet.configure(
        """teams = [
            {name = "shop", cost_center = "old", match = {project = ["PAY"]}, until = 2026-06-30},
            {name = "shop", cost_center = "pay", match = {project = ["PAY"]}},
            {name = "shop", cost_center = "web", match = {project = ["WEB"]}},
        ]"""
    )
    books.spend("2026-06-30", "PAY-1", 1)
    books.spend("2026-07-01", "PAY-1", 2)
    books.spend("2026-07-01", "WEB-1", 4)
    books.spend("2026-07-01", None, 8, labels=(("team", "shop"),))
    rows = books.rows("2026-W27", columns="cost_center project cost_usd")
    assert rows == ["old PAY 1.00", "pay 8.00", "pay PAY 2.00", "web WEB 4.00"]


def test_json_fits_its_schema(week):
    schema = json.loads((files("telemetry") / "schemas/statement.json").read_text())
    full = json.loads(week.export("2026-W28", "--json", "--detail", "--invoice-total", "100"))
    others = [week.export("2026-W40", "--json"), week.export("2026-07", "--format", "json")]
    for document in (full, *map(json.loads, others), json.loads(week.run("close", "2026-W28", "--json"))):
        jsonschema.validate(document, schema)
    assert (full["status"], full["total"]["cost_usd"], full["total"]["invoice_usd"]) == ("provisional", 3, 100)
    assert full["rows"][1]["team"] == "=cmd()"
    assert set(full["rows"][0]) == {*schema["$defs"]["row"]["properties"], *schema["$defs"]["figures"]["properties"]}
    full["rows"][-1]["corrects_period"] = None
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(full, schema)


def test_focus(week):
    rows = list(csv.DictReader(io.StringIO(week.export("2026-W28", "--format", "focus"))))
    assert "leaves out the usage of models without a price" in week.said
    assert [row["BilledCost"] for row in rows] == ["0.34", "0.17", "0.16", "0.33", "2.00"]
    assert [row["ListCost"] for row in rows] == ["0.34", "0.17", "0.33", "0.33", "2.00"]
    discounted = {
        "BillingAccountId": "acme",
        "BillingPeriodStart": "2026-07-05T22:00:00Z",
        "ChargePeriodEnd": "2026-07-12T22:00:00Z",
        "ChargeClass": "",
        "PricingQuantity": "1000.0",
        "ServiceName": "Claude Code",
        "ServiceProviderName": "OpenAI",
        "Tags": '{"team": "=cmd()", "cost_center": "0410", "project": "PAY"}',
        "x_Team": "'=cmd()",
        "x_CostBasis": "negotiated_estimate",
    }
    correction = {
        "BillingPeriodStart": "2026-07-05T22:00:00Z",
        "ChargePeriodStart": "2026-06-28T22:00:00Z",
        "ChargePeriodEnd": "2026-07-05T22:00:00Z",
        "ChargeClass": "Correction",
        "x_CostBasis": "list_price_estimate",
    }
    assert discounted.items() <= rows[2].items()
    assert correction.items() <= rows[4].items()
    billed = week.rows("2026-W28", "--format", "focus", "--invoice-total", "100", columns="BilledCost ContractedCost")
    assert billed[-1] == "66.62 2.00"


def test_the_workbook(week, tmp_path):
    week.export("2026-W28", "--out", tmp_path / "week.XLSX")
    book = openpyxl.load_workbook(tmp_path / "week.XLSX")
    tables = {sheet.title: list(sheet.iter_rows(min_row=4, values_only=True)) for sheet in book}
    assert tables["Summary"][1] == pytest.approx(("=cmd()", "0410", 0.33, 2, 2.33, 2.33 / 3, 0.5, -0.17, -0.34))
    assert tables["Summary"][4][:5] == ("LAB", None, None, 0, None)
    assert tables["Summary"][5] == ("Total", None, 1, 2, 3, 1, 0.5, 0.5, 1)
    assert len(book["Summary"]._charts) == 1
    assert tables["Team by model"][0] == ("Team", "claude-opus-4-6", "gpt-5", "homemade", "Total")
    assert tables["Team by model"][1] == ("=cmd()", 2.17, 0.16, None, 2.33)
    assert [row[5] for row in tables["Statement"][1:]] == [0.34, 0.33, None, 0.33, 2, 3]
    assert [row[7] for row in tables["Detail"][1:]] == [0.34, 0.17, 0.16, None, 0.33, 2, 3]
    assert "homemade" in tables["Method"][-1][1]
    assert {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row} == {"s", "n"}


def test_a_period_without_spend_has_every_format(books, tmp_path):
    books.spend("2026-07-01", "PAY-1", 1)
    for name in ("a.csv", "a.focus.csv", "a.xlsx", "a.md"):
        books.export("2026-01", "--out", tmp_path / name)
    assert (tmp_path / "a.csv").read_text().startswith("period,team,")
    assert (tmp_path / "a.focus.csv").read_text().startswith("BillingAccountId,")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Summary"]["E5"].value == 0
    assert "provisional statement 2026-01" in (tmp_path / "a.md").read_text()


def test_out_holds_what_would_be_printed_and_json_is_still_printed(week, tmp_path):
    printed = week.export("2026-W28", "--out", tmp_path / "week.csv", "--json")
    assert (tmp_path / "week.csv").read_bytes() == week.export("2026-W28").encode()
    assert week.export("2026-W28", "--out", tmp_path / "week.json") == ""
    assert (tmp_path / "week.json").read_text() == printed


def test_a_failed_export_leaves_the_old_file_and_nothing_else(week, tmp_path_factory, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    out = tmp_path_factory.mktemp("out") / "week.csv"
    out.write_text("sent")
    monkeypatch.setattr(os, "fsync", full_disk)
    week.export("2026-W28", "--out", out, status=2)
    assert "No space left" in week.said
    assert {path: path.read_text() for path in out.parent.iterdir()} == {out: "sent"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("", "Give one period"),
        ("--week last --month last", "Give one period"),
        ("--week 2026-W60", "is not a week"),
        ("--week last --format xlsx", "needs a file"),
        ("--week last --out week.pdf", "Cannot tell a format"),
        ("--week last --out missing/week.csv", "Cannot write missing"),
        ("--week last --out in", "Cannot write in"),
        ("--week last --out store.db --format csv", "is the store"),
    ],
)
def test_mistakes_are_explained(books, monkeypatch, args, message):
    books.spend("2026-07-01", "PAY-1", 1)
    monkeypatch.chdir(books.fleet.folder)
    assert books.run("export", *args.split(), status=2) == ""
    assert message in books.said


def test_the_python_api(week, tmp_path):
    frame = Telemetry(week.fleet.db, week.fleet.config).export(month="2026-07", out=tmp_path / "july.csv")
    assert frame["cost_usd"].sum() == pytest.approx(3.5)
    assert frame.attrs["params"]["status"] == "provisional"
    assert (tmp_path / "july.csv").read_bytes() == week.export("2026-07").encode()


def test_a_csv_loads_no_heavy_library(week):
    args = ["export", "--week", "2026-W28", "--db", str(week.fleet.db)]
    code = f"import sys, telemetry.cli as c; assert not c.run({args}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "xlsxwriter", "sqlalchemy", "genai_prices", "tabulate", "filelock"}.intersection(loaded)
