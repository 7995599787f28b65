"""The first schema."""

from collections.abc import Iterator

lazy from alembic import op

revision = "0001"
down_revision = None

TABLES = """
CREATE TABLE chunks (
    table_name TEXT NOT NULL, number INTEGER NOT NULL, token TEXT NOT NULL, rows INTEGER NOT NULL,
    PRIMARY KEY (table_name, number)
) STRICT;

CREATE TABLE closed_weeks (
    week TEXT NOT NULL, zone TEXT NOT NULL, billing_account TEXT NOT NULL, remarks TEXT NOT NULL,
    closed_us INTEGER NOT NULL, data_through_us INTEGER, PRIMARY KEY (week)
) STRICT;

CREATE TABLE contexts (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, source TEXT NOT NULL, machine TEXT NOT NULL, agent TEXT,
    session TEXT, orchestrator TEXT, ticket TEXT, phase TEXT, project_key TEXT, project TEXT, repo TEXT,
    branch TEXT, directory TEXT, user TEXT, host TEXT, file TEXT, joined INTEGER NOT NULL,
    has_requests INTEGER NOT NULL, first_us INTEGER, last_us INTEGER, PRIMARY KEY (id)
) STRICT;
CREATE UNIQUE INDEX contexts_key ON contexts ("key");
CREATE INDEX contexts_requests ON contexts (source, first_us) WHERE has_requests;
CREATE INDEX contexts_source ON contexts (source);
CREATE INDEX contexts_time ON contexts (last_us);

CREATE TABLE cursors (
    path TEXT NOT NULL, source TEXT, size INTEGER NOT NULL, modified_ns INTEGER NOT NULL, settled INTEGER NOT NULL,
    "offset" INTEGER NOT NULL, line INTEGER NOT NULL, head BLOB NOT NULL, tail BLOB NOT NULL, state BLOB NOT NULL,
    PRIMARY KEY (path)
) STRICT;

CREATE TABLE occurrences (
    "key" BLOB NOT NULL, count INTEGER NOT NULL, PRIMARY KEY ("key")
) WITHOUT ROWID, STRICT;

CREATE TABLE rates (
    id INTEGER NOT NULL, model TEXT NOT NULL, day TEXT NOT NULL, variant TEXT NOT NULL, input_pico INTEGER,
    output_pico INTEGER, cache_read_pico INTEGER, cache_write_pico INTEGER, cache_write_1h_pico INTEGER,
    web_search_pico INTEGER, long_above INTEGER, long_input_pico INTEGER, long_output_pico INTEGER,
    long_cache_read_pico INTEGER, long_cache_write_pico INTEGER, long_cache_write_1h_pico INTEGER,
    long_web_search_pico INTEGER, PRIMARY KEY (id)
) STRICT;
CREATE UNIQUE INDEX rates_identity ON rates (model, day, variant);

CREATE TABLE rejects (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, at_us INTEGER, line INTEGER, file TEXT, cause TEXT, PRIMARY KEY (id)
) STRICT;
CREATE UNIQUE INDEX rejects_key ON rejects ("key");

CREATE TABLE settings (
    name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (name)
) STRICT;

CREATE TABLE cost_copies (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, part TEXT, model TEXT,
    kind INTEGER, started_us INTEGER, ended_us INTEGER, cost_nano INTEGER, input_tokens INTEGER,
    output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX cost_copies_key ON cost_copies ("key");

CREATE TABLE events (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, name TEXT, payload TEXT,
    record_id TEXT, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX events_key ON events ("key");
CREATE INDEX events_time ON events (at_us);

CREATE TABLE labels (
    id INTEGER NOT NULL, context_id INTEGER NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX labels_identity ON labels (file, context_id, name);

CREATE TABLE pull_sightings (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, forge TEXT, state TEXT,
    author TEXT, number INTEGER, witness INTEGER, opened_us INTEGER, merged_us INTEGER, closed_us INTEGER,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX pull_sightings_key ON pull_sightings ("key");

CREATE TABLE requests (
    id INTEGER NOT NULL, record_id TEXT NOT NULL, alias TEXT, context_id INTEGER NOT NULL, rank INTEGER NOT NULL,
    seen_us INTEGER, at_us INTEGER, model TEXT, variant TEXT NOT NULL, tools TEXT NOT NULL,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL, cache_write_1h_tokens INTEGER NOT NULL, web_searches INTEGER NOT NULL,
    reported_nano INTEGER, priced_nano INTEGER, rate_id INTEGER, owner_context_id INTEGER, shows INTEGER NOT NULL,
    shared INTEGER NOT NULL, record_crc INTEGER NOT NULL, alias_crc INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id), FOREIGN KEY(rate_id) REFERENCES rates (id),
    FOREIGN KEY(owner_context_id) REFERENCES contexts (id)
) STRICT;
CREATE INDEX requests_alias ON requests (alias_crc) WHERE alias_crc is not null;
CREATE INDEX requests_record ON requests (record_crc);
CREATE INDEX requests_unjoined ON requests (alias_crc) WHERE record_id = alias;

CREATE TABLE reviews (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, number INTEGER,
    forge TEXT, reviewer TEXT, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX reviews_key ON reviews ("key");

CREATE TABLE rollups (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, account TEXT,
    series TEXT, reading TEXT, model TEXT, variant TEXT, running INTEGER, cost_nano INTEGER, input_tokens INTEGER,
    output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER, cache_write_1h_tokens INTEGER,
    unsplit_tokens INTEGER, turn_tokens INTEGER, position INTEGER, file_us INTEGER, rate_id INTEGER,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id), FOREIGN KEY(rate_id) REFERENCES rates (id)
) STRICT;
CREATE UNIQUE INDEX rollups_key ON rollups ("key");

CREATE TABLE run_marks (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, detail TEXT,
    previous TEXT, started_us INTEGER, pid INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX run_marks_key ON run_marks ("key");

CREATE TABLE session_marks (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, detail TEXT,
    record_id TEXT, seconds REAL, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE INDEX session_marks_caveats ON session_marks (detail) WHERE kind = 'caveat';
CREATE UNIQUE INDEX session_marks_key ON session_marks ("key");

CREATE TABLE snapshots (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, content TEXT,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX snapshots_key ON snapshots ("key");

CREATE TABLE statement_lines (
    id INTEGER NOT NULL, week TEXT NOT NULL, day TEXT NOT NULL, corrects_period TEXT, team TEXT, cost_center TEXT,
    project TEXT, ticket TEXT, model TEXT, agent TEXT, cost_nano INTEGER, list_nano INTEGER,
    negotiated_nano INTEGER, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
    cache_write_tokens INTEGER, total_tokens INTEGER, unpriced_tokens INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(week) REFERENCES closed_weeks (week)
) STRICT;
CREATE INDEX statement_lines_day ON statement_lines (day);

CREATE TABLE tool_calls (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, record_id TEXT,
    name TEXT, failed INTEGER, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX tool_calls_key ON tool_calls ("key");

CREATE TABLE vitals (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, circulation_score REAL,
    deferred_ratio REAL, pane_pulse REAL, cold_zone_count INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
CREATE UNIQUE INDEX vitals_key ON vitals ("key");
"""

CHUNKED = """
events snapshots vitals rollups cost_copies run_marks pull_sightings reviews session_marks tool_calls requests
contexts labels rates rejects statement_lines
"""

RENAME_CHUNK = """
CREATE TRIGGER {table}_{change} AFTER {change} ON {table} BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - {lost}
    WHERE table_name = '{table}' AND number = old.id >> 14;
END
"""


def statements() -> Iterator[str]:
    """A new store runs these by itself, since importing Alembic takes longer than a small ingest."""
    yield from TABLES.split(";")[:-1]
    for table in CHUNKED.split():
        yield RENAME_CHUNK.format(table=table, change="update", lost=0)
        yield RENAME_CHUNK.format(table=table, change="delete", lost=1)
    yield f"PRAGMA application_id = {0x544C4D59}"
    yield "PRAGMA user_version = 1"


def upgrade() -> None:
    for statement in statements():
        op.execute(statement)
