"""Brings a database to the current schema, through Alembic."""

import sqlite3
from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import StaticPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from telemetry.errors import TelemetryError


def run_migrations(connection: sqlite3.Connection, revision: str = "head") -> None:
    """Runs every missing revision in one transaction."""
    engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
    event.listen(engine, "begin", lambda opened: opened.exec_driver_sql("begin immediate"))
    config = Config()
    config.set_main_option("script_location", str(files("telemetry.migrations")).replace("%", "%%"))
    connection.execute("pragma foreign_keys = off")  # a revision may rebuild a table that others refer to
    try:
        with engine.begin() as config.attributes["connection"]:
            command.upgrade(config, revision)
            # A revision that rebuilds a table changes rows without firing the triggers that outdate the cache.
            connection.execute("update chunks set token = lower(hex(randomblob(8)))")
            if broken := connection.execute("pragma foreign_key_check").fetchone():
                raise TelemetryError(
                    f"The upgrade was undone, since row {broken[1]} of {broken[0]} refers to a missing row."
                    " Restore a backup, or report this."
                )
    except DBAPIError as error:
        raise error.orig or error from None
    finally:
        connection.execute("pragma foreign_keys = on")
