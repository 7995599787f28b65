"""`/metrics`: the reports' figures for Prometheus. All are gauges, since a new rule or price can lower any of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from starlette.responses import Response

from telemetry.analytics.snapshot import StoreView
from telemetry.analytics.together import Question, engine_for, run_reports
from telemetry.answers import Answer
from telemetry.web.asking import Asked

STATES = ("running", "waiting", "stalled", "dead")

_QUESTIONS = {name: Question(name, by) for name, by in [("spend", ["team"]), ("merge-latency", ["team"])]}
_QUESTIONS |= {"phases": Question("phases", ["phase"]), "workers": Question("workers")}
_TABLES = ("events", "requests", "snapshots", "vitals", "rejects")
_FIGURES = [
    ("spend", "cost_usd", "spend_usd", "Estimated spend."),
    ("spend", "total_tokens", "tokens", "Tokens used."),
    ("spend", "unpriced_tokens", "unpriced_tokens", "Tokens that the spend leaves out."),
    ("spend", "sessions", "sessions", "Sessions that spent something."),
    ("phases", "count", "phase_visits", "Visits that have ended."),
    ("phases", "p50_seconds", "phase_p50_seconds", "The median length of a visit."),
    ("phases", "p90_seconds", "phase_p90_seconds", "The 90th percentile of a visit's length."),
    ("merge-latency", "merged", "merged_pull_requests", "Pull requests that were merged."),
    ("merge-latency", "open", "open_pull_requests", "Pull requests that are open."),
    ("merge-latency", "p50_seconds", "merge_p50_seconds", "The median time from opening to merge."),
    ("merge-latency", "p90_seconds", "merge_p90_seconds", "The 90th percentile of the time to merge."),
]


class _Collected(NamedTuple):
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def metrics(asked: Asked) -> Response:
    with engine_for(asked.workspace, asked.window, _QUESTIONS) as engine:
        families = [*_of_reports(run_reports(engine, _QUESTIONS)), *_of_store(engine.store)]
    return Response(generate_latest(_Collected(families)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def count_states(workers: Answer) -> dict[str, int]:
    counts = Counter(row.get("state") for row in workers.rows)
    return {state: counts[state] for state in STATES}


def _of_reports(answers: dict[str, Answer]) -> Iterator[Metric]:
    for report, column, name, meaning in _FIGURES:
        (by,) = answers[report].params["by"]
        yield _gauge(name, meaning, by, {row[by]: row.get(column) for row in answers[report].rows})
    yield _gauge("workers", "Runs that are in a phase now.", "state", count_states(answers["workers"]))
    remarks = {remark.code: remark.count for answer in answers.values() for remark in answer.remarks}
    yield _gauge("remarks", "What makes the figures doubtful, with each remark's count.", "code", remarks)


def _of_store(store: StoreView) -> Iterator[Metric]:
    yield _gauge("stored_rows", "Rows in the store.", "table", {table: store.count(table) for table in _TABLES})
    times = [
        ("last_ingest", "When the store was last fed.", store.last_ingest_us),
        ("data_through", "The time of the newest record.", store.through_us()),
    ]
    for name, meaning, us in times:
        yield GaugeMetricFamily(f"telemetry_{name}_timestamp_seconds", meaning, us and us / 1e6)


def _gauge(name: str, meaning: str, label: str, values: dict[Any, Any]) -> Metric:
    """An unknown figure has no sample."""
    family = GaugeMetricFamily(f"telemetry_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            family.add_metric([key or ""], float(value))
    return family
