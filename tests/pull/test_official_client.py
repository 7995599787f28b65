"""The stand-in server is only evidence if Anthropic's own client can use it."""

import anthropic
import pytest

from tests.pull.servers import KEY, at


@pytest.fixture
def sessions(managed):
    with anthropic.Anthropic(base_url=managed.url, api_key=KEY, max_retries=0) as client:
        yield client.beta.sessions


def test_it_pages_through_the_sessions_with_the_headers_that_a_pull_sends(managed, sessions, store):
    for name in "abc":
        usage = {"input_tokens": 900, "list_cost": {"amount": "137", "currency": "USD"}}
        managed.session(f"ses_{name}", usage=usage, archived_at=at("09:00") if name == "b" else None)
    assert [session.id for session in sessions.list()] == ["ses_c", "ses_a"]
    listed = list(sessions.list(include_archived=True, order="asc", limit=100))
    assert [(s.id, s.usage.list_cost.amount) for s in listed] == [(f"ses_{name}", "137") for name in "abc"]

    theirs = managed.calls[1]
    managed.calls.clear()
    store.json("pull", "managed-agents")
    ours = managed.calls[0]
    assert (ours.path, ours.query) == (theirs.path, {key: v for key, v in theirs.query.items() if key != "beta"})
    for header in ("Authorization", "anthropic-version", "anthropic-beta"):
        assert ours.headers[header] == theirs.headers[header]


def test_it_filters_events_by_time_and_finds_them_well_formed(managed, sessions):
    managed.session("ses_a")
    for hour in ("08", "09", "10"):
        managed.span("ses_a", f"{hour}:00", input_tokens=int(hour))
    managed.error("ses_a", "11:00", "exhausted")
    *spans, error = sessions.events.list("ses_a", created_at_gte=at("09:00"), order="asc")
    assert [type(span).model_validate(span.to_dict()).model_usage.input_tokens for span in spans] == [9, 10]
    assert type(error).model_validate(error.to_dict()).error.retry_status.type == "exhausted"


def test_it_follows_a_stream(managed, sessions):
    managed.session("ses_a", status="running")
    with sessions.events.stream("ses_a") as stream:
        managed.span("ses_a", "08:01", output_tokens=310)
        managed.push("ses_a", None)
        assert [event.model_usage.output_tokens for event in stream] == [310]


def test_it_knows_the_failures(managed, sessions):
    with pytest.raises(anthropic.NotFoundError):
        sessions.retrieve("ses_gone")
    managed.key = "another"
    with pytest.raises(anthropic.AuthenticationError):
        sessions.list()
