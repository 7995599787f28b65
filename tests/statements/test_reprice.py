import json
import sys

import pytest
import typer

from telemetry import Telemetry
from telemetry.facts import Context, Request, Rollup
from telemetry.prices import lookup
from telemetry.prices.rates import Rates, Tariff

JULY_1_US = 1_782_907_200_000_000


def per_million(dollars):
    return Rates(*[round(dollars * 10**6)] * 6)


@pytest.fixture
def price_list(monkeypatch):
    """Stands in for the price library, whose releases change their rates."""
    listed = {"old": Tariff(per_million(2)), "dropped": Tariff(per_million(1))}
    monkeypatch.setattr(lookup, "tariff", lambda model, day, variant: listed.get(model))
    return listed


@pytest.fixture
def upgraded(books, price_list):
    for model in ("old", "new", "dropped"):
        books.spend("2026-07-01", "PAY-1", model=model, tokens=10**6)
    books.spend("2026-07-07", "PAY-1", 10, model="old")  # the agent's own figure
    price_list.update(old=Tariff(per_million(3)), new=Tariff(per_million(5)), dropped=None)
    return books


def costs(books):
    return books.fleet.column("spend", "model", "cost_usd")


def test_nothing_moves_until_it_is_applied(upgraded):
    before = upgraded.fleet.db.read_bytes()
    preview = json.loads(upgraded.run("db", "reprice", "--json"))
    assert preview["rows"] == [
        {"model": "new", "week": "2026-W27", "before_usd": None, "after_usd": 5, "change_usd": 5},
        {"model": "old", "week": "2026-W27", "before_usd": 2, "after_usd": 3, "change_usd": 1},
    ]
    assert upgraded.fleet.db.read_bytes() == before
    assert costs(upgraded) == {"old": 12, "new": None, "dropped": 1}

    assert json.loads(upgraded.run("db", "reprice", "--apply", "--json"))["rows"] == preview["rows"]
    assert costs(upgraded) == {"old": 13, "new": 5, "dropped": 1}
    assert upgraded.run("db", "reprice") == ""
    assert "nothing to move" in upgraded.said


@pytest.mark.parametrize(("answer", "cost"), [(True, 13), (False, 12)])
def test_a_terminal_is_asked(upgraded, monkeypatch, answer, cost):
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr(typer, "confirm", lambda _: answer)
    assert "+$6.00" in upgraded.run("db", "reprice")
    assert costs(upgraded)["old"] == cost


def test_a_closed_week_stays_and_is_corrected(upgraded):
    upgraded.run("close", "2026-W27")
    upgraded.run("db", "reprice", "--apply")
    assert "Closed weeks among these: 1" in upgraded.said
    assert upgraded.rows("2026-W27") == ["PAY 3.00"]
    assert upgraded.rows("2026-W28") == ["PAY 10.00", "PAY 2026-W27 6.00"]


def test_the_result_is_that_of_a_fresh_ingest(new_fleet, price_list):
    facts = [
        Request(Context("otel", session="a"), JULY_1_US, "short", "old", 7, 11, 13, 17, 5, 2),
        Request(Context("otel", session="b"), JULY_1_US, "long", "old", 900, 11, 130, 17, 5, 2),
        Rollup(Context("otel", session="c"), JULY_1_US, "total", "c", "1", model="old", input_tokens=10**6),
    ]
    repriced, fresh = new_fleet(), new_fleet()
    repriced.store(*facts)
    price_list["old"] = Tariff(Rates(62_500, 700_001, 333, 90_909, 180_001, 10**10), 1000, per_million(7))
    fresh.store(*facts)
    assert repriced.report("spend", "session").rows != fresh.report("spend", "session").rows
    Telemetry(repriced.db, repriced.config).reprice(apply=True)
    assert repriced.report("spend", "session").rows == fresh.report("spend", "session").rows
