"""Three Mondays of the person who sends the statement. Opus 4.6 writes 40,000 tokens for a dollar."""

import json

PAYMENTS = """
timezone = "Europe/Berlin"
ticket_prefixes = ["PAY", "WEB"]
[[teams]]
name = "payments"
cost_center = "cc-410"
match = { project = ["PAY"] }
"""
STOREFRONT = '[[teams]]\nname = "storefront"\ncost_center = "cc-220"\nmatch = { project = ["WEB"] }\n'
CHECKOUT = '[[teams]]\nname = "checkout"\ncost_center = "cc-500"\nmatch = { project = ["WEB"] }\nfrom = 2026-07-06\n'

FIRST_WEEK = (
    "period,team,cost_center,project,kind,corrects_period,cost_usd,"
    "input_tokens,output_tokens,cache_read_tokens,cache_write_tokens,total_tokens,unpriced_tokens,status\r\n"
    "2026-W27,(unattributed),,,usage,,0.33,0,13360,0,0,13360,0,closed\r\n"
    "2026-W27,payments,cc-410,PAY,usage,,15.00,0,600000,0,0,600000,0,closed\r\n"
    "2026-W27,storefront,cc-220,WEB,usage,,2.00,0,80000,0,0,80000,0,closed\r\n"
)


def test_every_figure_reconciles(books):
    def work(machine, when, branch, tokens):
        message = {"id": when, "model": "claude-opus-4-6", "usage": {"input_tokens": 0, "output_tokens": tokens}}
        line = {"type": "assistant", "sessionId": when, "timestamp": f"2026-{when}:00Z", "gitBranch": branch}
        books.fleet.append(f"{machine}/{branch}.jsonl", [line | {"cwd": "/w/shop", "message": message}])

    def monday(day, week, *machines):
        books.run("ingest", *(books.fleet.root / machine for machine in machines))
        draft = books.run("export", "--week", "last", "--now", day)
        books.run("close", "last", "--now", day)
        assert books.export(week) == draft.replace("provisional", "closed")
        return books.rows(week, columns="team cost_center corrects_period cost_usd")

    books.fleet.configure(PAYMENTS + STOREFRONT)
    work("server", "06-30T09:00", "pay-1", 400_000)
    work("laptop", "06-30T15:00", "pay-3", 120_000)  # its owner is away
    work("server", "07-02T09:00", "pay-1", 200_000)
    work("server", "07-03T09:00", "main", 13_360)
    work("server", "07-05T21:30", "web-7", 80_000)
    work("server", "07-05T22:30", "web-7", 40_000)  # Monday in Berlin
    assert monday("2026-07-06", "2026-W27", "server") == [
        "(unattributed) 0.33",
        "payments cc-410 15.00",
        "storefront cc-220 2.00",
    ]

    work("server", "07-08T09:00", "pay-2", 240_000)
    work("server", "07-09T09:00", "main", 13_360)
    assert monday("2026-07-13", "2026-W28", "server", "laptop") == [
        "(unattributed) 0.33",
        "payments cc-410 6.00",
        "storefront cc-220 1.00",
        "payments cc-410 2026-W27 3.00",
    ]

    books.fleet.configure(PAYMENTS + CHECKOUT + STOREFRONT)  # announced now, and dated back a week
    work("server", "07-14T09:00", "web-8", 160_000)
    work("laptop", "07-15T09:00", "pay-2", 100_000)
    assert monday("2026-07-20", "2026-W29", "server", "laptop") == [
        "checkout cc-500 4.00",
        "payments cc-410 2.50",
        "checkout cc-500 2026-W28 1.00",
        "storefront cc-220 2026-W28 -1.00",
    ]

    assert books.export("2026-W27") == FIRST_WEEK
    assert books.rows("2026-W30") == []
    spend = json.loads(books.run("report", "spend", "--json"))["rows"]
    assert {row["team"]: row["cost_usd"] for row in spend} == {
        "payments": 15 + 6 + 3 + 2.5,
        "checkout": 4 + 1,
        "storefront": 2 + 1 - 1,
        "(unattributed)": 0.668,
    }
    assert books.rows("2026-06") == ["payments 10.00"]
    assert books.rows("2026-07") == [
        "(unattributed) 0.67",
        "checkout 4.00",
        "payments 13.50",
        "storefront 3.00",
        "payments 2026-W27 3.00",
        "checkout 2026-W28 1.00",
        "storefront 2026-W28 -1.00",
    ]
