"""Starts Spark, or connects to it. Settings other than these come from Spark's own `spark-defaults.conf`."""

import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from telemetry.errors import TelemetryError

_MASTER = r"local(\[(\*|[1-9]\d*)(,\d+)?\])?|yarn|(spark|k8s|sc)://.+"
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",  # an overflow is an error, as in DuckDB
    "spark.sql.constraintPropagation.enabled": "false",  # it takes long over the models' many aliases
    # This rule breaks some plans in which a step is read twice.
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.RemoveRedundantAliases",
}
# For a small lake, compiling and planning again take far longer than the work.
_SMALL_BYTES = 8 * 2**20
_SMALL = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.files.openCostInBytes": "0",
    "spark.sql.shuffle.partitions": "2",
}
# On one machine, nothing listens beyond it, and work is not cut into 200 parts.
_LOCAL = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": f"{psutil.virtual_memory().total // 2**21}m",  # half, since the driver does all the work
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": str(os.cpu_count()),
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "1000000",
}


@contextmanager
def open_session(master: str, lake_bytes: int) -> Iterator[SparkSession]:
    """A session with views of its own. The JVM behind it lasts as long as the process, since it is slow to start."""
    if not re.fullmatch(_MASTER, master):
        raise TelemetryError(f"{master!r} is no Spark master. Give local[2], spark://HOST:PORT, yarn or sc://HOST.")
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # it would print each error again, as JSON
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # no DataFrame crosses over
    remote = master.startswith("sc://")
    session = SparkSession.builder.remote(master).create() if remote else _driver(master).newSession()
    try:
        for name, value in (_SETTINGS | (_SMALL if lake_bytes < _SMALL_BYTES else {})).items():
            session.conf.set(name, value)
        yield session
    finally:
        if remote:
            session.stop()


def _driver(master: str) -> SparkSession:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise TelemetryError("Spark needs Java 17 or later. Install it (openjdk-17-jre-headless), or set JAVA_HOME.")
    settings = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.builder.master(master).appName("telemetry")
    try:
        session = builder.config(map=settings | (_LOCAL if master.startswith("local") else {})).getOrCreate()
    except Exception as error:  # PySpark, Py4J and the launcher each have their own
        cause = str(error).partition("\n")[0]
        raise TelemetryError(
            f"Spark did not start on {master}: {cause} Check it, and that Java is 17 or later."
        ) from None
    if (running := session.sparkContext.master) != master:
        raise TelemetryError(f"This process already runs Spark on {running}. Use that master, or another process.")
    return session
