"""Checks `--by` and `--where` against a report, and applies them to the models that it reads."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from telemetry.analytics import literals
from telemetry.analytics.catalog import Query
from telemetry.errors import TelemetryError, suggest


class Selection(Struct, frozen=True):
    by: list[str]
    where: dict[str, list[str]]  # a row needs one of the values of each dimension

    @property
    def dimensions(self) -> list[str]:
        return [*self.by, *self.where]

    def applied(self, model: str, columns: Sequence[str]) -> str:
        """A query for the model's selected rows, with a column for each label that is asked for."""
        has = [each for each in self.dimensions if (each in columns or (_is_label(each) and "labels" in columns))]
        labels = [
            f", {literals.dimension_value(each)} as {literals.name(each)}"
            for each in self.by
            if _is_label(each) and each in has
        ]
        tests = [_test(dimension, values) for dimension, values in self.where.items() if dimension in has]
        return f"select *{''.join(labels)} from temp.main.{model} where {' and '.join(tests) or 'true'}"

    def check_reach(self, report: str, columns: Iterable[str]) -> None:
        """Refuses a filter that none of the report's models could apply."""
        present = set(columns)
        for dimension in self.where:
            if ("labels" if _is_label(dimension) else dimension) not in present:
                raise TelemetryError(f"The report {report} reads no view with {dimension}, so it cannot filter by it.")


def select(report: Query, by: Sequence[str] | None, where: Iterable[tuple[str, str]]) -> Selection:
    if by and "{by}" not in report.sql:
        raise TelemetryError(f"The report {report.name} is a plain list. Leave out --by.")
    default = report.words("default") or report.words("dimensions")[:1] if "{by}" in report.sql else []
    filters: dict[str, list[str]] = {}
    for dimension, value in where:
        filters.setdefault(dimension, []).append(value)
    selection = Selection(list(dict.fromkeys(by or default)), filters)
    offered = [("label:KEY" if each.startswith("label") else each) for each in report.words("dimensions")]
    for dimension in selection.dimensions:
        if ("label:KEY" if _is_label(dimension) else dimension) not in offered:
            advice = suggest(dimension, offered) or f"It has: {', '.join(offered) or 'none'}."
            raise TelemetryError(f"The report {report.name} has no dimension {dimension!r}. {advice}")
    return selection


def _is_label(dimension: str) -> bool:
    return re.fullmatch("label:.+", dimension) is not None


def _test(dimension: str, values: list[str]) -> str:
    """An empty value selects the rows where the dimension is unknown."""
    test = literals.matches(dimension, filter(None, values))
    return f"({test} or {literals.dimension_value(dimension)} is null)" if "" in values else test
