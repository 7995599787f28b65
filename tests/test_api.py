from datetime import UTC, date, datetime

import pandas as pd
import pytest

import telemetry
from telemetry import Telemetry, TelemetryError


def reply(session, day, model):
    usage = {"input_tokens": 100_000, "output_tokens": 0}
    message = {"id": f"msg_{session}", "model": model, "role": "assistant", "usage": usage}
    return {
        "type": "assistant",
        "uuid": session,
        "sessionId": session,
        "timestamp": f"{day}T12:00:00Z",
        "message": message,
    }


@pytest.fixture
def api(fleet):
    """100,000 input tokens at $3 a million on 1 July, and as many without a price on 2 July."""
    fleet.write("a.jsonl", [reply("a", "2026-07-01", "claude-sonnet-4-5"), reply("b", "2026-07-02", "acme-1")])
    api = Telemetry(db=str(fleet.db), config=fleet.config)
    assert api.ingest(fleet.root, labels={"team": "core"}).files == 1
    return api


def test_a_report_is_a_frame_that_carries_its_total_and_remarks(api):
    frame = api.report("spend", by="team,model", sort="model")
    assert frame[["team", "model"]].to_numpy().tolist() == [["core", "acme-1"], ["core", "claude-sonnet-4-5"]]
    assert frame["cost_usd"].tolist() == pytest.approx([float("nan"), 0.3], nan_ok=True)
    assert frame.attrs["total"]["input_tokens"] == 200_000
    assert ("unpriced_model", 100_000) in [(remark["code"], remark["count"]) for remark in frame.attrs["remarks"]]


def test_windows_and_filters_take_python_values(api):
    assert api.report("spend", by=["model"], since=date(2026, 7, 2))["model"].tolist() == ["acme-1"]
    assert api.report("spend", by="session", where={"model": ["claude-*", "x"]})["session"].tolist() == ["a"]


def test_an_empty_answer_keeps_its_columns_and_their_types(api):
    frame = api.report("spend", since="2030-01")
    assert (len(frame), frame["cost_usd"].dtype, frame["total_tokens"].dtype) == (0, "float64", "Int64")


def test_sql_keeps_counts_whole_and_times_in_utc(api):
    query = "select occurred_at, nullif(unpriced_tokens, $none) as n, 1.5 as d from spend order by occurred_at"
    frame = api.sql(query, {"none": 0})
    assert frame["occurred_at"][0] == datetime(2026, 7, 1, 12, tzinfo=UTC)
    assert frame["n"].tolist() == [pd.NA, 100_000]
    assert (frame["n"].dtype, frame["d"].dtype) == ("Int64", "float64")


def test_the_summary_the_list_of_reports_and_a_second_ingest(api, fleet):
    assert api.ingest(fleet.root).added == 0
    assert [session["session"] for session in api.summary(limit=1)["recent_sessions"]] == ["b"]
    assert "spend" in api.reports()["name"].tolist()


def test_mistakes_are_errors(api):
    with pytest.raises(TelemetryError, match="Did you mean 'spend'"):
        api.report("spned")
    with pytest.raises(TelemetryError, match="limit"):
        api.report("spend", limit=-1)
    with pytest.raises(AttributeError):
        telemetry.Telemetyr  # noqa: B018
