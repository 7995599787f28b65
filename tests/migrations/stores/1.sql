PRAGMA application_id = 1414286681;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num varchar(32) not null primary key);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE chunks (
    table_name TEXT NOT NULL, number INTEGER NOT NULL, token TEXT NOT NULL, rows INTEGER NOT NULL,
    PRIMARY KEY (table_name, number)
) STRICT;
INSERT INTO "chunks" VALUES('labels',0,'bb6e0d36916fde40',1);
INSERT INTO "chunks" VALUES('rates',0,'ead49576d4bcd97c',1);
INSERT INTO "chunks" VALUES('events',0,'d7b1981001ed98a8',4);
INSERT INTO "chunks" VALUES('snapshots',0,'26ddc4bdf7d06621',1);
INSERT INTO "chunks" VALUES('rollups',0,'718e9e31a0ee5347',1);
INSERT INTO "chunks" VALUES('run_marks',0,'8ed400f5cbfcf4c3',5);
INSERT INTO "chunks" VALUES('requests',0,'05423ad18daa7897',3);
INSERT INTO "chunks" VALUES('rejects',0,'352529a9ceea1f58',1);
INSERT INTO "chunks" VALUES('vitals',0,'68874ae7ec784425',1);
INSERT INTO "chunks" VALUES('cost_copies',0,'1d6b86cad91ee305',1);
INSERT INTO "chunks" VALUES('pull_sightings',0,'b6fe19ac9e6938f3',1);
INSERT INTO "chunks" VALUES('reviews',0,'33f4100808c90250',1);
INSERT INTO "chunks" VALUES('session_marks',0,'825234abb5547f68',1);
INSERT INTO "chunks" VALUES('tool_calls',0,'4835c2aeea04b2cf',1);
INSERT INTO "chunks" VALUES('contexts',0,'aad7a654ab50334a',9);
INSERT INTO "chunks" VALUES('statement_lines',0,'7b27eb7a73c179c7',2);
CREATE TABLE closed_weeks (
    week TEXT NOT NULL, zone TEXT NOT NULL, billing_account TEXT NOT NULL, remarks TEXT NOT NULL,
    closed_us INTEGER NOT NULL, data_through_us INTEGER, PRIMARY KEY (week)
) STRICT;
INSERT INTO "closed_weeks" VALUES('2026-W23','UTC','telemetry','[{"code":"rejected_records","message":"Records that could not be read: 1. `telemetry doctor` says why.","count":1}]',1782864000000000,1780304520000000);
CREATE TABLE contexts (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, source TEXT NOT NULL, machine TEXT NOT NULL, agent TEXT,
    session TEXT, orchestrator TEXT, ticket TEXT, phase TEXT, project_key TEXT, project TEXT, repo TEXT,
    branch TEXT, directory TEXT, user TEXT, host TEXT, file TEXT, joined INTEGER NOT NULL,
    has_requests INTEGER NOT NULL, first_us INTEGER, last_us INTEGER, PRIMARY KEY (id)
) STRICT;
INSERT INTO "contexts" VALUES(1,X'1BB8DE5910126639E17C1481217467CE','claude-transcript','laptop','claude-code','s1',NULL,NULL,NULL,NULL,NULL,NULL,'main','/w/shop',NULL,NULL,NULL,0,1,1780304400000000,1780304400000000);
INSERT INTO "contexts" VALUES(2,X'37B9CEF8FCB0F51DA49973C84178DAA1','catalyst','laptop',NULL,NULL,'wave','PAY-1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1772442000000000,1772442660000000);
INSERT INTO "contexts" VALUES(3,X'52E82A3EB8E882878CEDBDB32B150DEF','otel','laptop','claude-code','s1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1,1780304400000000,1780304400000000);
INSERT INTO "contexts" VALUES(4,X'13000825A8F9C47539B4C5071DB369F2','claude-status','laptop','claude-code','s2',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'/w/shop',NULL,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "contexts" VALUES(5,X'7F44087A4733B994CB0F070D0BCF0A43','otel','laptop','claude-code','s1',NULL,NULL,NULL,NULL,NULL,NULL,'main','/w/shop',NULL,NULL,NULL,1,0,NULL,NULL);
INSERT INTO "contexts" VALUES(6,X'A4B62705BCD7EC956B6FA7F746221C24','github','laptop',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'acme/shop',NULL,NULL,NULL,NULL,NULL,0,0,1772443000000000,1772446300000000);
INSERT INTO "contexts" VALUES(7,X'015FE009543DEBC3A5978301C8A83444','catalyst','laptop',NULL,NULL,NULL,'WEB-2',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1780304400000000,1780304400000000);
INSERT INTO "contexts" VALUES(8,X'E490577EF0F89CED4450DE869B4BC59E','claude-code','laptop',NULL,'s1',NULL,'PAY-1',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1780304460000000,1780304460000000);
INSERT INTO "contexts" VALUES(9,X'FFE698840F80071FE407479245F2D42D','castellan','laptop',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1780304520000000,1780304520000000);
CREATE TABLE cost_copies (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, part TEXT, model TEXT,
    kind INTEGER, started_us INTEGER, ended_us INTEGER, cost_nano INTEGER, input_tokens INTEGER,
    output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "cost_copies" VALUES(1,X'D0140687A63F7C0FB774F10F0C8E7831',7,1780304400000000,'run',NULL,1,NULL,1780304400000000,2000000000,NULL,NULL,NULL,NULL);
CREATE TABLE cursors (
    path TEXT NOT NULL, source TEXT, size INTEGER NOT NULL, modified_ns INTEGER NOT NULL, settled INTEGER NOT NULL,
    "offset" INTEGER NOT NULL, line INTEGER NOT NULL, head BLOB NOT NULL, tail BLOB NOT NULL, state BLOB NOT NULL,
    PRIMARY KEY (path)
) STRICT;
INSERT INTO "cursors" VALUES('/fleet/signal.json','catalyst-signal',148,1799175226982260241,0,148,1,X'',X'C8F23118DB5DB111',X'80');
INSERT INTO "cursors" VALUES('/fleet/events.jsonl','catalyst-events',439,1799175226982540501,0,439,4,X'51ABAE644B470208',X'51ABAE644B470208',X'80');
INSERT INTO "cursors" VALUES('/fleet/session.jsonl','claude-transcript',576,1799175226428678959,0,576,2,X'1946431E4691A700',X'1946431E4691A700',X'80');
INSERT INTO "cursors" VALUES('/fleet/otel.json','otel',731,1799175226981834983,0,731,1,X'29506BC357F610BE',X'29506BC357F610BE',X'80');
INSERT INTO "cursors" VALUES('/fleet/status.json','claude-status',131,1799175226982054903,0,131,1,X'2B7BB4A5BD6A3312',X'2B7BB4A5BD6A3312',X'82A6746F74616C7381A2733283A6736572696573A27332A9636F73745F6E616E6FCE0EE6B280A8726573746172747300A96F70656E65645F7573CF00066457204B5119');
CREATE TABLE events (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, name TEXT, payload TEXT,
    record_id TEXT, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "events" VALUES(1,X'69A551CC25500776DB73F1F7306E88F6265210A8',2,1772442060000000,'worker-status-change','{"from":"dispatched","to":"implementing"}',NULL);
INSERT INTO "events" VALUES(2,X'69A5542497033A6DA67ED9A3F12213853E1C1AA8',2,1772442660000000,'worker-status-change','{"from":"implementing","to":"done"}',NULL);
INSERT INTO "events" VALUES(3,X'69A551F46E5AF373D34FBBA51DEE47FF406784F2',2,1772442100000000,'heartbeat',NULL,NULL);
INSERT INTO "events" VALUES(4,X'31373830333034345B3250299F172308E69A4BB3',3,1780304400000000,'claude_code.api_request','{"cost_usd":0.055,"input_tokens":1000,"model":"claude-opus-4-6","output_tokens":2000,"request_id":"req_1","service.version":"2.1.219"}','1780304400000000:otel:s1:claude_code.api_request:req_1');
CREATE TABLE labels (
    id INTEGER NOT NULL, context_id INTEGER NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "labels" VALUES(1,1,'/fleet/session.jsonl','team','payments');
CREATE TABLE occurrences (
    "key" BLOB NOT NULL, count INTEGER NOT NULL, PRIMARY KEY ("key")
) WITHOUT ROWID, STRICT;
INSERT INTO "occurrences" VALUES(X'B36CAB5A47A081F700000000A6040CB46523A331AB67A99901070F1F',1);
INSERT INTO "occurrences" VALUES(X'B36CAB5A47A081F769A551CC25500776DB73F1F7306E88F6265210A8',1);
INSERT INTO "occurrences" VALUES(X'B36CAB5A47A081F769A551F46E5AF373D34FBBA51DEE47FF406784F2',1);
INSERT INTO "occurrences" VALUES(X'B36CAB5A47A081F769A5542497033A6DA67ED9A3F12213853E1C1AA8',1);
CREATE TABLE pull_sightings (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, forge TEXT, state TEXT,
    author TEXT, number INTEGER, witness INTEGER, opened_us INTEGER, merged_us INTEGER, closed_us INTEGER,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "pull_sightings" VALUES(1,X'5B235AF9A00F95C0E2999305FA260C76',6,1772446300000000,'github.com','merged',NULL,7,1,1772442700000000,1772446300000000,NULL);
CREATE TABLE rates (
    id INTEGER NOT NULL, model TEXT NOT NULL, day TEXT NOT NULL, variant TEXT NOT NULL, input_pico INTEGER,
    output_pico INTEGER, cache_read_pico INTEGER, cache_write_pico INTEGER, cache_write_1h_pico INTEGER,
    web_search_pico INTEGER, long_above INTEGER, long_input_pico INTEGER, long_output_pico INTEGER,
    long_cache_read_pico INTEGER, long_cache_write_pico INTEGER, long_cache_write_1h_pico INTEGER,
    long_web_search_pico INTEGER, PRIMARY KEY (id)
) STRICT;
INSERT INTO "rates" VALUES(1,'claude-opus-4-6','2026-06-01','',5000000,25000000,500000,6250000,10000000,10000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE rejects (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, at_us INTEGER, line INTEGER, file TEXT, cause TEXT, PRIMARY KEY (id)
) STRICT;
INSERT INTO "rejects" VALUES(1,X'00000000A6040CB46523A331AB67A99901070F1F',1799175227001354,4,'/fleet/events.jsonl','not valid JSON');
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
INSERT INTO "requests" VALUES(1,'msg_1','req_1',1,1,1780304400000000,1780304400000000,'claude-opus-4-6','','',1000,2000,0,0,0,0,55000000,55000000,1,NULL,0,1,4285519767,1879441477);
INSERT INTO "requests" VALUES(2,'msg_2','req_2',1,1,1780304400000000,1780304400000000,'claude-opus-4-6','','',1000,200,0,0,0,0,NULL,10000000,1,1,1,0,1717995053,3910095359);
INSERT INTO "requests" VALUES(3,'msg_1','req_1',3,0,1780304400000000,1780304400000000,'claude-opus-4-6','','',1000,2000,0,0,0,0,55000000,55000000,1,5,1,1,4285519767,1879441477);
CREATE TABLE reviews (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, number INTEGER,
    forge TEXT, reviewer TEXT, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "reviews" VALUES(1,X'9A7CE651C8886B4288913680BAB797E8',6,1772443000000000,7,'github.com','ann');
CREATE TABLE rollups (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, account TEXT,
    series TEXT, reading TEXT, model TEXT, variant TEXT, running INTEGER, cost_nano INTEGER, input_tokens INTEGER,
    output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER, cache_write_1h_tokens INTEGER,
    unsplit_tokens INTEGER, turn_tokens INTEGER, position INTEGER, file_us INTEGER, rate_id INTEGER,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id), FOREIGN KEY(rate_id) REFERENCES rates (id)
) STRICT;
INSERT INTO "rollups" VALUES(1,X'73976BDB86B2FA26E1ADEB8C0F7D55D2',4,NULL,'status-line','s2','c57275976272102da72a75a6',NULL,'',1,250000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,1799175226982054,NULL);
CREATE TABLE run_marks (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, detail TEXT,
    previous TEXT, started_us INTEGER, pid INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "run_marks" VALUES(1,X'357121F0441DBB7094DE22A7AA742648',2,1772442000000000,'status','dispatched',NULL,NULL,NULL);
INSERT INTO "run_marks" VALUES(2,X'09F8AB5164901D0ABE5BFF3C02D4B5B0',2,1772442660000000,'status','done',NULL,NULL,NULL);
INSERT INTO "run_marks" VALUES(3,X'E7C28879B8A02C5EDF2DD326D8B15E3D',2,1772442060000000,'status','implementing','dispatched',NULL,NULL);
INSERT INTO "run_marks" VALUES(4,X'B4E6940B136702AAD631DFEE844C3B1D',2,1772442660000000,'status','done','implementing',NULL,NULL);
INSERT INTO "run_marks" VALUES(5,X'B86E2A9673434879A30F6783F4399D1B',2,NULL,'alive',NULL,NULL,1772442000000000,NULL);
CREATE TABLE session_marks (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, detail TEXT,
    record_id TEXT, seconds REAL, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "session_marks" VALUES(1,X'FA2FCBA06C5A74B6888250998407E1C8',8,1780304460000000,'error','overloaded',NULL,NULL);
CREATE TABLE settings (
    name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (name)
) STRICT;
INSERT INTO "settings" VALUES('machine','laptop');
INSERT INTO "settings" VALUES('labels:/fleet/session.jsonl','{"team":"payments"}');
INSERT INTO "settings" VALUES('last_ingest_us','1799175227043147');
CREATE TABLE snapshots (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, kind TEXT, content TEXT,
    PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "snapshots" VALUES(1,X'5E0236A2AF38414EEEF2EEB8EDA6C9C6',2,1772442660000000,'worker-signal','{"ticket":"PAY-1","orchestrator":"wave","status":"done","phase":3,"startedAt":"2026-03-02T09:00:00Z","updatedAt":"2026-03-02T09:11:00Z"}');
CREATE TABLE statement_lines (
    id INTEGER NOT NULL, week TEXT NOT NULL, day TEXT NOT NULL, corrects_period TEXT, team TEXT, cost_center TEXT,
    project TEXT, ticket TEXT, model TEXT, agent TEXT, cost_nano INTEGER, list_nano INTEGER,
    negotiated_nano INTEGER, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
    cache_write_tokens INTEGER, total_tokens INTEGER, unpriced_tokens INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(week) REFERENCES closed_weeks (week)
) STRICT;
INSERT INTO "statement_lines" VALUES(1,'2026-W23','2026-06-01',NULL,'payments',NULL,'PAY','PAY-1','claude-opus-4-6','claude-code',65000000,65000000,NULL,2000,2200,0,0,4200,0);
INSERT INTO "statement_lines" VALUES(2,'2026-W23','2026-06-01',NULL,'WEB',NULL,'WEB','WEB-2',NULL,NULL,2000000000,2000000000,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE tool_calls (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, record_id TEXT,
    name TEXT, failed INTEGER, PRIMARY KEY (id), FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "tool_calls" VALUES(1,X'A85C87E1D22EF39E985F0F3C7812D0F2',8,1780304460000000,'call_1','Bash',0);
CREATE TABLE vitals (
    id INTEGER NOT NULL, "key" BLOB NOT NULL, context_id INTEGER NOT NULL, at_us INTEGER, circulation_score REAL,
    deferred_ratio REAL, pane_pulse REAL, cold_zone_count INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(context_id) REFERENCES contexts (id)
) STRICT;
INSERT INTO "vitals" VALUES(1,X'A81DE600B2107ECF550460FBF218160B',9,1780304520000000,0.5,0.25,1.5,3);
CREATE UNIQUE INDEX contexts_key ON contexts ("key");
CREATE INDEX contexts_requests ON contexts (source, first_us) WHERE has_requests;
CREATE INDEX contexts_source ON contexts (source);
CREATE INDEX contexts_time ON contexts (last_us);
CREATE UNIQUE INDEX rates_identity ON rates (model, day, variant);
CREATE UNIQUE INDEX rejects_key ON rejects ("key");
CREATE UNIQUE INDEX cost_copies_key ON cost_copies ("key");
CREATE UNIQUE INDEX events_key ON events ("key");
CREATE INDEX events_time ON events (at_us);
CREATE UNIQUE INDEX labels_identity ON labels (file, context_id, name);
CREATE UNIQUE INDEX pull_sightings_key ON pull_sightings ("key");
CREATE INDEX requests_alias ON requests (alias_crc) WHERE alias_crc is not null;
CREATE INDEX requests_record ON requests (record_crc);
CREATE INDEX requests_unjoined ON requests (alias_crc) WHERE record_id = alias;
CREATE UNIQUE INDEX reviews_key ON reviews ("key");
CREATE UNIQUE INDEX rollups_key ON rollups ("key");
CREATE UNIQUE INDEX run_marks_key ON run_marks ("key");
CREATE INDEX session_marks_caveats ON session_marks (detail) WHERE kind = 'caveat';
CREATE UNIQUE INDEX session_marks_key ON session_marks ("key");
CREATE UNIQUE INDEX snapshots_key ON snapshots ("key");
CREATE INDEX statement_lines_day ON statement_lines (day);
CREATE UNIQUE INDEX tool_calls_key ON tool_calls ("key");
CREATE UNIQUE INDEX vitals_key ON vitals ("key");
CREATE TRIGGER events_update AFTER update ON events BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'events' AND number = old.id >> 14;
END;
CREATE TRIGGER events_delete AFTER delete ON events BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'events' AND number = old.id >> 14;
END;
CREATE TRIGGER snapshots_update AFTER update ON snapshots BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'snapshots' AND number = old.id >> 14;
END;
CREATE TRIGGER snapshots_delete AFTER delete ON snapshots BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'snapshots' AND number = old.id >> 14;
END;
CREATE TRIGGER vitals_update AFTER update ON vitals BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'vitals' AND number = old.id >> 14;
END;
CREATE TRIGGER vitals_delete AFTER delete ON vitals BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'vitals' AND number = old.id >> 14;
END;
CREATE TRIGGER rollups_update AFTER update ON rollups BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'rollups' AND number = old.id >> 14;
END;
CREATE TRIGGER rollups_delete AFTER delete ON rollups BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'rollups' AND number = old.id >> 14;
END;
CREATE TRIGGER cost_copies_update AFTER update ON cost_copies BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'cost_copies' AND number = old.id >> 14;
END;
CREATE TRIGGER cost_copies_delete AFTER delete ON cost_copies BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'cost_copies' AND number = old.id >> 14;
END;
CREATE TRIGGER run_marks_update AFTER update ON run_marks BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'run_marks' AND number = old.id >> 14;
END;
CREATE TRIGGER run_marks_delete AFTER delete ON run_marks BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'run_marks' AND number = old.id >> 14;
END;
CREATE TRIGGER pull_sightings_update AFTER update ON pull_sightings BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'pull_sightings' AND number = old.id >> 14;
END;
CREATE TRIGGER pull_sightings_delete AFTER delete ON pull_sightings BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'pull_sightings' AND number = old.id >> 14;
END;
CREATE TRIGGER reviews_update AFTER update ON reviews BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'reviews' AND number = old.id >> 14;
END;
CREATE TRIGGER reviews_delete AFTER delete ON reviews BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'reviews' AND number = old.id >> 14;
END;
CREATE TRIGGER session_marks_update AFTER update ON session_marks BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'session_marks' AND number = old.id >> 14;
END;
CREATE TRIGGER session_marks_delete AFTER delete ON session_marks BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'session_marks' AND number = old.id >> 14;
END;
CREATE TRIGGER tool_calls_update AFTER update ON tool_calls BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'tool_calls' AND number = old.id >> 14;
END;
CREATE TRIGGER tool_calls_delete AFTER delete ON tool_calls BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'tool_calls' AND number = old.id >> 14;
END;
CREATE TRIGGER requests_update AFTER update ON requests BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'requests' AND number = old.id >> 14;
END;
CREATE TRIGGER requests_delete AFTER delete ON requests BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'requests' AND number = old.id >> 14;
END;
CREATE TRIGGER contexts_update AFTER update ON contexts BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'contexts' AND number = old.id >> 14;
END;
CREATE TRIGGER contexts_delete AFTER delete ON contexts BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'contexts' AND number = old.id >> 14;
END;
CREATE TRIGGER labels_update AFTER update ON labels BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'labels' AND number = old.id >> 14;
END;
CREATE TRIGGER labels_delete AFTER delete ON labels BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'labels' AND number = old.id >> 14;
END;
CREATE TRIGGER rates_update AFTER update ON rates BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'rates' AND number = old.id >> 14;
END;
CREATE TRIGGER rates_delete AFTER delete ON rates BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'rates' AND number = old.id >> 14;
END;
CREATE TRIGGER rejects_update AFTER update ON rejects BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'rejects' AND number = old.id >> 14;
END;
CREATE TRIGGER rejects_delete AFTER delete ON rejects BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'rejects' AND number = old.id >> 14;
END;
CREATE TRIGGER statement_lines_update AFTER update ON statement_lines BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 0
    WHERE table_name = 'statement_lines' AND number = old.id >> 14;
END;
CREATE TRIGGER statement_lines_delete AFTER delete ON statement_lines BEGIN
    UPDATE chunks SET token = lower(hex(randomblob(8))), rows = rows - 1
    WHERE table_name = 'statement_lines' AND number = old.id >> 14;
END;
COMMIT;
