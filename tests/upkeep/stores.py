"""Helpers for tests that handle whole stores."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from telemetry.facts import Context, Request
from telemetry.store import connect, migrate
from telemetry.store.writer import Writer
from telemetry.upkeep.verify import verify
from tests.sources.agent_records import OPUS, us

SESSION = Context("claude-code", session="s1", ticket="PAY-1")

# It rebuilds a table that others refer to, which is the hardest thing that a revision does.
REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{new:04}", "{old:04}"


def upgrade():
    select = "select sql from sqlite_master where type = 'trigger' and tbl_name = 'contexts'"
    triggers = op.get_bind().exec_driver_sql(select).scalars().all()
    with op.batch_alter_table("contexts", recreate="always") as table:
        table.add_column(sa.Column("note", sa.Text))
    for trigger in triggers:
        op.execute(trigger)
    {step}
    op.execute("PRAGMA user_version = {new}")
"""


def next_release(folder, set_attribute, step="pass"):
    """Makes this process a release with one more revision, which also runs `step`."""
    scripts, old = Path(folder, "migrations"), connect.VERSION
    shutil.copytree(str(migrate.files("telemetry.migrations")), scripts, dirs_exist_ok=True)
    (scripts / "versions/next.py").write_text(REVISION.format(old=old, new=old + 1, step=step))
    set_attribute(migrate, "files", lambda _: scripts)
    set_attribute(connect, "VERSION", old + 1)


def on_machine(fleet, name):
    with Writer(fleet.db) as writer, writer.transaction() as transaction:
        transaction.set("machine", name)
    return fleet


def request(name="msg_1", context=SESSION, day=1, model=OPUS, **fields):
    """Unless told otherwise it costs $0.01: 1,000 tokens at $5 a million and 200 at $25."""
    return Request(context, us(0, day), name, model, **{"input_tokens": 1000, "output_tokens": 200} | fields)


def execute(db, *statements):
    """Runs SQL as another program would, and returns the last statement's rows."""
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def failed_checks(workspace):
    return {row["check"]: row["cause"] for row in verify(workspace).rows if row["status"] != "ok"}
