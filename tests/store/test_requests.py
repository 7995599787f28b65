from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from telemetry.facts import Context, Event, Rank, Request
from telemetry.store.batch import Batch
from telemetry.store.writer import Writer
from tests.conftest import Fleet

NINE = 1_780_304_400_000_000  # 2026-06-01T09:00:00Z
OPUS = "claude-opus-4-6"  # $5 for a million input tokens, $25 for as many output tokens
TRANSCRIPT = Context("claude-transcript", session="s1", branch="main", directory="/w/shop")
OTEL = Context("otel", session="s1", ticket="PAY-1")


def reply(context=TRANSCRIPT, at_us=NINE, reply_id="msg_A", output=2000, **fields):
    return Request(context, at_us, reply_id, OPUS, 1000, output, **fields)


def event(alias="req_A", context=OTEL, **fields):
    return reply(context, reply_id=alias, alias=alias, rank=Rank.REPORTED, **fields)


def test_each_count_keeps_its_largest_reading(fleet):
    fleet.store(reply(output=3, cache_read_tokens=10_000))
    fleet.store(reply(output=2000))
    total = fleet.report("spend").total
    assert (total["output_tokens"], total["cache_read_tokens"], total["cost_usd"]) == (2000, 10_000, 0.06)


def test_a_repeated_sighting_adds_nothing(fleet):
    assert fleet.store(reply(alias="req_A"), event()) == 2
    assert fleet.store(reply(alias="req_A"), event()) == 0


def test_a_copied_file_adds_nothing_though_it_names_no_session(fleet):
    nameless = Context("otel")
    for file, added in (("b", 2), ("a", 0)):
        facts = event(context=nameless), Event(nameless, NINE, "api_request", id="e1")
        assert fleet.store(*facts, file=file, labels={"team": "web"}) == added


def test_a_growing_request_is_one_row_added_however_many_commits_it_takes(fleet):
    def added_by_commits(*outputs):
        added = 0
        with Writer(fleet.db) as writer:
            for output in outputs:
                batch = Batch()
                batch.add([reply(output=output)])
                with writer.transaction() as transaction:
                    transaction.write(batch)
                added += transaction.added
        return added

    assert [added_by_commits(1, 2, 3), added_by_commits(4, 5), added_by_commits(5)] == [1, 1, 0]


def test_a_copy_belongs_to_the_session_that_otel_names(fleet):
    fleet.store(reply(replace(TRANSCRIPT, session="s0"), alias="req_A"), reply(alias="req_A"))
    assert fleet.column("spend", "session", "cost_usd") == {"s0": 0.055}
    fleet.store(event())
    assert fleet.column("spend", "session", "cost_usd") == {"s1": 0.055}


def test_a_side_line_yields_to_a_main_one(fleet):
    fleet.store(reply(replace(TRANSCRIPT, session="s0"), rank=Rank.SIDE), reply())
    assert fleet.column("spend", "session", "cost_usd") == {"s1": 0.055}


def test_a_joined_request_keeps_the_ticket_and_the_branch_and_the_reported_cost(fleet):
    fleet.store(event(reported_nano=70_000_000))
    fleet.store(reply(alias="req_A"))
    assert fleet.sql("select ticket, branch, basis, cost_usd from spend") == [
        {"ticket": "PAY-1", "branch": "main", "basis": "reported", "cost_usd": 0.07}
    ]


def test_a_guessed_time_yields_to_a_stated_one(fleet):
    fleet.store(reply(Context("claude-stream", session="s1"), NINE - 86_400_000_000, rank=Rank.UNTIMED), reply())
    assert [str(day) for day in fleet.column("spend", "day", "cost_usd")] == ["2026-06-01"]


def test_rates_stay_as_they_were_first_used(fleet, monkeypatch):
    fleet.store(reply())
    monkeypatch.setattr("telemetry.prices.lookup.tariff", lambda *_: None)
    fleet.store(reply(reply_id="msg_B"))
    assert fleet.report("spend").total["cost_usd"] == 0.11


def test_ids_with_equal_checksums_stay_two_requests(fleet):
    fleet.store(reply(reply_id="plumless"))
    fleet.store(reply(reply_id="buckeroo"))
    assert fleet.report("spend").total["cost_usd"] == 0.11


@st.composite
def sightings(draw):
    number, session = draw(st.integers(0, 2)), draw(st.sampled_from(["s1", "s2"]))
    fields = {"at_us": NINE + draw(st.integers(0, 2)) * 50_000_000_000, "output": draw(st.integers(0, 3))}
    if draw(st.booleans()):
        return event(f"req_{number}", replace(OTEL, session=session), **fields)
    context = replace(TRANSCRIPT, session=session, branch=draw(st.sampled_from(["main", "fix"])))
    alias, rank = draw(st.sampled_from([f"req_{number}", None])), draw(st.sampled_from([Rank.MAIN, Rank.SIDE]))
    return reply(context, reply_id=f"msg_{number}", alias=alias, rank=rank, **fields)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(sightings(), min_size=2, max_size=8), st.randoms())
def test_the_order_of_sightings_does_not_matter(tmp_path_factory, found, random):
    together, apart = (Fleet(tmp_path_factory.mktemp("fleet")) for _ in range(2))
    together.store(*map(replace, found))
    for sighting in random.sample(found, len(found)):
        apart.store(replace(sighting))
    everything = "select * exclude (labels) from spend order by all"
    assert apart.sql(everything) == together.sql(everything)
