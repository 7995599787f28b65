"""Whatever happens, and in whatever order, closed and open statements together equal `report spend`."""

from collections import Counter
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from telemetry.analytics.periods import parse_week_or_month, parse_window
from telemetry.analytics.snapshot import view_of
from telemetry.facts import Context, Request, Rollup
from telemetry.outputs.printing import render
from telemetry.statements.closing import close_week
from telemetry.statements.ledger import draw_up
from telemetry.statements.rows import to_answer

START_US, HOUR_US = 1_782_086_400_000_000, 3_600_000_000  # Monday 22 June 2026, the first day of 2026-W26
CLOSABLE = ["2026-W26", "2026-W27", "2026-W28", "2026-W29"]
WEEKS, MONTHS = ["2026-W25", *CLOSABLE, "2026-W30"], ["2026-06", "2026-07"]


def use(fleet, random):
    """Ids and sessions repeat, so that spend also grows, changes its day or owner, and takes the place of totals."""
    facts = []
    for _ in range(12):
        at_us = START_US + random.randrange(28) * 24 * HOUR_US + random.choice([1, 12, 23]) * HOUR_US
        session = random.randrange(6)
        context = Context("otel", "claude-code", f"s{session}", ticket=["PAY-1", "PAY-2", "WEB-1", None][session % 4])
        model = random.choice(["claude-opus-4-6", "claude-haiku-4-5", "homemade"])
        facts.append(Request(context, at_us, f"r{random.randrange(40)}", model, random.randrange(1, 10**5)))
    facts.append(Rollup(context, at_us, "status", context.session, str(at_us), cost_nano=random.randrange(3 * 10**9)))
    fleet.store(*facts)


def reorganise(fleet, random):
    zone = random.choice(["UTC", "America/Los_Angeles", "Asia/Tokyo"])
    teams = [
        f'{{name = "{random.choice("ab")}", cost_center = "cc-{random.randrange(3)}", '
        f'match = {{ticket = ["{glob}"]}}, from = 2026-{random.choice(["06-01", "07-01", "07-09"])}}}'
        for glob in random.sample(["PAY-1", "PAY-*", "WEB-*"], 2)
    ]
    prices = random.choice(["", '{model = "*", multiplier = 0.85}', '{model = "homemade", input = 1.7, output = 9}'])
    fleet.configure(f'timezone = "{zone}"\nteams = [{", ".join(teams)}]\nprices = [{prices}]')


def statement(fleet, name):
    clock = parse_window(fleet.workspace.config)
    period = parse_week_or_month(*((name, None) if "W" in name else (None, name)), clock.today)
    with view_of(fleet.workspace) as store:
        return draw_up(store, period, clock)


def files(statement):
    return [render(to_answer(statement, detail), "csv") for detail in (False, True)]


def by_team(pairs):
    totals = Counter()
    for team, amount in pairs:
        totals[team] += amount or 0
    return {team: amount for team, amount in totals.items() if amount}


@settings(
    max_examples=6,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.permutations(CLOSABLE), st.integers(2, 4), st.integers(0, 2**32))
def test_statements_add_up_to_the_spend_report(new_fleet, order, closes, seed):
    fleet, random, sent = new_fleet(), Random(seed), {}
    use(fleet, random)
    for week in order[:closes]:
        clock = parse_window(fleet.workspace.config)
        sent[week] = files(close_week(fleet.workspace, parse_week_or_month(week, None, clock.today), clock))
        for change in random.choice([[use], [reorganise], [use, reorganise]]):
            change(fleet, random)

    spend = fleet.report("spend").rows
    assert {week: files(statement(fleet, week)) for week in sent} == sent
    for periods in (WEEKS, MONTHS):
        statements = [statement(fleet, name) for name in periods]
        lines = [line for each in statements for line in each.lines]
        cost = by_team((row["team"], round((row["cost_usd"] or 0) * 10**9)) for row in spend)
        assert by_team((line.team, line.cost_nano) for line in lines) == cost
        for detail in (False, True):
            rows = [row for each in statements for row in to_answer(each, detail).rows]
            for column in ("total_tokens", "unpriced_tokens"):
                assert by_team((row["team"], row[column]) for row in rows) == by_team(
                    (row["team"], row[column]) for row in spend
                )
            for team, nano in cost.items():
                own = [row["cost_usd"] or 0 for row in rows if row["team"] == team]
                assert abs(sum(own) * 10**9 - nano) < len(own) * 10**7
