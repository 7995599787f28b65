"""The tools: each turns its arguments into a question. An agent knows only their docstrings and descriptions."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from telemetry.analytics.adhoc import describe_views, run_sql
from telemetry.analytics.periods import parse_window
from telemetry.analytics.reports import list_reports
from telemetry.analytics.timeline import ticket_timeline
from telemetry.arguments import filters
from telemetry.config import Workspace
from telemetry.mcp.questions import Question, aged_summary, cut_report

DEFAULT_ROWS, MAX_ROWS = 100, 1_000


Since = Annotated[
    str | None,
    Field(description="The start: 7d, 12h, today, 2026-07-01, 2026-W27, 2026-07, last (week) or an ISO instant."),
]
Until = Annotated[str | None, Field(description="The end, in the same forms. A day, week or month is included.")]
Zone = Annotated[str | None, Field(description="The IANA zone that cuts days. Default: the config's, else UTC.")]
Now = Annotated[str | None, Field(description="An ISO instant that fixes the clock for ages and relative times.")]
Limit = Annotated[int, Field(ge=0, le=MAX_ROWS, description="The most rows. The remark rows_cut says if any are left.")]


def summary(
    workspace: Workspace,
    limit: Annotated[int, Field(ge=0, le=MAX_ROWS, description="Rows in each list of recent things.")] = 20,
    now: Now = None,
) -> Question:
    """What the store holds, and its latest sessions, costs and events.

    `age_seconds` is the time since the last ingest. If `stale` is true, recent work is missing from every answer
    until someone runs `telemetry ingest`.
    """
    return partial(aged_summary, workspace, limit, parse_window(workspace.config, now=now))


def reports(workspace: Workspace) -> Question:
    """The reports that `report` can run, with what each answers and the dimensions that it can group and filter by."""
    return partial(list_reports, workspace)


def report(
    workspace: Workspace,
    name: Annotated[str, Field(description="Such as spend, phases, merge-latency, tickets or workers. See `reports`.")],
    by: Annotated[
        list[str] | None, Field(description='Dimensions to group by, such as ["team", "week"] or ["label:env"].')
    ] = None,
    where: Annotated[
        dict[str, str | list[str]] | None,
        Field(description='A value, a glob or a list of them for each dimension, such as {"ticket": "PAY-*"}.'),
    ] = None,
    sort: Annotated[str | None, Field(description="A column. +COLUMN rises and -COLUMN falls.")] = None,
    limit: Limit = DEFAULT_ROWS,
    compare: Annotated[
        Literal["previous"] | None, Field(description="Adds previous_X and change_X from the period before `since`.")
    ] = None,
    since: Since = None,
    until: Until = None,
    tz: Zone = None,
    now: Now = None,
) -> Question:
    """Runs a report, over all history unless `since` or `until` is given. `total` covers all rows, even those cut."""
    window = parse_window(workspace.config, since, until, tz, now)
    return partial(
        cut_report, workspace, name, window, limit, by=by, where=filters(where), sort=sort, compare=bool(compare)
    )


def timeline(
    workspace: Workspace,
    ticket: Annotated[str, Field(description="The ticket's key, such as PAY-3, in any letter case.")],
    since: Since = None,
    until: Until = None,
    tz: Zone = None,
    now: Now = None,
) -> Question:
    """Where one ticket's time and money went, in order.

    A row's `kind` is `phase` (one visit, with its cost), `pr` (a pull request's wait) or `spend` (cost outside any
    visit). An open row has no `ended_at`, and its age is `open_seconds`. `total` is the ticket's whole cost.
    """
    return partial(ticket_timeline, workspace, parse_window(workspace.config, since, until, tz, now), ticket)


def schema(workspace: Workspace) -> Question:
    """The views that `sql` can read, with each column's type and meaning. Read it before you write a query."""
    return partial(describe_views, workspace)


def sql(
    workspace: Workspace,
    query: Annotated[str, Field(description="One SELECT in DuckDB's dialect, over the views that `schema` lists.")],
    params: Annotated[
        dict[str, str | int | float | bool | None] | None, Field(description="A value for each $name in the query.")
    ] = None,
    limit: Limit = DEFAULT_ROWS,
    since: Since = None,
    until: Until = None,
    tz: Zone = None,
    now: Now = None,
) -> Question:
    """Runs a read-only query, for what no report answers. Sum costs from the view `spend`, which has each dollar once.

    To keep to the window, write it out: `where occurred_at >= $since and occurred_at < $until`.
    """
    return partial(run_sql, workspace, query, parse_window(workspace.config, since, until, tz, now), params, limit)


TOOLS = (summary, reports, report, timeline, schema, sql)
