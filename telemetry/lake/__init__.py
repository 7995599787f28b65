"""A lake of Parquet files that many stores publish to, and the engines that answer from it."""

from functools import partial

from telemetry.config.workspace import AnyPath
from telemetry.errors import TelemetryError, install_extra
lazy from telemetry.analytics.engine import Engine, EngineMaker
lazy from telemetry.lake.engine import LakeEngine
lazy from telemetry.lake.places import place_at


def engine_maker(lake: AnyPath | None, spark: str | None = None) -> EngineMaker:
    """What answers: DuckDB from the store, DuckDB from a lake, or Spark from a lake."""
    if lake is None:
        if spark is not None:
            raise TelemetryError("Spark reads a lake. Run `telemetry publish DIR`, then add --lake DIR.")
        return Engine
    if spark is None:
        return partial(LakeEngine, place_at(lake))
    try:
        from telemetry.lake.spark import SparkEngine
    except ImportError:
        raise TelemetryError(f"Spark needs Java 17 or later and the `spark` extra. {install_extra('spark')}") from None
    return partial(SparkEngine, spark, place_at(lake))
