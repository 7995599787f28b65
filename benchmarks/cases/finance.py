"""On ten times the history: a week's statement and a check of every rule, beside the spend report."""

import csv
from collections.abc import Iterator
from datetime import date

from benchmarks import questions
from benchmarks.bench import Bench
from benchmarks.cases.growth import TIMES
from benchmarks.inputs.fleet import END, iso
from benchmarks.results import Result, at_most

_WEEK = "2026-W39"  # the last before `END`
_RULES = """
budgets = [{ period = "week", usd = 1e6 }, { team = "PAY", period = "month", usd = 1e6 }]
[checks]
max_data_age = "9999d"
max_unpriced_tokens = 0
max_unattributed_share = 0.5
max_phase_p90 = { implementing = "9d" }
max_merge_p90 = "99d"
max_open_pr_age = "9999d"
max_stalled = 99999
max_session_usd = 999
"""


def measure(bench: Bench) -> Iterator[Result]:
    (transcripts, events), store = bench.history(TIMES), bench.store("finance")
    questions.ingest(store, transcripts.folder, events.folder)
    (config := store.folder / "rules.toml").write_text(_RULES)
    in_week = [row for row in transcripts.truth["spend"] if f"{date.fromisoformat(row['day']):%G-W%V}" == _WEEK]
    true_usd = round(sum(row["cost_nano"] for row in in_week) / 1e9, 2)

    def export(_round: int) -> float:
        run = bench.sandbox.run(store.command("export", "--week", _WEEK))
        rows = csv.DictReader(run.output.decode().splitlines())
        questions.expect("statement", round(sum(float(row["cost_usd"]) for row in rows), 2), true_usd)
        return run.seconds

    def check(_round: int) -> float:
        run = store.run("check", "--config", config, "--now", iso(END - 1))
        questions.expect("week's spend", round(run.json()["rows"][0]["value"], 2), true_usd)
        return run.seconds

    statement, checks, spend = bench.medians(
        export, check, lambda _: store.run("report", "spend").seconds, warm_up=True
    )
    yield at_most(f"{TIMES}x: a week's CSV", statement, "spend report", spend, 2)
    yield at_most(f"{TIMES}x: check", checks, "spend report", spend, 2)
