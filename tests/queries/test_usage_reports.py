"""Cache savings, tool calls and costs that stand out."""

from telemetry.facts import Context, Request, ToolCall

DAY = 86_400_000_000
NINE = 1_780_304_400_000_000  # 2026-06-01T09:00:00Z
TRANSCRIPT, OTEL = Context("claude-transcript", session="s1"), Context("otel", session="s1")
# Dollars a million tokens: input 3, read 0.30, write 3.75, or 6 for an hour. Twice that above 200,000 tokens.
SONNET = "claude-sonnet-4-5"


def cached(name, read=0, written=0, written_1h=0, model=SONNET, fresh=0):
    return Request(TRANSCRIPT, NINE, name, model, fresh, 10, read, written, written_1h)


def savings(fleet):
    total = fleet.report("cache").total
    return total["read_saving_usd"], total["write_premium_usd"], total["saved_usd"], total["unrated_tokens"]


def test_savings_are_net_of_the_premium_on_writes(fleet):
    fleet.store(cached("a", read=100_000, written=30_000, written_1h=10_000, fresh=70_000))
    # 0.1 * 2.70 saved; 0.02 * 0.75 + 0.01 * 3 paid. Exactly 200,000 tokens is not yet a long prompt.
    assert savings(fleet) == (0.27, 0.045, 0.225, 0)
    assert fleet.report("cache").total["hit_share"] == 0.5


def test_a_long_prompt_saves_at_its_own_rates_and_an_unpriced_model_at_none(fleet):
    fleet.store(cached("a", read=200_000, written=10_000), cached("b", read=500, written=70, model="acme"))
    assert savings(fleet) == (1.08, 0.015, 1.065, 570)
    assert fleet.column("cache", "model", "saved_usd") == {SONNET: 1.065, "acme": None}


def test_a_cache_that_is_never_read_loses_money(fleet):
    fleet.store(cached("a", written=100_000))
    assert savings(fleet) == (0, 0.075, -0.075, 0)


def test_savings_follow_the_configs_prices(fleet):
    fleet.store(cached("a", read=100_000, written=20_000), cached("b", 1_000_000, 100_000, 100_000, model="acme"))
    own = 'model = "acme"\ninput = 2\noutput = 8\ncache_read = 0.5\ncache_write_1h = 3'
    fleet.configure(f'[[prices]]\n{own}\n[[prices]]\nmodel = "claude-*"\nmultiplier = 0.5')
    assert fleet.column("cache", "model", "saved_usd") == {"acme": 1.4, SONNET: 0.1275}


def reply(name, tools, context=TRANSCRIPT, at_us=NINE):
    return Request(context, at_us, name, SONNET, 1, 1, tools=tools)


def calls(fleet, by="tool", **options):
    return {row[by]: (row["calls"], row["failures"]) for row in fleet.report("tools", by, **options).rows}


def test_a_call_counts_once_whichever_records_tell_of_it(fleet):
    fork = Context("claude-transcript", session="s2")
    fleet.store(
        *(reply("a", "t1:Bash t2:Read"), reply("a", "t1:Bash t2:Read", fork), reply("b", "t3:Bash", at_us=NINE + DAY)),
        *(ToolCall(context, NINE + 1, "t1", failed=True) for context in (TRANSCRIPT, fork)),
        *(ToolCall(OTEL, NINE + 1, "t1", "Bash", True), ToolCall(OTEL, NINE + 2, "t4", "Edit", False)),
    )
    assert calls(fleet) == {"Bash": (2, 1), "Edit": (1, 0), "Read": (1, 0)}
    assert calls(fleet, "session") == {"s1": (4, 1)}
    assert calls(fleet, since="2026-06-02") == {"Bash": (1, 0)}
    assert fleet.report("tools").total["failure_share"] == 0.25


def test_of_two_sources_that_share_no_call_id_the_larger_counts(fleet):
    fleet.store(reply("a", "t1:Bash t2:plugin:read"), ToolCall(OTEL, NINE, "event-7", "Bash", False))
    assert calls(fleet) == {"Bash": (1, 0), "plugin:read": (1, 0)}


def outliers(fleet, *costs):
    """Each cost is one session, on a day of its own."""
    fleet.store(
        *(
            Request(Context("otel", session=f"s{day}"), NINE + day * DAY, f"r{day}", "m", reported_nano=usd * 10**9)
            for day, usd in enumerate(costs)
        )
    )
    columns = ("kind", "subject", "cost_usd", "median_usd", "threshold_usd")
    return [tuple(map(row.get, columns)) for row in fleet.report("outliers").rows]


def test_a_cost_stands_out_beyond_three_times_the_spread_of_the_quartiles(fleet):
    # The quartiles are 10, 12 and 15, so the threshold is 15 + 3 * 5, however large the largest.
    found = outliers(fleet, 8, 9, 10, 11, 12, 13, 15, 30, 900)
    assert found == [("day", "2026-06-09", 900, 12, 30), ("session", "s8", 900, 12, 30)]


def test_nothing_stands_out_among_few_costs_or_below_twice_the_median(new_fleet):
    assert outliers(new_fleet(), 1, 1, 1, 900) == []
    assert outliers(new_fleet(), 10, 10, 10, 10, 19) == []
