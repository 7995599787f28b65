import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from telemetry import Telemetry
from telemetry.facts import Context, Rollup
from telemetry.statements import closing
from telemetry.store.writer import Writer

JULY_1_US = 1_782_907_200_000_000


def codes(output):
    return [remark["code"] for remark in json.loads(output)["remarks"]]


def test_a_closed_week_is_the_same_whatever_changes(books):
    books.spend("2026-07-05T23:00", "PAY-1", 1.234)
    books.spend("2026-07-01", "WEB-1", model="homemade")
    books.run("close", "2026-W27")
    forms = [(), ("--detail",), ("--format", "focus"), ("--json",), ("--invoice-total", "9")]
    sent = [books.export("2026-W27", *form) for form in forms]

    books.spend("2026-07-02", "PAY-2", 5)
    books.fleet.configure(
        'timezone = "Asia/Tokyo"\nbilling_account = "new"\nprices = [{model = "*", input = 1, output = 1}]\n'
        'teams = [{name = "all", cost_center = "c", match = {agent = ["*"]}}]'
    )
    assert "closed already" in (books.run("close", "2026-W27", "--force") and books.said)
    assert [books.export("2026-W27", *form, "--tz", "America/Lima", "--now", "2026-01-01") for form in forms] == sent


def test_a_correction_goes_to_the_first_open_week_and_only_there(books):
    books.spend("2026-06-16", "PAY-1", 1)
    for week in ("2026-W25", "2026-W27", "2026-W28"):
        books.run("close", week)
        assert ("2026-W26 is still open" in books.said) == (week == "2026-W27")
    books.spend("2026-06-17", "PAY-1", 2)
    books.spend("2026-06-23", "PAY-1", 4)
    books.spend("2026-07-01", "PAY-1", 8)
    assert books.rows("2026-W26") == ["PAY 4.00", "PAY 2026-W25 2.00"]
    assert books.rows("2026-W29") == ["PAY 2026-W27 8.00"]
    assert books.rows("2026-W30") == []

    books.run("close", "2026-W26")
    books.spend("2026-06-18", "PAY-1", 16)
    assert books.rows("2026-W29") == ["PAY 2026-W25 16.00", "PAY 2026-W27 8.00"]


def test_a_cent_that_rounding_moved_is_no_correction(books):
    for ticket in ("B-1", "C-1"):
        books.spend("2026-07-01", ticket, 0.334)
    books.run("close", "2026-W27")
    books.spend("2026-07-01", "A-1", 0.334)
    assert books.rows("2026-W27") == ["B 0.34", "C 0.33"]
    assert books.rows("2026-W28") == ["A 2026-W27 0.33"]


def test_a_changed_cost_center_moves_the_money(books):
    books.spend("2026-07-01", "PAY-1", 3)
    books.fleet.configure('teams = [{name = "PAY", cost_center = "old"}]')
    books.run("close", "2026-W27")
    books.fleet.configure('teams = [{name = "PAY", cost_center = "new"}]')
    assert books.rows("2026-W28", columns="cost_center cost_usd total_tokens") == ["new 3.00 1000", "old -3.00 -1000"]


def test_a_changed_zone_charges_the_boundary_once(books):
    books.spend("2026-07-05T23:00", "PAY-1", 3)
    books.spend("2026-07-01T23:00", "WEB-1", 7)  # changes its day, but not its week
    books.run("close", "2026-W27")
    books.fleet.configure('timezone = "Europe/Berlin"')
    assert books.rows("2026-W28", "--detail") == ["PAY 3.00", "PAY 2026-W27 -3.00"]
    assert "closed in UTC" in books.said


def test_a_total_that_requests_replace_is_taken_back(books):
    context = Context("otel", "claude-code", "session-late", ticket="PAY-1")
    books.fleet.store(Rollup(context, JULY_1_US, "status", "s", "1", cost_nano=5 * 10**9))
    books.run("close", "2026-W27")
    books.spend("2026-06-24", "PAY-1", 5, request="late")
    assert books.rows("2026-W26") == ["PAY 5.00"]
    assert books.rows("2026-W28") == ["PAY 2026-W27 -5.00"]


def test_a_price_for_an_unknown_model_is_a_correction(books):
    books.spend("2026-07-01", "PAY-1", model="homemade", tokens=2_000_000)
    books.run("close", "2026-W27")
    assert codes(books.export("2026-W27", "--json")) == ["unpriced_model"]
    assert codes(books.export("2026-W28", "--json")) == []
    books.fleet.configure('prices = [{model = "homemade", input = 1.5, output = 2}]')
    columns = "kind cost_usd total_tokens unpriced_tokens"
    assert books.rows("2026-W27", columns=columns) == ["usage 2000000 2000000"]
    assert books.rows("2026-W28", columns=columns) == ["correction 3.00 0 -2000000"]


def test_undated_spend_is_named_and_is_charged_once_it_has_a_date(books):
    books.spend(None, "PAY-1", 3, request="piped")
    assert codes(books.run("close", "2026-W27", "--json")) == ["undated_spend"]
    assert books.rows("2026-W27") == []
    books.spend("2026-07-01", "PAY-1", 3, request="piped")
    assert books.rows("2026-W28") == ["PAY 2026-W27 3.00"]


def test_a_month_closes_with_its_last_week_and_then_stays(books):
    books.spend("2026-06-30", "PAY-1", 1)
    books.spend("2026-07-01", "PAY-1", 2)
    for week in range(23, 27):
        books.run("close", f"2026-W{week}")
    books.spend("2026-06-02", "PAY-1", 4)
    assert books.rows("2026-06", columns="status cost_usd") == ["provisional 1.00", "provisional 4.00"]
    books.run("close", "2026-W27")
    books.spend("2026-06-30", "PAY-1", 8)
    assert books.rows("2026-06", columns="status cost_usd") == ["closed 1.00", "closed 4.00"]
    assert books.rows("2026-07") == ["PAY 2.00", "PAY 2026-W27 8.00"]


def test_a_week_that_has_not_ended_needs_force(books):
    books.spend("2026-07-01", "PAY-1", 1)
    books.run("close", "2026-W27", "--now", "2026-07-05T23:59:59Z", status=2)
    assert "has not ended" in books.said
    assert books.rows("2026-W27", columns="status") == ["provisional"]
    assert codes(books.run("close", "2026-W27", "--now", "2026-07-03", "--force", "--json")) == ["closed_early"]
    books.spend("2026-07-04", "PAY-1", 2)
    assert books.rows("2026-W28") == ["PAY 2026-W27 2.00"]


def test_a_store_not_fed_since_the_week_ended_needs_force(books):
    with Writer(books.fleet.db) as writer, writer.transaction() as transaction:
        transaction.set("last_ingest_us", str(JULY_1_US))
    books.run("close", "2026-W27", status=2)
    assert "has not been fed since" in books.said
    books.run("close", "2026-W26")


@pytest.mark.parametrize("command", [("close", "2026-W27", "--force"), ("db", "reprice", "--apply")])
def test_no_store_is_created(books, command):
    books.run(*command, status=2)
    assert "no store" in books.said
    assert list(books.fleet.folder.glob("store.db*")) == []


def test_a_close_that_fails_stores_nothing(books, monkeypatch):
    def save_and_fail(*args, save=closing.save_closing):
        save(*args)
        raise OSError(28, "No space left on device")

    books.spend("2026-07-01", "PAY-1", 1)
    monkeypatch.setattr(closing, "save_closing", save_and_fail)
    books.run("close", "2026-W27", status=2)
    assert books.rows("2026-W27", columns="status cost_usd") == ["provisional 1.00"]


def test_closes_and_ingests_at_the_same_time_lose_and_repeat_nothing(books):
    books.spend("2026-07-01", "PAY-1", 1)
    api = Telemetry(books.fleet.db, books.fleet.config)
    with ThreadPoolExecutor(5) as pool:
        jobs = [pool.submit(api.close, week) for week in ("2026-W27", "2026-W28") * 2]
        jobs.append(pool.submit(lambda: [books.spend("2026-07-02", "PAY-1", 1) for _ in range(9)]))
    for job in jobs:
        job.result()
    assert sum(api.export(week=f"2026-W{week}")["cost_usd"].sum() for week in (27, 28, 29)) == 10
