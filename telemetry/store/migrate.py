"""Brings a database to the current schema, through Alembic."""

import sqlite3
from importlib.resources import files

from alembic import command
from alembic.config import Config
from sqlalchemy import StaticPool, create_engine, event
from sqlalchemy.exc import DBAPIError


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
    except DBAPIError as error:
        raise error.orig or error from None
    finally:
        connection.execute("pragma foreign_keys = on")
