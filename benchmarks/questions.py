"""Asks a store one question, checks the answer against the generator's truth, and returns the seconds it took."""

import sys
from typing import Any

from benchmarks.bench import Store
from benchmarks.inputs.fleet import MEASURES
from benchmarks.processes import BenchmarkError, Run

type Truth = dict[str, Any]

_TOKENS = MEASURES[:4]
_PEER_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")


def expect(what: str, found: Any, true: Any) -> None:
    if found != true:
        raise BenchmarkError(f"Wrong {what}: {found!s:.300}, where the truth is {true!s:.300}")


def window_start(truth: Truth, number: int) -> str:
    """A day for each round, so that no tool can repeat an answer."""
    days = sorted({row["day"] for row in truth["spend"]})
    return str(days[number % len(days)])


def ingest(store: Store, *paths: Any, nothing_new: bool = False) -> float:
    run = store.run("ingest", *paths)
    expect("count of rejects", run.json()["rejected"], 0)
    expect("claim that nothing was new", run.json()["added"] == 0, nothing_new)
    return run.seconds


def spend(store: Store, truth: Truth, number: int = 0) -> float:
    since = window_start(truth, number)
    run = store.run("report", "spend", "--by", "day,model", "--since", since)
    found = {(row["day"], row["model"]): row for row in run.json()["rows"]}
    true = {(row["day"], row["model"]): row for row in truth["spend"] if row["day"] >= since}
    expect("days and models", sorted(found), sorted(true))
    for key, row in true.items():
        expect(f"tokens of {key}", [found[key][name] for name in _TOKENS], [row[name] for name in _TOKENS])
        if abs(found[key]["cost_usd"] - row["cost_nano"] / 1e9) > 1e-6:
            expect(f"cost of {key}", found[key]["cost_usd"], row["cost_nano"] / 1e9)
    return run.seconds


def phases(store: Store, truth: Truth) -> float:
    run = store.run("report", "phases")
    found = {row["phase"]: row for row in run.json()["rows"]}
    expect("phases", sorted(found), sorted(truth["phases"]))
    for phase, figures in truth["phases"].items():
        expect(f"figures of {phase}", {name: found[phase][name] for name in figures}, figures)
    return run.seconds


def merge_latency(store: Store, truth: Truth) -> float:
    run = store.run("report", "merge-latency")
    expect("merge latency", {name: run.json()["total"][name] for name in truth["merges"]}, truth["merges"])
    return run.seconds


def summary(store: Store, **counts: int) -> float:
    run = store.run("--limit", "20")
    expect("summary", {name: run.json()[name] for name in counts}, counts)
    return run.seconds


def peer_spend(peer: str, run: Run, truth: Truth, since: str) -> float:
    """A peer's wrong total is reported, and its time still counts."""
    totals = run.json()["totals"]
    cost = totals["totalCost"]
    dollars = cost["microdollars"] / 1e6 if isinstance(cost, dict) else cost
    *tokens, cost_nano = (sum(row[name] for row in truth["spend"] if row["day"] >= since) for name in MEASURES)
    if [totals[name] for name in _PEER_TOKENS] != tokens or abs(dollars - cost_nano / 1e9) > 0.01:
        print(f"{peer} answers {totals}, where the truth is {tokens} and ${cost_nano / 1e9}", file=sys.stderr)
    return run.seconds
