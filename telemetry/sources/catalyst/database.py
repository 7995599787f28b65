"""`catalyst.db`, the live SQLite file in which Catalyst keeps its sessions."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import IO, ClassVar

import msgspec

from telemetry.errors import BadRecordError
from telemetry.facts import Context, CopyKind, Fact, RunMark, Seen, Witness
from telemetry.sources.base import Origin, Parser
from telemetry.sources.catalyst import marks
from telemetry.sources.catalyst.fields import SOURCE, Json, cost_copy, foreign_id, sighting, skill_phase, text, word
from telemetry.sources.values import decoder, maybe_micros, to_branch, to_ticket

_decode = decoder(Json)
_MAGIC = b"SQLite format 3\0"
_COLUMNS = {
    "sessions": (
        *("session_id", "workflow_id", "ticket_key", "skill_name", "started_at", "completed_at"),
        *("cwd", "git_branch", "claude_session_id"),
    ),
    "session_metrics": (
        *("session_id", "cost_usd", "input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens"),
        "updated_at",
    ),
    "session_prs": ("session_id", "pr_number", "pr_url", "opened_at", "merged_at"),
}
_USAGE_NAMES = {
    "costUSD": "cost_usd",
    "inputTokens": "input_tokens",
    "outputTokens": "output_tokens",
    "cacheReadTokens": "cache_read_tokens",
    "cacheCreationTokens": "cache_creation_tokens",
}


class SessionDatabase(Parser):
    """A record is one row of `sessions`, with its metrics and its pull requests."""

    name: ClassVar[str] = "catalyst-db"

    @classmethod
    def unpack(cls, head: bytes, stream: IO[bytes], origin: Origin) -> Iterator[bytes] | None:
        if not head.startswith(_MAGIC) or origin.path is None:
            return None
        try:
            # By its path and not from `stream`, because the newest rows are in the write-ahead log beside it.
            with closing(sqlite3.connect(f"{origin.path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
                connection.text_factory = lambda value: value.decode(errors="replace")
                connection.execute("begin")
                if not {"session_id", "ticket_key"} <= _columns(connection, "sessions"):
                    return None
                sessions, metrics, pulls = (_rows(connection, table) for table in _COLUMNS)
        except sqlite3.Error as error:
            raise BadRecordError(f"the database cannot be read: {error}") from error
        return _records(sessions, metrics, pulls)

    def parse(self, record: bytes, origin: Origin) -> Iterable[Fact]:
        row: Json = _decode(record)
        context = Context(
            SOURCE,
            session=foreign_id(row.get("claude_session_id")),
            orchestrator=foreign_id(row.get("workflow_id")),
            ticket=to_ticket(row.get("ticket_key")),
            phase=skill_phase(row.get("skill_name")),
            branch=to_branch(word(row.get("git_branch"))),
            directory=text(row.get("cwd")),
        )
        own_session = str(row["session_id"])
        span = (maybe_micros(row.get("started_at")), maybe_micros(row.get("completed_at")))
        at_us = span[1] or maybe_micros(row.get("updated_at")) or span[0]
        usage = {name: row.get(column) for name, column in _USAGE_NAMES.items()}
        return [
            RunMark(context, span[0], marks.SESSION, own_session) if context.ticket else Seen(context, span[0]),
            *cost_copy(context, at_us, usage, CopyKind.DATABASE, own_session, span),
            *(fact for pull in row["pulls"] for fact in _pull_facts(context, pull)),
        ]


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in connection.execute("select name from pragma_table_info(?)", (table,))}


def _rows(connection: sqlite3.Connection, table: str) -> list[Json]:
    """The wanted columns of a table. Older files lack some, or the whole table."""
    columns = sorted(_columns(connection, table).intersection(_COLUMNS[table]))
    if "session_id" not in columns:
        return []
    return [
        dict(zip(columns, row, strict=True)) for row in connection.execute(f"select {', '.join(columns)} from {table}")
    ]


def _records(sessions: list[Json], metrics: list[Json], pulls: list[Json]) -> Iterator[bytes]:
    metrics_of = {row["session_id"]: row for row in metrics}
    pulls_of = defaultdict(list)
    for row in pulls:
        pulls_of[row["session_id"]].append(row)
    for row in sessions:
        yield msgspec.json.encode(row | metrics_of.get(row["session_id"], {}) | {"pulls": pulls_of[row["session_id"]]})


def _pull_facts(context: Context, row: Json) -> list[Fact]:
    """`opened_at` is when the row was written, so it counts for no more than an event's own time."""
    pull = (row.get("pr_number"), row.get("pr_url"))
    opened_us, merged_us = maybe_micros(row.get("opened_at")), maybe_micros(row.get("merged_at"))
    found = sighting(context, opened_us, *pull, Witness.EVENT, opened_us=opened_us)
    if merged_us:
        found += sighting(context, merged_us, *pull, Witness.WORKER, state="merged", merged_us=merged_us)
    return found
