from telemetry.facts import Context, Event, Request, Rollup

NINE = 1_780_304_400_000_000


def test_an_empty_store(fleet):
    fleet.store()
    summary = fleet.summary()
    assert {value for key, value in summary.items() if key.endswith("_count")} == {0}
    assert (summary["session_cost"], summary["recent_sessions"]) == (None, [])


def test_the_latest_session_with_usage_gives_the_cost_however_short_the_list(fleet):
    spender, idler = Context("otel", session="spender"), Context("otel", session="idler")
    fleet.store(
        Request(Context("otel", session="old"), NINE - 1, "a", "claude-opus-4-6", 1, 1),
        Request(spender, NINE, "b", "claude-opus-4-6", 1000, 2000),
        *(Rollup(spender, NINE, "result", "one", "first", model=model, cost_nano=1) for model in ("x", "y")),
        *(Event(idler, NINE + number, f"step-{number}", id=str(number)) for number in (2, 3, 1)),
    )
    summary = fleet.summary(limit=1)
    assert summary["session_cost"] == {"usd": 0.055, "tokens": 3000}
    assert (summary["sessions_count"], summary["events_count"], summary["cost_rollups_count"]) == (3, 3, 1)
    assert [(row["session"], row["cost_usd"]) for row in summary["recent_sessions"]] == [("idler", None)]
    assert [row["name"] for row in summary["recent_events"]] == ["step-3"]
