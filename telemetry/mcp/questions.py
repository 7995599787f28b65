"""What the tools ask, in the form that their child processes run. This side needs no SDK."""

from collections.abc import Callable
from typing import Any

from telemetry.analytics.periods import Window
from telemetry.analytics.reports import run_report
from telemetry.analytics.summary import summarise
from telemetry.answers import Answer
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.outputs.data import envelope, to_json

MAX_CHARACTERS = 1_000_000

type Question = Callable[[], Answer | dict[str, Any]]


def answer_in_json(question: Question) -> str:
    found = question()
    text = to_json(envelope(found) if isinstance(found, Answer) else found)
    if len(text) > MAX_CHARACTERS:
        raise TelemetryError(f"The answer has over {MAX_CHARACTERS:,} characters. Ask for fewer rows or columns.")
    return text


def aged_summary(workspace: Workspace, limit: int, window: Window) -> dict[str, Any]:
    found = summarise(workspace, limit, window)
    fed = found["last_ingest_at"]
    return found | {
        "age_seconds": fed and max((found["generated_at"] - fed).total_seconds(), 0),
        "stale": not fed or any(remark.code == "stale_store" for remark in found["remarks"]),
    }


def cut_report(workspace: Workspace, name: str, window: Window, limit: int, **options: Any) -> Answer:
    """An agent did not choose the default limit, so it is told when rows are left out."""
    return run_report(workspace, name, window, **options).cut(limit)
