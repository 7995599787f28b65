"""Random sightings of requests, spread over machines, and the rows that any engine should make of them."""

from unittest.mock import patch

from msgspec.structs import replace

from telemetry.analytics.periods import parse_window
from telemetry.facts import Context, Rank, Request
from telemetry.lake import engine_maker
from telemetry.lake.publishing import publish

NOON = 1_782_907_200_000_000  # 2026-07-01T12:00:00Z
MODELS = ["claude-sonnet-4-5", "claude-sonnet-4-5[1m]", "claude-opus-4-6", "unlisted-model-of-our-own", None]
DAYS = [NOON, NOON + 1, NOON + 86_400_000_000]
VARIANTS = ["", "batch", "us", "batch us"]

_FIELDS = ("source", "session", "agent", "ticket", "branch", "directory", "user", "project_key", "machine", "joined")
ROWS = f"""
    with marks as (
        select context_id, min(name || '=' || value) as first_label, count(*) as labels from stored_labels group by 1
    )
    select
        record_id, alias, requests.at_us, requests.model, tools, shows, shared, reported_nano, priced_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches,
        rates.day, rates.variant, first_label, labels,
        {", ".join(f'{place}."{name}" as {place}_{name}' for place in ("seen", "owning") for name in _FIELDS)}
    from stored_requests as requests
    inner join stored_request_texts as texts on texts.id = requests.id
    inner join stored_contexts as seen on seen.id = requests.context_id
    left join stored_contexts as owning on owning.id = requests.owner_context_id
    left join stored_rates as rates on rates.id = requests.rate_id
    left join marks on marks.context_id = owning.id
"""


def sighting(random, number):
    pick = random.choice
    context = Context(
        pick(["claude", "otel", "stream"]),
        session=pick(["a", "a", "b", None]),
        agent=pick([None, "claude-code"]),
        ticket=pick([None, "PAY-1", "WEB-2"]),
        branch=pick([None, "main", "it's"]),
        directory=pick([None, None, "/é"]),
        user=pick([None, "ann"]),
        project_key=pick([None, None, "PAY"]),
        labels=pick([(), (), (("team", "x"),), (("env", "ci"), ("team", "y"))]),
    )
    record_id, alias = pick([("msg", "req"), ("msg", None), ("req", "req")])
    rank = pick(list(Rank)).value
    counts = [pick([0, 7, 333, 150_001]) for _ in range(4)]
    return Request(
        context,
        pick(DAYS),
        f"{record_id}{number}",
        pick(MODELS),
        *counts,
        cache_write_1h_tokens=pick([0, counts[3]]),
        web_searches=pick([0, 0, 2]),
        reported_nano=pick([None, None, 0, 5_000]),
        alias=alias and f"{alias}{number}",
        rank=rank,
        variant=pick(VARIANTS),
        tools=pick(["", "t1:Bash", "t1:Bash t2:Read"]),
    )


def spread(random, new_fleet, lake, requests):
    """Publishes the sightings from three machines, in several rounds. Returns a store that was given them all."""
    whole, machines = new_fleet(), [new_fleet() for _ in range(3)]
    # So that some store has met each rate that a merged request can need.
    rates = [(model, at_us, variant) for model in MODELS for at_us in DAYS for variant in VARIANTS]
    rounds = [[Request(Context("otel"), at, f"rate{n}", m, variant=v) for n, (m, at, v) in enumerate(rates)]]
    seen = [sighting(random, number) for number in range(requests) for _ in range(random.randint(1, 5))]
    random.shuffle(seen)
    rounds += [random.sample(seen, len(seen) // 10) + seen[start::5] for start in range(5)]
    with patch("socket.gethostname", return_value="laptop"):
        for number, facts in enumerate(rounds):
            for fleet in (whole, machines[number % 3]):
                fleet.store(*map(replace, facts))
            publish(machines[number % 3].workspace, lake)
    return whole


def request_rows(fleet, lake=None, spark=None):
    with engine_maker(lake, spark)(fleet.workspace, parse_window(fleet.workspace.config), None) as engine:
        return sorted(engine.rows(ROWS), key=repr)
