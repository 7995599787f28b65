"""Runs the engine's SQL on Spark. Only a result's rows come back.

DuckDB is given the same statements over tables with no rows. It checks them, and names and types their columns.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC
from typing import Any

import duckdb
from pyspark.errors import PySparkException
from sqlglot.errors import SqlglotError
lazy from py4j.protocol import Py4JError

from telemetry.analytics import feeds, literals
from telemetry.analytics.engine import distinct_names
from telemetry.analytics.periods import Window
from telemetry.answers import Row
from telemetry.config import Workspace
from telemetry.errors import TelemetryError
from telemetry.lake.dialect import to_spark
from telemetry.lake.engine import LakeEngine
from telemetry.lake.places import Place
from telemetry.lake.sessions import open_session

_TYPES = {"varchar": "string"}


class SparkEngine(LakeEngine):
    def __init__(
        self, master: str, place: Place, workspace: Workspace, window: Window, dimensions: Collection[str] | None = None
    ) -> None:
        self._master = master
        self._schema: dict[str, dict[str, str]] = {}
        super().__init__(place, workspace, window, dimensions)
        size = sum(file.size for file in self.lake.files.values())
        try:
            self._spark = self._resources.enter_context(open_session(master, size))
        except BaseException:
            self._resources.close()
            raise

    def define(self, kind: str, name: str, sql: str) -> None:
        self._describe(name, self.duck.sql(sql))
        with _explained():
            frame = self._spark.sql(to_spark(sql, self._schema))
            # A checkpoint keeps the rows on the executors, and cuts the plan short for the steps that read them.
            (frame.localCheckpoint(eager=False) if kind == "table" else frame).createOrReplaceTempView(name)

    def fetch(
        self, sql: str, values: dict[str, Any] | None = None, limit: int | None = None
    ) -> tuple[list[str], list[Row]]:
        described = self.duck.execute(f"describe {sql}", values).fetchall()
        columns, times = distinct_names([row[0] for row in described]), [row[1] == "TIMESTAMP" for row in described]
        with _explained():
            frame = self._spark.sql(to_spark(sql, self._schema, values))
            # Without a zone, since PySpark would give a time in this machine's.
            frame = frame.toDF(*(f"c{n}" for n in range(len(columns)))).selectExpr(
                *(f"cast(c{n} as timestamp_ntz)" if is_time else f"c{n}" for n, is_time in enumerate(times))
            )
            found = (frame if limit is None else frame.limit(limit)).collect()
        return columns, [dict(zip(columns, map(_plain, row, times, strict=True), strict=True)) for row in found]

    def _define_files(self, name: str, files: list[str], columns: dict[str, str]) -> None:
        if not files:
            self.define("view", name, feeds.no_rows(columns))
            return
        self._describe(name, self.duck.sql(feeds.no_rows(columns)))
        if self._master.startswith("local"):
            paths = self.place.local(files)
        else:  # Hadoop's name for S3
            paths = [f"{self.place.url.replace('s3://', 's3a://', 1)}/{file}" for file in files]
        schema = ", ".join(f"`{column}` {_TYPES.get(kind, kind)}" for column, kind in columns.items())
        with _explained():
            reader = self._spark.read.schema(schema).option("recursiveFileLookup", True)  # the date is no column
            reader.parquet(*(_as_url(path) for path in paths)).createOrReplaceTempView(name)

    def _describe(self, name: str, rows: duckdb.DuckDBPyRelation) -> None:
        columns = dict(zip(rows.columns, map(str, rows.types), strict=True))
        self._schema[name] = columns
        self.duck.execute(f"create or replace temp table {literals.name(name)} as {feeds.no_rows(columns)}")


def _as_url(path: str) -> str:
    """A cluster's default file system may be another than its disks."""
    return path if "://" in path else f"file:///{path.lstrip('/')}"


def _plain(value: Any, is_time: bool) -> Any:
    if is_time and value:
        return value.replace(tzinfo=UTC)
    return value.asDict(recursive=True) if hasattr(value, "asDict") else value


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError, SqlglotError) as error:
        cause = " ".join(str(error).split("\n")[:2])[:500]
        raise TelemetryError(f"Spark could not run this: {cause} Without --spark, DuckDB answers it.") from None
