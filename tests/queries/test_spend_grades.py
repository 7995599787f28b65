"""Requests, session totals and orchestrators' notes, each counted once."""

from msgspec.structs import replace

from telemetry.facts import Context, CopyKind, CostCopy, Rank, Request, Rollup, RunMark, Seen

MINUTE, DAY = 60_000_000, 86_400_000_000
NINE = 1_780_304_400_000_000  # 2026-06-01T09:00:00Z
OPUS, HAIKU = "claude-opus-4-6", "claude-haiku-4-5"
TRANSCRIPT = Context("claude-transcript", session="s1", branch="pay-1-fix", directory="/w/shop")
STREAM = Context("claude-stream", session="s1")
RUN = Context("catalyst", orchestrator="run-1", ticket="PAY-1")


def request(name="msg_A", context=TRANSCRIPT, at_us=NINE, model=OPUS):
    """Costs $0.055 on Opus and $0.011 on Haiku."""
    return Request(context, at_us, name, model, 1000, 2000)


def total(usd, at_us=NINE, context=STREAM, account="result", **fields):
    nano = None if usd is None else round(usd * 1e9)
    fields = {"series": "one", "reading": f"{at_us} {fields.get('position')}", **fields}
    return Rollup(context, at_us, account, cost_nano=nano, **fields)


def note(usd, kind=CopyKind.SIGNAL, context=RUN, part="worker", start=NINE - MINUTE, end=NINE + MINUTE):
    return CostCopy(context, end, kind, part, start, end, cost_nano=round(usd * 1e9))


def cost(fleet, by="basis", **options):
    return {str(key): usd for key, usd in fleet.column("spend", by, "cost_usd", **options).items()}


def test_a_total_adds_only_its_excess_for_dollars_and_each_count(fleet):
    fleet.store(request(), total(0.08, model=OPUS, input_tokens=900, output_tokens=2500))
    assert cost(fleet) == {"priced": 0.055, "session total": 0.025}
    whole = fleet.report("spend").total
    assert (whole["input_tokens"], whole["output_tokens"], whole["unpriced_tokens"]) == (1000, 2500, 0)


def test_a_total_below_the_requests_takes_nothing_away(fleet):
    fleet.store(request(), total(0.01))
    assert cost(fleet) == {"priced": 0.055}


def test_the_excess_lands_on_the_latest_increments(fleet):
    fleet.store(request(), total(0.05), total(0.15, NINE + DAY), total(0.2, NINE + 2 * DAY))
    assert cost(fleet, "day") == {"2026-06-01": 0.055, "2026-06-02": 0.095, "2026-06-03": 0.05}
    assert cost(fleet, since="2026-06-03") == {"session total": 0.05}


def test_the_excess_goes_to_the_model_whose_requests_are_missing(fleet):
    fleet.store(request(), request("msg_B", model=HAIKU), total(0.06, model=OPUS), total(0.012, model=HAIKU))
    assert cost(fleet, "model") == {OPUS: 0.06, HAIKU: 0.012}


def test_a_restart_adds_to_what_came_before(fleet):
    fleet.store(total(1), total(3, NINE + 1), total(0.5, NINE + 2), total(0.75, NINE + 3))
    assert cost(fleet) == {"session total": 3.75}


def test_a_count_that_falls_proves_a_restart_though_the_dollars_rise(fleet):
    fleet.store(
        total(1, model=OPUS, input_tokens=50), total(2, NINE + 1, model=OPUS, input_tokens=40, output_tokens=99)
    )
    assert cost(fleet) == {"session total": 3}


def test_readings_of_one_moment_are_no_restart(fleet):
    fleet.store(total(2, reading="a"), total(1, reading="b"), total(3, reading="c"))
    assert cost(fleet) == {"session total": 3}


def test_a_total_that_is_later_split_by_model_counts_once(fleet):
    fleet.store(total(1), total(1.5, NINE + 1, model=OPUS))
    assert cost(fleet) == {"session total": 1.5}


def test_only_the_largest_account_counts(fleet):
    status = Context("claude-status", session="s1")
    fleet.store(total(1), total(1.25, context=status, account="status-line"))
    fleet.store(total(1.1, context=replace(RUN, session="s1"), account="status-line", series="two"))
    assert cost(fleet, "source") == {"claude-status": 1.25}


def test_a_resumed_session_is_compared_with_the_copies_that_it_shows(fleet):
    resumed = replace(TRANSCRIPT, session="s2")
    fleet.store(request(), request(context=resumed), request("msg_B", resumed))
    fleet.store(total(0.12, context=replace(STREAM, session="s2")))
    assert cost(fleet, "session") == {"s1": 0.055, "s2": 0.065}


def test_an_untimed_total_takes_the_last_request_s_time_and_else_the_file_s(fleet):
    other = replace(STREAM, session="s2")
    fleet.store(request(), total(1, None, file_us=NINE + DAY), total(2, None, other, series="two", file_us=NINE + DAY))
    assert cost(fleet, "day") == {"2026-06-01": 1, "2026-06-02": 2}


def test_undated_spend_is_in_no_window_and_in_a_remark(fleet):
    fleet.store(total(1, None))
    assert cost(fleet, "day") == {"None": 1}
    windowed = fleet.report("spend", since="2020-01-01")
    assert (windowed.rows, [remark.code for remark in windowed.remarks]) == ([], ["undated_spend"])


def test_a_total_without_dollars_is_priced_at_base_rates_or_else_unpriced(fleet):
    fleet.store(total(None, model="claude-sonnet-4-5", input_tokens=1_000_000))
    fleet.store(total(None, context=replace(STREAM, session="s2"), series="two", model="house-9", output_tokens=70))
    assert cost(fleet, "session") == {"s1": 3, "s2": None}
    assert fleet.report("spend").total["unpriced_tokens"] == 70


def test_of_two_sources_that_share_no_request_only_the_larger_counts(fleet):
    otel = Context("otel", session="s1")
    fleet.store(request(), request("x", otel), request("y", otel))
    assert cost(fleet, "source") == {"otel": 0.11}
    fleet.store(request("msg_A", otel), request("msg_B"))
    assert fleet.report("spend").total["cost_usd"] == 0.22


def test_castellan_s_stream_and_status_line_count_once_where_they_overlap(fleet):
    status, stream = Context("castellan-status", "castellan"), Context("castellan-stream", "castellan", "e1")
    fleet.store(total(1, context=status), total(2, NINE + 9 * MINUTE, status), total(0.5, NINE + DAY, status))
    fleet.store(total(1.5, NINE + MINUTE, stream), total(2.25, NINE + 10 * MINUTE, stream))
    assert cost(fleet, "source") == {"castellan-stream": 2.25, "castellan-status": 0.5}


def test_the_first_kind_of_note_counts_and_its_phases_add_up(fleet):
    fleet.store(note(9, CopyKind.STATE), note(8, CopyKind.DATABASE, replace(RUN, orchestrator=None), "sess_1"))
    assert cost(fleet) == {"copy": 9}
    fleet.store(note(1, part="plan"), note(1.5, part="plan"), note(2, part="implement", end=NINE + DAY))
    assert cost(fleet, "day") == {"2026-06-02": 3.5}


def test_a_note_yields_to_requests_in_its_own_run_alone(fleet):
    later = note(4, context=replace(RUN, orchestrator="run-2"), start=NINE + DAY, end=NINE + 2 * DAY)
    fleet.store(note(3), later, request())
    assert cost(fleet) == {"priced": 0.055, "copy": 4}


def test_a_note_yields_to_a_linked_session_s_total(fleet):
    fleet.store(note(3), total(2, None), Seen(replace(RUN, session="s1"), NINE))
    assert cost(fleet, "ticket") == {"PAY-1": 2}


def test_a_note_stands_beside_another_run_s_untimed_evidence(fleet):
    second = replace(RUN, orchestrator="run-2")
    fleet.store(note(3), total(2, None, replace(second, session="s2")))
    fleet.store(note(4, CopyKind.STATE, replace(RUN, orchestrator="run-3"), start=None, end=None))
    assert cost(fleet, "orchestrator") == {"run-1": 3, "run-2": 2, "run-3": 4}


def test_an_untimed_total_speaks_only_for_the_time_of_its_session(fleet):
    fleet.store(note(3), request(at_us=NINE + DAY), total(0.055, None))
    assert cost(fleet) == {"priced": 0.055, "copy": 3}


def test_a_note_yields_to_a_session_that_was_linked_during_its_run(fleet):
    fleet.store(note(3), request(at_us=NINE + DAY), Seen(Context("catalyst", session="s1", ticket="PAY-1"), NINE))
    assert cost(fleet) == {"priced": 0.055}


def test_an_open_run_s_note_yields_to_requests_of_the_week_after_it(fleet):
    fleet.store(replace(note(3), ended_us=None), request(at_us=NINE + 8 * DAY))
    assert cost(fleet) == {"priced": 0.055, "copy": 3}
    fleet.store(request("msg_B", at_us=NINE + DAY))
    assert cost(fleet) == {"priced": 0.11}


def test_a_note_that_states_no_end_takes_its_run_s(fleet):
    fleet.store(replace(note(3, CopyKind.STATE, end=NINE + 5 * DAY), ended_us=None))
    fleet.store(RunMark(RUN, NINE, "status", "dispatched"), RunMark(RUN, NINE + DAY, "status", "done"))
    assert cost(fleet, "day") == {"2026-06-02": 3}


def test_phase_files_and_their_worker_s_signal_are_one_cost(fleet):
    signal = {"ticket": "PAY-1", "orchestrator": "run-1", "status": "done", "updatedAt": "2026-06-01T09:00:00Z"}
    fleet.write("run-1/workers/PAY-1.json", signal | {"cost": {"costUSD": 3}})
    for phase, usd in (("plan", 1), ("implement", 2)):
        fleet.write(f"run-1/workers/PAY-1/phase-{phase}.json", signal | {"phase": phase, "cost": {"costUSD": usd}})
    fleet.ingest()
    assert cost(fleet, "phase") == {"plan": 1, "implement": 2}


def test_a_guessed_time_dates_neither_its_request_nor_the_total(fleet):
    guessed = replace(request("msg_B", STREAM, NINE + DAY), rank=Rank.UNTIMED)
    fleet.store(request(), request(context=STREAM), guessed, total(1.11, None))
    assert cost(fleet, until="2026-06-01") == {"priced": 0.11, "session total": 1}


def test_runs_without_any_cost_are_remarked_on_in_their_own_window(fleet):
    runs = (RUN, replace(RUN, ticket="PAY-2"), replace(RUN, ticket="PAY-3"))
    fleet.store(request(), note(1, context=runs[1]), *(RunMark(run, NINE, "status", "planning") for run in runs))
    (remark,) = fleet.report("spend").remarks
    assert (remark.code, remark.count, "PAY-3" in remark.message) == ("runs_without_cost", 1, True)
    assert fleet.report("spend", since="2026-06-02").remarks == []
