"""`telemetry demo`."""

lazy from filelock import FileLock
lazy from platformdirs import user_cache_path

from telemetry.analytics.periods import Window, parse_window, to_datetime
from telemetry.answers import SCHEMA_VERSION
from telemetry.cli import options
from telemetry.config import Config, Workspace
from telemetry.config.workspace import APPLICATION
from telemetry.outputs.data import envelope, to_json
from telemetry.outputs.printing import Format, render, say, write
lazy from telemetry.analytics.reports import run_report
lazy from telemetry.demo import build

REPORTS = ("phases", "merge-latency", "spend")


def demo(now: options.Now = None, output: options.Output = "table", as_json: options.Json = False) -> None:
    """Read an invented fleet into a store of its own, and show the three main reports."""
    window = parse_window(Config(), now=now)
    folder = user_cache_path(APPLICATION, appauthor=False) / "demo"
    with FileLock(folder / "building.lock"):
        workspace = build(folder, to_datetime(window.now_us))
        reports = _reports(workspace, window, options.chosen(output, as_json))
    write(reports)
    say(_next_steps(workspace))


def _reports(workspace: Workspace, window: Window, output: Format) -> str:
    answers = [run_report(workspace, name, window) for name in REPORTS]
    if output != "json":
        return "\n".join(render(answer, output) for answer in answers)
    reports = {answer.report: envelope(answer) for answer in answers}
    places = {"db": workspace.db, "config": workspace.config_path}
    return to_json({"schema_version": SCHEMA_VERSION, **places, "reports": reports})


def _next_steps(workspace: Workspace) -> str:
    return f"""
This fleet is invented, and your own store is untouched. To ask it more:

  telemetry --db "{workspace.db}" --config "{workspace.config_path}" report workers

In place of `report workers`, try `report spend --by model`, `timeline PAY-3` or `export --week last`.

For your own agents:

  telemetry ingest        reads Claude Code, Codex, Catalyst and Castellan from their usual places
  telemetry report spend
  telemetry doctor        says what was found, and what to do next"""
