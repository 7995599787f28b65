import re
import sqlite3
from contextlib import closing
from importlib.resources import files

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import StaticPool, create_engine

from telemetry.store import chunks, connect
from telemetry.store.migrate import run_migrations
from telemetry.store.schema import metadata
from telemetry.store.tables import CHUNKED, FACT_TABLES, fact_columns


def test_the_one_head_is_the_version_that_the_code_expects():
    assert ScriptDirectory(str(files("telemetry.migrations"))).get_heads() == [f"{connect.VERSION:04}"]
    with connect.empty_store() as connection:
        assert connect.version_of(connection, None) == connect.VERSION


def test_the_migrations_give_the_declared_tables():
    with connect.empty_store() as connection:
        engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
        with engine.connect() as opened:
            assert compare_metadata(MigrationContext.configure(opened), metadata) == []
        strict = {name for (name,) in connection.execute("select name from pragma_table_list where strict")}
    assert strict == set(metadata.tables)


def test_a_new_store_is_what_alembic_would_make():
    layout = "select sql from sqlite_master where tbl_name != 'alembic_version' order by name"
    with connect.empty_store() as created, closing(sqlite3.connect(":memory:", isolation_level=None)) as migrated:
        run_migrations(migrated)
        for question in (layout, "select * from alembic_version", "pragma user_version", "pragma application_id"):
            assert created.execute(question).fetchall() == migrated.execute(question).fetchall()


def test_each_field_of_a_fact_has_a_column():
    for kind, table in FACT_TABLES.items():
        assert set(fact_columns(kind)) <= set(metadata.tables[table].columns.keys())


def test_each_table_that_queries_read_renames_its_chunks_on_change():
    with connect.empty_store() as connection:
        triggers = dict(connection.execute("select name, sql from sqlite_master where type = 'trigger'"))
    assert set(triggers) == {f"{table}_{change}" for table in CHUNKED for change in ("update", "delete")}
    assert {re.search(r">> (\d+)", sql)[1] for sql in triggers.values()} == {str(chunks.BITS)}
