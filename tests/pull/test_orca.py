from datetime import UTC, datetime

import pytest

from tests.pull.servers import KEY, PRIVATE, SessionsServer, at, micros


def pull(store, source="orca"):
    return store.json("pull", source)


def marks(store, *kinds):
    return [row for row in store.rows("select kind, detail from session_marks order by at_us, id") if row[0] in kinds]


def test_every_page_of_sessions_and_events_is_read_and_a_second_poll_adds_nothing(orca, store):
    for number in range(5):
        orca.session(f"ses_{number}", archived_at=at("09:00") if number == 3 else None, usage={"input_tokens": 30})
        for minute in range(3):
            orca.span(f"ses_{number}", f"08:0{minute}", input_tokens=10)
    assert pull(store)["listed"] == 5
    assert store.rows("select count(*), sum(input_tokens) from requests") == [(15, 150)]

    orca.calls.clear()
    orca.session("ses_0", stats={"active_seconds": 0, "duration_seconds": 9000}, timing={"idle": 9000})
    assert pull(store)["added"] == 0
    assert not orca.calls_to("/events")


def test_a_running_session_whose_clocks_tick_adds_no_rows(orca, store):
    orca.session("ses_a", status="running", stats={"active_seconds": 5}, usage={"active_seconds": 5})
    orca.span("ses_a", "08:01", input_tokens=10)
    pull(store)
    orca.session("ses_a", stats={"active_seconds": 15}, usage={"active_seconds": 15})
    assert pull(store)["added"] == 0


def test_events_resume_a_little_before_the_newest_and_a_late_one_is_found(orca, store):
    orca.session("ses_a", status="running")
    orca.span("ses_a", "08:00", input_tokens=1)
    orca.span("ses_a", "09:00", input_tokens=10)
    pull(store)
    orca.span("ses_a", "08:58", input_tokens=100)
    pull(store)
    assert orca.calls_to("/events")[-1].query["created_at[gte]"] == at("08:55")
    assert store.column("select sum(input_tokens) from requests") == [111]


def test_a_session_that_has_just_stopped_is_read_again_because_its_list_may_lag(orca, store):
    orca.session("ses_a", updated_at=datetime.now(UTC).isoformat())
    pull(store)
    orca.error("ses_a", "08:05", "terminal")
    pull(store)
    assert marks(store, "error") == [("error", "model_overloaded_error")]


def test_a_queued_event_is_stored_once_it_has_a_time_however_long_it_waited(orca, store):
    orca.session("ses_a")
    queued = orca.event("ses_a", "user.message", "08:00", processed_at=None, content=PRIVATE)
    orca.span("ses_a", "09:00", input_tokens=1)
    pull(store)
    queued["processed_at"] = at("09:01")
    pull(store)
    assert store.column("select at_us from events where name = 'user.message'") == [micros("09:01")]


def test_edited_metadata_repeats_nothing(orca, store):
    orca.session("ses_a", metadata={"team": "search"}, usage={"input_tokens": 10})
    orca.span("ses_a", "08:01", input_tokens=10)
    orca.error("ses_a", "08:02", "terminal")
    pull(store)
    orca.session("ses_a", metadata={"team": "ads"}, updated_at=at("10:00"))
    pull(store)
    assert [store.column(f"select count(*) from {table}") for table in ("requests", "rollups")] == [[1], [1]]
    assert [kind for kind, _ in marks(store, "created", "error")] == ["created", "error"]


def test_a_session_that_leaves_the_list_is_deleted_once_and_keeps_its_spend(orca, store):
    orca.session("ses_a")
    orca.span("ses_a", "08:01", input_tokens=10)
    pull(store)
    del orca.sessions["ses_a"]
    pull(store)
    assert pull(store)["added"] == 0
    assert marks(store, "deleted") == [("deleted", None)]
    assert store.column("select name from events order by id") == ["span.model_request_end", "session.deleted"]
    assert store.column("select input_tokens from requests") == [10]


def test_a_session_that_the_list_merely_skipped_is_not_deleted(orca, store):
    orca.session("ses_a")
    pull(store)
    orca.unlisted.add("ses_a")
    pull(store)
    assert not marks(store, "deleted")


def test_a_session_deleted_during_the_poll_keeps_its_total(orca, store):
    orca.session("ses_a", usage={"input_tokens": 7})
    orca.session("ses_b", usage={"input_tokens": 9})
    orca.fail("ses_a/events", 404)
    pull(store)
    assert marks(store, "deleted") == [("deleted", None)]
    assert store.column("select input_tokens from rollups order by id") == [7, 9]


@pytest.mark.parametrize(("still_listed", "deleted"), [(["ses_other"], 0), (["ses_b"], 1)])
def test_another_key_shows_a_deletion_only_if_it_sees_the_same_workspace(
    orca, store, monkeypatch, still_listed, deleted
):
    orca.session("ses_a")
    orca.session("ses_b")
    pull(store)
    orca.key, orca.sessions = "orca_second", {}
    monkeypatch.setenv("ORCA_API_KEY", orca.key)
    for session_id in still_listed:
        orca.session(session_id)
    pull(store)
    assert len(marks(store, "deleted")) == deleted


def test_an_invalid_cursor_restarts_the_list_once(orca, store):
    for name in "abc":
        orca.session(f"ses_{name}")
    orca.fail("page=p2", 400)
    assert pull(store)["listed"] == 3
    orca.fail("page=p2", 400, times=2)
    assert "answered 400" in store.error("pull", "orca")
    assert not marks(store, "deleted")


def test_an_empty_page_is_not_the_end_but_a_repeated_cursor_is(orca, store):
    orca.session("ses_a")
    orca.fail(r"sessions\?", 200, body={"data": [], "next_page": "p0"})
    assert pull(store)["listed"] == 1
    orca.fail(r"sessions\?", 200, body={"data": [], "next_page": "p0"}, times=2)
    assert "never ends" in store.error("pull", "orca")


def test_a_failing_session_holds_up_no_other_and_the_next_pull_completes_it(orca, store):
    for name in "ab":
        orca.session(f"ses_{name}")
        for hour in ("08", "09", "10"):
            orca.span(f"ses_{name}", f"{hour}:00", input_tokens=1)
    orca.fail("ses_a/events.*page=p2", 503, times=5)
    assert "answered 503" in store.error("pull", "orca")
    assert store.column("select count(*) from requests") == [5]
    orca.calls.clear()
    pull(store)
    assert store.column("select count(*) from requests") == [6]
    assert [call.query["created_at[gte]"] for call in orca.calls_to("/events")] == [at("08:55")]


def test_a_broken_record_is_one_reject(orca, store):
    orca.session("ses_a", status="running")
    orca.session("ses_b", usage={"input_tokens": PRIVATE})
    orca.span("ses_a", "08:01", input_tokens=-5)
    orca.span("ses_a", "08:02", input_tokens=5)
    assert (pull(store)["rejected"], pull(store)["rejected"]) == (2, 0)
    assert store.column("select input_tokens from requests") == [5]
    assert not store.holds(PRIVATE)


def test_no_content_and_no_key_is_stored(orca, store):
    repository = {"type": "github_repository", "url": f"https://x:{KEY}@github.com/Acme/Shop.git"}
    orca.session("ses_a", resources=[repository | {"checkout": {"name": "pay-7"}}], metadata={"note": "cut \ud83d"})
    orca.event("ses_a", "agent.tool_use", "08:01", name="bash", input={"pin": 8675309, "name": "hunter2"})
    orca.event("ses_a", "agent.message", "08:02", content=[{"type": "text", "text": PRIVATE}])
    orca.error("ses_a", "08:03", "retrying")
    pull(store)
    assert store.rows("select repo, branch, agent from contexts") == [("acme/shop", "pay-7", "triage")]
    assert not any(store.holds(text) for text in ("8675309", "hunter2", KEY))


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": "7"}, 7),
        (529, {"Retry-After": "7", "retry-after-ms": "250"}, 0.25),
        (503, {"Retry-After": "Mon, 06 Jul 2020 08:00:00 GMT"}, 0),
        (408, {"Retry-After": "soon"}, pytest.approx(0.625, abs=0.125)),
        (418, {"x-should-retry": "true"}, pytest.approx(0.625, abs=0.125)),
    ],
)
def test_a_passing_failure_is_retried_after_the_stated_wait(managed, store, waits, status, headers, wait):
    managed.fail("", status, headers)
    pull(store, "managed-agents")
    assert waits == [wait]


@pytest.mark.parametrize(
    ("status", "headers", "body", "calls", "message"),
    [
        (500, {}, None, 5, "answered 500"),
        (500, {"x-should-retry": "false"}, None, 1, "advises against"),
        (429, {}, None, 5, "a wrong ORCA_API_KEY"),
        (429, {"Retry-After": "3600"}, None, 1, "pull again after 20"),
        (403, {}, {"message": KEY}, 1, "refused ORCA_API_KEY"),
        (200, {}, b"<html>", 1, "other than the API's JSON"),
    ],
)
def test_a_lasting_failure_is_one_message(orca, store, status, headers, body, calls, message):
    orca.fail("", status, headers, body, times=9)
    assert message in store.error("pull", "orca")
    assert len(orca.calls) == calls


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({"ORCA_API_KEY": KEY, "ORCA_ACCESS_TOKEN": "jwt"}, (KEY, None)),
        ({"ORCA_API_KEY": "plain\n"}, (None, "Bearer plain")),
        ({"ORCA_API_KEY": "", "ORCA_ACCESS_TOKEN": "jwt"}, (None, "Bearer jwt")),
    ],
)
def test_one_credential_is_sent(orca, store, monkeypatch, variables, sent):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    store.run("pull", "orca")
    assert (orca.calls[0].headers["x-api-key"], orca.calls[0].headers["Authorization"]) == sent


def test_a_redirect_to_another_origin_gets_no_key(orca, store):
    with SessionsServer() as elsewhere:
        orca.fail("", 307, {"Location": f"{elsewhere.url}/v1/sessions"})
        store.error("pull", "orca")
        assert [KEY in str(call.headers) for call in elsewhere.calls] == [False]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ORCA_REGISTRY_URL", "", "Set ORCA_REGISTRY_URL"),
        ("ORCA_REGISTRY_URL", f"http://me:{KEY}@127.0.0.1", "no password"),
        ("ORCA_API_KEY", "", "Set ORCA_API_KEY or ORCA_ACCESS_TOKEN"),
        ("ORCA_API_KEY", f"{KEY}\nmore", "ORCA_API_KEY holds a space"),
    ],
)
def test_a_wrong_environment_is_refused_before_a_store_is_made(orca, store, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    assert message in store.error("pull", "orca")
    assert not store.db.exists()
