"""Pulled sessions through the reports. Sonnet 4.5 costs $3 a million input tokens ($6 in a prompt of over 200,000),
$15 for output, $3.75 and $6 for cache writes of 5 minutes and an hour. Haiku 4.5 costs $1 for input.
"""

import random

import pytest

from tests.pull.servers import at

SONNET = {"name": "triage", "model": {"id": "claude-sonnet-4-5"}}
HAIKU = {"name": "triage", "model": {"id": "claude-haiku-4-5"}}


def spend(store, by):
    return {row[by]: row["cost_usd"] for row in store.json("report", "spend", "--by", by)["rows"]}


def remarks(store, *options):
    return {remark["code"] for remark in store.json("report", "spend", *options)["remarks"]} - {"mostly_unattributed"}


def test_only_growth_is_spend_and_it_is_dated_by_the_update_that_showed_it(orca, store):
    for day, tokens in (("06", 1_000_000), ("07", 1_000_000), ("08", 3_000_000), ("09", 3_000_000)):
        orca.session("ses_a", agent=SONNET, usage={"input_tokens": tokens}, updated_at=f"2026-07-{day}T12:00:00Z")
        store.json("pull", "orca")
    assert spend(store, "day") == {"2026-07-06": 3, "2026-07-08": 6}


def test_a_total_adds_only_what_the_spans_miss_and_a_turn_is_no_long_prompt(orca, store):
    hour = {"ephemeral_1h_input_tokens": 1_000_000}
    usage = {"input_tokens": 1_000_000, "output_tokens": 100_000, "cache_creation": hour}
    orca.session("ses_a", agent=SONNET, usage=usage, metadata={"team": "search"})
    orca.span("ses_a", "08:01", input_tokens=1_000_000, cache_creation_input_tokens=1_000_000)
    store.json("pull", "orca")
    assert spend(store, "basis") == {"priced": 3 + 3.75, "session total": 1.5 + 2.25}
    assert spend(store, "team") == {"search": 10.5}


@pytest.mark.parametrize(("cents", "dollars"), [("137", 1.37), ("1", 0.3)])
def test_a_list_cost_is_the_totals_cost_and_never_lowers_the_spans(managed, store, cents, dollars):
    usage = {"input_tokens": 150_000, "list_cost": {"amount": cents, "currency": "USD"}}
    managed.session("ses_a", agent=SONNET, usage=usage)
    managed.span("ses_a", "08:01", input_tokens=100_000)
    store.json("pull", "managed-agents")
    total = store.json("report", "spend")["total"]
    assert (total["cost_usd"], total["input_tokens"]) == (dollars, 150_000)


def test_a_change_of_model_prices_each_part_and_is_remarked_on(orca, store):
    orca.session("ses_a", agent=SONNET, usage={"input_tokens": 1_000_000})
    store.json("pull", "orca")
    orca.session("ses_a", agent=HAIKU, usage={"input_tokens": 3_000_000}, updated_at=at("09:00"))
    store.json("pull", "orca")
    assert spend(store, "model") == {"claude-sonnet-4-5": 3, "claude-haiku-4-5": 2}
    assert remarks(store) == {"model_changed"}


def test_remarks_follow_the_filter_and_end_when_the_evidence_arrives(managed, store):
    managed.session("ses_a", agent=SONNET, stats={"active_seconds": 84}, metadata={"team": "search"})
    managed.session("ses_b", agent=SONNET | {"multiagent": {"type": "coordinator"}}, usage={"input_tokens": 9})
    store.json("pull", "managed-agents")
    assert remarks(store) == {"usage_not_reported", "mixed_models"}
    assert remarks(store, "--where", "team=search") == {"usage_not_reported"}
    assert remarks(store, "--since", "2026-08") == set()
    assert store.json("report", "sessions", "--where", "session=ses_a")["total"]["cost_usd"] is None

    managed.session("ses_a", usage={"input_tokens": 5})
    managed.session("ses_b", usage={"input_tokens": 9, "list_cost": {"amount": "2", "currency": "USD"}})
    store.json("pull", "managed-agents")
    assert remarks(store) == set()


@pytest.mark.parametrize("seed", range(3))
def test_the_total_does_not_depend_on_when_polls_happen_or_fail(orca, store, seed):
    chance, used = random.Random(seed), dict.fromkeys(("ses_a", "ses_b", "ses_c"), 0)
    for minute in range(0, 60, 2):
        session_id, time, tokens = chance.choice(list(used)), f"08:{minute:02}", chance.randrange(1, 500_000)
        used[session_id] += tokens
        usage, metadata = {"input_tokens": used[session_id]}, {"team": chance.choice("xy")}
        orca.session(session_id, agent=SONNET, usage=usage, metadata=metadata)
        if chance.random() < 0.7:  # otherwise a subagent spent it, and no span shows it
            orca.span(session_id, time, input_tokens=tokens)
            orca.session(session_id, updated_at=at(time))
        if chance.random() < 0.3:
            orca.fail(chance.choice(["page=", "/events", "never"]), 503, times=5)
            store.run("pull", "orca")
            orca.faults.clear()
    store.json("pull", "orca")
    total = store.json("report", "spend")["total"]
    assert (total["input_tokens"], total["cost_usd"]) == (sum(used.values()), pytest.approx(sum(used.values()) * 3e-6))


def test_the_sessions_report(orca, store):
    orca.session("ses_a", agent=SONNET, usage={"input_tokens": 1_000_000}, updated_at=at("09:00"))
    orca.session("ses_a", stats={"active_seconds": 600, "duration_seconds": 99_999})
    orca.event("ses_a", "session.status_running", "08:01")
    orca.error("ses_a", "08:02", "retrying")
    orca.event("ses_a", "session.status_rescheduled", "08:03")
    orca.error("ses_a", "08:04", "exhausted")
    store.json("pull", "orca")
    [row] = store.json("report", "sessions")["rows"]
    expected = {"status": "idle", "cost_usd": 3, "active_seconds": 600, "idle_seconds": 3000}
    assert row.items() >= (expected | {"errors": 1, "retries": 1, "reschedules": 1}).items()
