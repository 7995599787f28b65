"""The Python API: what the commands do, with DataFrames for answers."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import msgspec
import pandas as pd

from telemetry.analytics.adhoc import run_sql
from telemetry.analytics.periods import When, parse_period, parse_week_or_month, parse_window
from telemetry.analytics.reports import list_reports, run_report
from telemetry.analytics.summary import summarise
from telemetry.analytics.timeline import ticket_timeline
from telemetry.answers import Answer
from telemetry.arguments import filters, words
from telemetry.checks.budgets import Which
from telemetry.checks.run import has_passed, run_checks
from telemetry.checks.webhook import send_alerts
from telemetry.config import locate
from telemetry.config.workspace import AnyPath
from telemetry.errors import TelemetryError
from telemetry.ingest.result import IngestResult
from telemetry.ingest.run import ingest
from telemetry.lake import engine_maker
from telemetry.lake.publishing import Published, publish
from telemetry.outputs import statements
from telemetry.outputs.checks import describe
from telemetry.statements.cents import parse_invoice
from telemetry.statements.closing import close_week
from telemetry.statements.reprice import reprice
from telemetry.statements.rows import to_answer
from telemetry.upkeep import copies
from telemetry.upkeep.merge import merge
from telemetry.upkeep.prune import prune
from telemetry.upkeep.verify import is_sound, verify


class Times(TypedDict, total=False):
    """The window and the clock. A time is what the command line takes, a `date` or a `datetime`."""

    since: When
    until: When
    tz: str | None
    now: When


class Telemetry:
    """A store and its config, found as the command finds them. It holds nothing open.

    Every method raises `TelemetryError` where the command would exit 2.
    """

    def __init__(self, db: AnyPath | None = None, config: AnyPath | None = None) -> None:
        self._workspace = locate(db, config)

    def __repr__(self) -> str:
        return f"Telemetry(db={str(self._workspace.db)!r})"

    def ingest(self, *paths: AnyPath, labels: Mapping[str, str] | None = None) -> IngestResult:
        """Reads what is new in files and folders; without any, in the default and configured places."""
        return ingest(self._workspace, paths, None if labels is None else dict(labels))

    def report(
        self,
        name: str,
        *,
        by: str | Sequence[str] = (),
        where: Mapping[str, str | Sequence[str]] | None = None,
        sort: str | None = None,
        limit: int | None = None,
        compare: Literal["previous"] | None = None,
        lake: AnyPath | None = None,
        spark: str | None = None,
        **times: Unpack[Times],
    ) -> pd.DataFrame:
        """A report's rows. `attrs` holds its `total`, `remarks`, `params` and `data_through`."""
        _check_limit(limit)
        window = parse_window(self._workspace.config, **times)
        engine = engine_maker(lake, spark)
        return _frame(
            run_report(self._workspace, name, window, words(by), filters(where), sort, limit, bool(compare), engine)
        )

    def reports(self) -> pd.DataFrame:
        """The reports there are, the user's own included."""
        return _frame(list_reports(self._workspace))

    def sql(
        self,
        query: str,
        params: Mapping[str, Any] | None = None,
        *,
        lake: AnyPath | None = None,
        spark: str | None = None,
        **times: Unpack[Times],
    ) -> pd.DataFrame:
        """The rows of one read-only query. `params` gives each `$name` in it a value."""
        window = parse_window(self._workspace.config, **times)
        return _frame(
            run_sql(self._workspace, query, window, dict(params or {}), make_engine=engine_maker(lake, spark))
        )

    def timeline(self, ticket: str, **times: Unpack[Times]) -> pd.DataFrame:
        """A ticket's visits, pull requests and other spend, in order. `attrs["total"]` has its whole cost."""
        return _frame(ticket_timeline(self._workspace, parse_window(self._workspace.config, **times), ticket))

    def check(
        self, *, period: Which = "current", webhook: bool = False, tz: str | None = None, now: When = None
    ) -> pd.DataFrame:
        """The rows of the config's rules. `attrs["passed"]` is the verdict. Alerts are sent only with `webhook`."""
        answer = run_checks(self._workspace, parse_window(self._workspace.config, tz=tz, now=now), period)
        if webhook:
            answer.remarks += send_alerts(self._workspace, answer, describe)
        frame = _frame(answer)
        frame.attrs["passed"] = has_passed(answer)
        return frame

    def summary(self, limit: int = 20, *, now: When = None) -> dict[str, Any]:
        """What `telemetry --json` prints, with times as `datetime`."""
        _check_limit(limit)
        return _builtins(summarise(self._workspace, limit, parse_window(self._workspace.config, now=now)))

    def export(
        self,
        *,
        week: str | None = None,
        month: str | None = None,
        detail: bool = False,
        invoice_total: str | float | Decimal | None = None,
        out: AnyPath | None = None,
        format: statements.Format | None = None,
        tz: str | None = None,
        now: When = None,
    ) -> pd.DataFrame:
        """A statement's rows. With `out` it is also saved, in `format` or in the one that the file's name says."""
        clock = parse_window(self._workspace.config, tz=tz, now=now)
        period = parse_week_or_month(week, month, clock.today)
        path = None if out is None else Path(out).expanduser()
        output = format or (statements.format_of(path) if path else "csv")
        answer, content = statements.export(
            self._workspace, period, clock, output, detail, parse_invoice(invoice_total)
        )
        if path:
            statements.save(content, path, self._workspace)
        return _frame(answer)

    def close(self, week: str, *, force: bool = False, tz: str | None = None, now: When = None) -> pd.DataFrame:
        """Freezes a week, and returns its statement's rows."""
        clock = parse_window(self._workspace.config, tz=tz, now=now)
        return _frame(to_answer(close_week(self._workspace, parse_period("week", week, clock.today), clock, force)))

    def publish(self, lake: AnyPath, *, compact: bool = False) -> Published:
        """Adds what is new to a lake, which `report` and `sql` read with `lake=`, and on Spark with `spark=`."""
        return publish(self._workspace, lake, compact)

    def reprice(self, *, apply: bool = False, tz: str | None = None) -> pd.DataFrame:
        """What today's list prices would move, by model and week. `apply` moves it."""
        return _frame(reprice(self._workspace, parse_window(self._workspace.config, tz=tz), apply))

    def upgrade(self) -> pd.DataFrame:
        """Brings the store to this release's schema after a backup, or creates it."""
        return _frame(copies.upgrade(self._workspace))

    def verify(self) -> pd.DataFrame:
        """One row per check of the store. `attrs["passed"]` is the verdict."""
        frame = _frame(answer := verify(self._workspace))
        frame.attrs["passed"] = is_sound(answer)
        return frame

    def backup(self, file: AnyPath, *, force: bool = False) -> pd.DataFrame:
        """Copies the store to one file. Only `force` replaces one that exists."""
        return _frame(copies.backup(self._workspace, Path(file).expanduser(), force))

    def merge(self, *files: AnyPath, skip_closed_weeks: bool = False) -> pd.DataFrame:
        """Folds other stores into this one, and returns how many rows each added."""
        return _frame(merge(self._workspace, [Path(file).expanduser() for file in files], skip_closed_weeks))

    def prune(
        self, *, before: When = None, dry_run: bool = False, tz: str | None = None, now: When = None
    ) -> pd.DataFrame:
        """Drops heartbeats, payloads and vitals from before a time, by default 90 days ago."""
        clock = parse_window(self._workspace.config, tz=tz, now=now)
        return _frame(prune(self._workspace, clock, before, dry_run))


def _check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise TelemetryError(f"The limit {limit} is negative. Give 0 or more.")


def _builtins(document: dict[str, Any]) -> dict[str, Any]:
    return document | {"remarks": msgspec.to_builtins(document["remarks"])}


def _frame(answer: Answer) -> pd.DataFrame:
    frame = pd.DataFrame({name: _column(name, [row.get(name) for row in answer.rows]) for name in answer.columns})
    about = {key: getattr(answer, key) for key in ("report", "params", "data_through", "remarks", "total")}
    frame.attrs.update(_builtins(about).items())
    return frame


def _column(name: str, values: list[Any]) -> pd.Series[Any]:
    """Counts stay whole beside unknowns, times carry their zone, and a measure is numeric even if all unknown."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {datetime} or (not kinds and name.endswith("_at")):
        return pd.Series(pd.to_datetime(values, utc=True))
    if kinds <= {int, float, Decimal} and (kinds - {int} or name.endswith(("_usd", "_seconds", "_share"))):
        return pd.Series(values, dtype="float64")
    whole = kinds == {int} or (not kinds and name.endswith("_tokens"))
    if whole and all(abs(value) < 2**63 for value in values if value):
        return pd.Series(values, dtype="Int64")
    return pd.Series(values)
