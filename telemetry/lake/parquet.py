"""DuckDB's side of a lake's files."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from telemetry.analytics import literals
from telemetry.analytics.engine import OFFLINE
from telemetry.errors import TelemetryError
from telemetry.lake.manifests import Draft
from telemetry.lake.places import Place

_OPTIONS = "format parquet, compression zstd, return_stats"


def select_files(paths: Collection[str]) -> str:
    return f"select * from read_parquet([{', '.join(map(literals.text, paths))}], hive_partitioning = false)"


@contextmanager
def drafting(place: Place) -> Iterator[tuple[duckdb.DuckDBPyConnection, Draft]]:
    """A draft, and a connection to write it with that can work beyond memory."""
    with (
        tempfile.TemporaryDirectory(prefix="telemetry-") as folder,
        duckdb.connect(config=OFFLINE | {"temp_directory": os.path.join(folder, "spill")}) as duck,
        explained(place),
    ):
        duck.execute("set enable_progress_bar = false")
        yield duck, Draft(place, Path(folder))


def write(duck: duckdb.DuckDBPyConnection, draft: Draft, rows: str, folder: str, by_date: bool = False) -> None:
    """Adds a query's rows to a folder of the lake, or with `by_date` to a folder in it for each UTC date."""
    target, options = draft.folder / os.urandom(8).hex(), _OPTIONS
    if by_date:
        date = "coalesce(cast(cast(make_timestamp(at_us) as date) as varchar), 'none')"
        rows, options = f"select *, {date} as date from ({rows})", f"{options}, partition_by (date)"
    made = duck.execute(f"copy ({rows}) to {literals.text(str(target))} ({options})").fetchall()
    draft.add(
        (f"{folder}/{Path(path).parent.name}" if by_date else folder, Path(path), count)
        for path, count, *_ in made
        if count
    )


@contextmanager
def explained(place: Place) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if not (isinstance(error, duckdb.IOException) or ".parquet" in str(error)):
            raise
        cause = str(error).partition("\n")[0]
        advice = "Check the free space, and restore any file that is missing or damaged."
        raise TelemetryError(f"Cannot use the lake {place.url}: {cause}. {advice}") from None
