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


def test_readings_without_times_are_as_recent_as_their_place_in_the_file(fleet):
    totals = [0.1, 0.4, 0.3, 0.2, 0.05, 0.06, 0.01]
    fleet.ingest(fleet.write("run.jsonl", [{"type": "cost_rollup", "session_usd": usd} for usd in totals]))
    summary = fleet.summary()
    assert [row["cost_usd"] for row in summary["recent_cost_rollups"]] == totals[::-1]
    assert [row["cost_usd"] for row in summary["recent_sessions"]] == [0.01, 0.06, 0.2, 0.3, 0.4]
    assert summary["session_cost"]["usd"] == 0.01


def test_the_points_of_one_metric_export_are_one_reading(fleet):
    point = Rollup(Context("otel", session="s1"), NINE, "otel-metrics", "cost", "1", cost_nano=10**9)
    fleet.store(point, Rollup(point.context, NINE, point.account, "input", "1", input_tokens=7))
    assert [(row["cost_usd"], row["total_tokens"]) for row in fleet.summary()["recent_cost_rollups"]] == [(1, 7)]


def test_a_session_exists_from_its_first_prompt(fleet):
    prompt = {"type": "user", "sessionId": "s1", "timestamp": "2026-06-01T09:00:00Z", "message": {"content": "Hi"}}
    fleet.ingest(fleet.write("s1.jsonl", [prompt]))
    summary = fleet.summary()
    assert (summary["sessions_count"], summary["session_cost"]) == (1, None)
