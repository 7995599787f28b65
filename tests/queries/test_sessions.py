from datetime import UTC, datetime

from telemetry.facts import Context, Request, Seen, SessionMark

NOON = int(datetime(2026, 7, 6, 12, tzinfo=UTC).timestamp())
DAY = 86_400
TRANSCRIPT, STREAM = Context("transcript", session="a"), Context("stream", session="a")


def us(seconds):
    return (NOON + seconds) * 10**6


def request(seconds, dollars=1, context=TRANSCRIPT):
    return Request(context, us(seconds), f"msg_{context.session}_{seconds}", "m", 10, reported_nano=dollars * 10**9)


def mark(kind, seconds, detail=None, worked=None, context=TRANSCRIPT, own_id=None):
    return SessionMark(context, us(seconds), kind, detail, worked, own_id)


def times(fleet):
    [row] = fleet.sql("select active_basis, active_seconds, idle_seconds from sessions")
    return tuple(row.values())


def test_active_time_is_reported_else_turns_else_short_gaps_between_requests(fleet):
    fleet.store(request(0))
    assert times(fleet) == (None, None, None)
    fleet.store(request(60), request(360), request(1000))
    assert times(fleet) == ("requests", 360, 640)
    fleet.store(mark("turn", 360, worked=400), mark("turn", 1000, worked=20))
    assert times(fleet) == ("turns", 420, 580)
    fleet.store(mark("active", 500, worked=100), mark("active", 1000, worked=250))
    assert times(fleet) == ("reported", 250, 750)


def test_two_sources_and_a_fork_repeat_no_turn_or_retry(fleet):
    fork = Context("transcript", session="fork")
    for context in (TRANSCRIPT, fork):
        fleet.store(
            mark("turn", 50, worked=40, context=context, own_id="t"), mark("retry", 9, None, None, context, "r")
        )
    fleet.store(mark("turn", 51, worked=41, context=STREAM), mark("retry", 10, context=STREAM), Seen(fork, us(900)))
    total = fleet.report("sessions").total
    assert (total["sessions"], total["active_seconds"], total["retries"]) == (2, 41, 1)


def test_a_window_takes_its_own_share_and_the_status_at_its_end(fleet):
    fleet.store(request(0, 1), request(DAY, 2), request(2 * DAY, 4), request(0, 8, Context("transcript", session="b")))
    fleet.store(mark("active", 0, worked=100), mark("active", DAY, worked=700), mark("active", 2 * DAY, worked=900))
    fleet.store(mark("error", 0), mark("error", DAY), mark("status", 0, "running"), mark("deleted", 2 * DAY))
    [row] = fleet.report("sessions", since="2026-07-07", until="2026-07-07").rows
    expected = {"status": "running", "cost_usd": 2, "active_seconds": 600, "idle_seconds": DAY - 600, "errors": 1}
    assert row.items() >= expected.items()
    assert fleet.column("sessions", "session", "status") == {"a": "deleted", "b": None}


def test_a_session_is_one_row_under_its_costliest_team_and_one_without_spend_is_listed(fleet):
    web, pay = (Context("transcript", session="a", ticket=ticket) for ticket in ("WEB-1", "PAY-1"))
    quiet = Context("orca", session="quiet", labels=(("team", "search"),))
    fleet.store(request(0, 3, web), request(1, 2, pay), request(DAY, 2, pay), mark("created", 0, context=quiet))
    assert fleet.column("sessions", "team", "cost_usd") == {"PAY": 7, "search": None}
    assert fleet.column("sessions", "label:team", "sessions") == {None: 1, "search": 1}
    assert {remark.code: remark.count for remark in fleet.report("sessions").remarks}["shared_sessions"] == 1


def test_an_empty_store_has_no_sessions(fleet):
    fleet.store()
    answer = fleet.report("sessions")
    assert (answer.rows, answer.total["sessions"], answer.total["cost_usd"]) == ([], 0, None)
