"""The tables of the current release. `migrations/` creates them, and a test holds the two equal."""

from typing import Any

from sqlalchemy import REAL, Column, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text, text

metadata = MetaData()


def _columns(kind: Any, names: str, **options: Any) -> list[Column[Any]]:
    return [Column(name, kind, **options) for name in names.split()]


def _table(name: str, *parts: Any) -> Table:
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_strict=True)


def _keyed(name: str, *parts: Any) -> Table:
    """A table in which `key`, a hash of what identifies a row, keeps repeats out."""
    return _table(name, Column("key", LargeBinary, nullable=False), Index(f"{name}_key", "key", unique=True), *parts)


def _context(name: str = "context_id", nullable: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey("contexts.id"), nullable=nullable)


def _facts(name: str, *parts: Any) -> Table:
    """The table of one kind of fact. `telemetry.facts` describes the columns."""
    return _keyed(name, _context(), Column("at_us", Integer), *parts)


_TOKENS = "input_tokens output_tokens cache_read_tokens cache_write_tokens"
_RATES = "input output cache_read cache_write cache_write_1h web_search"

_keyed(
    "contexts",
    *_columns(Text, "source machine", nullable=False),
    *_columns(Text, "agent session orchestrator ticket phase project_key project repo branch directory user host"),
    Column("file", Text),  # set where neither a session nor a ticket keeps one file's records from another's
    *_columns(Integer, "joined has_requests", nullable=False),
    *_columns(Integer, "first_us last_us"),
    Index("contexts_time", "last_us"),
    Index("contexts_source", "source"),
    Index("contexts_requests", "source", "first_us", sqlite_where=text("has_requests")),
)
_table(
    "labels",
    _context(),
    *_columns(Text, "file name value", nullable=False),  # `file` is empty for the record's own label
    Index("labels_identity", "file", "context_id", "name", unique=True),
)
_table(
    "rates",
    *_columns(Text, "model day variant", nullable=False),
    *_columns(Integer, " ".join(f"{rate}_pico" for rate in _RATES.split())),  # null for a model without a price
    Column("long_above", Integer),
    *_columns(Integer, " ".join(f"long_{rate}_pico" for rate in _RATES.split())),
    Index("rates_identity", "model", "day", "variant", unique=True),
)
_table(
    "requests",  # `store.merge` describes the columns
    Column("record_id", Text, nullable=False),
    Column("alias", Text),
    _context(),
    Column("rank", Integer, nullable=False),
    *_columns(Integer, "seen_us at_us"),
    Column("model", Text),
    *_columns(Text, "variant tools", nullable=False),
    *_columns(Integer, f"{_TOKENS} cache_write_1h_tokens web_searches", nullable=False),
    *_columns(Integer, "reported_nano priced_nano"),
    Column("rate_id", Integer, ForeignKey("rates.id")),
    _context("owner_context_id", nullable=True),
    *_columns(Integer, "shows shared record_crc", nullable=False),
    Column("alias_crc", Integer),
    # Checksums make far smaller indexes than the ids would.
    Index("requests_record", "record_crc"),
    Index("requests_alias", "alias_crc", sqlite_where=text("alias_crc is not null")),
    Index("requests_unjoined", "alias_crc", sqlite_where=text("record_id = alias")),
)

_facts("events", *_columns(Text, "name payload record_id"), Index("events_time", "at_us"))
_facts("snapshots", *_columns(Text, "kind content"))
_facts("vitals", *_columns(REAL, "circulation_score deferred_ratio pane_pulse"), Column("cold_zone_count", Integer))
_facts(
    "rollups",
    *_columns(Text, "account series reading model variant"),
    *_columns(
        Integer, f"running cost_nano {_TOKENS} cache_write_1h_tokens unsplit_tokens turn_tokens position file_us"
    ),
    Column("rate_id", Integer, ForeignKey("rates.id")),
)
_facts(
    "cost_copies", *_columns(Text, "part model"), *_columns(Integer, f"kind started_us ended_us cost_nano {_TOKENS}")
)
_facts("run_marks", *_columns(Text, "kind detail previous"), *_columns(Integer, "started_us pid"))
_facts(
    "pull_sightings",
    *_columns(Text, "forge state author"),
    *_columns(Integer, "number witness opened_us merged_us closed_us"),
)
_facts("reviews", Column("number", Integer), *_columns(Text, "forge reviewer"))
_facts(
    "session_marks",
    *_columns(Text, "kind detail record_id"),
    Column("seconds", REAL),
    Index("session_marks_caveats", "detail", sqlite_where=text("kind = 'caveat'")),
)
_facts("tool_calls", *_columns(Text, "record_id name"), Column("failed", Integer))
_keyed("rejects", *_columns(Integer, "at_us line"), *_columns(Text, "file cause"))

_table(
    "statement_lines",  # `store.closings` describes the columns
    Column("week", Text, ForeignKey("closed_weeks.week"), nullable=False),
    Column("day", Text, nullable=False),
    *_columns(Text, "corrects_period team cost_center project ticket model agent"),
    *_columns(Integer, f"cost_nano list_nano negotiated_nano {_TOKENS} total_tokens unpriced_tokens"),
    Index("statement_lines_day", "day"),
)
Table(
    "closed_weeks",
    metadata,
    Column("week", Text, primary_key=True),
    *_columns(Text, "zone billing_account remarks", nullable=False),
    Column("closed_us", Integer, nullable=False),
    Column("data_through_us", Integer),
    sqlite_strict=True,
)
Table(
    "cursors",
    metadata,
    Column("path", Text, primary_key=True),
    Column("source", Text),
    *_columns(Integer, "size modified_ns settled offset line", nullable=False),
    *_columns(LargeBinary, "head tail state", nullable=False),
    sqlite_strict=True,
)
Table(
    "occurrences",
    metadata,
    Column("key", LargeBinary, primary_key=True),  # hashes of the file's name and of the record
    Column("count", Integer, nullable=False),
    sqlite_strict=True,
    sqlite_with_rowid=False,
)
Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    sqlite_strict=True,
)
Table(
    "chunks",
    metadata,
    Column("table_name", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("token", Text, nullable=False),
    Column("rows", Integer, nullable=False),
    sqlite_strict=True,
)
