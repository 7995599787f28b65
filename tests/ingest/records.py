"""Invented records, and quick looks at what a fleet's store holds."""

import json
import os
import sqlite3
import time
from collections import Counter
from contextlib import closing


def event(run="run-1", **more):
    return {"ts": "2026-06-01T09:00:00Z", "event": "heartbeat", "orchestrator": run, "worker": None, **more}


def events(*numbers):
    return [event(f"run-{number}") for number in numbers]


def signal(status="planning", minute=0):
    times = {"startedAt": "2026-06-01T09:00:00Z", "updatedAt": f"2026-06-01T09:{minute:02}:00Z"}
    return {"ticket": "PAY-1", "orchestrator": "run-1", "status": status, **times}


def reply(number, output_tokens=10, session="s-1", text="Done."):
    usage = {"input_tokens": 100, "output_tokens": output_tokens}
    content = [{"type": "text", "text": text}]
    message = {"id": f"msg_{number}", "model": "claude-sonnet-4-5", "usage": usage, "content": content}
    return {"type": "assistant", "sessionId": session, "timestamp": "2026-06-01T09:00:00Z", "message": message}


def as_lines(records):
    return b"".join(
        json.dumps(record, separators=(",", ":"), ensure_ascii=False).encode() + b"\n" for record in records
    )


def aged(path, seconds=60):
    then = time.time() - seconds
    os.utime(path, (then, then))
    return path


def query(fleet, sql):
    with closing(sqlite3.connect(fleet.db, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def stored(fleet):
    """The numbers of the orchestrators of all stored events, sorted."""
    rows = query(fleet, "select orchestrator from events join contexts on contexts.id = context_id")
    return sorted(int(run.split("-")[1]) for (run,) in rows)


def rejects(fleet):
    return query(fleet, "select line, cause from rejects order by line")


def snapshot_statuses(fleet):
    return Counter(json.loads(content)["status"] for (content,) in query(fleet, "select content from snapshots"))
