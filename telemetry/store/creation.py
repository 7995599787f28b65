"""Makes an empty database a store."""

import importlib
import sqlite3

lazy from telemetry.store.migrate import run_migrations


def create_schema(connection: sqlite3.Connection, version: int) -> None:
    """Runs the first revision directly, and any later ones up to `version` through Alembic."""
    first = importlib.import_module("telemetry.migrations.versions.0001_initial")
    connection.execute("begin immediate")
    with connection:
        for statement in first.statements():
            connection.execute(statement)
        connection.execute("create table alembic_version (version_num varchar(32) not null primary key)")
        connection.execute("insert into alembic_version values (?)", (first.revision,))
    if version > int(first.revision):
        run_migrations(connection)
