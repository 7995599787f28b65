"""Invented Catalyst records. Times are seconds after `START`."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from telemetry.sources.base import Origin

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
DAY = 86_400


def iso(seconds):
    return None if seconds is None else (START + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def micros(seconds):
    return round((START.timestamp() + seconds) * 1e6)


def offset(moment):
    return moment and (moment - START).total_seconds()


def flat(at, name, ticket="PAY-1", run="wave", **detail):
    return {"ts": iso(at), "event": name, "orchestrator": run, "worker": ticket, "detail": detail or None}


def change(at, previous, status, **owner):
    return flat(at, "worker-status-change", **owner, **{"from": previous, "to": status})


def otel(at, name, attributes=None, resource=None, **payload):
    attributes = {"event.name": name, **(attributes or {})}
    return {"ts": iso(at), "resource": resource or {}, "attributes": attributes, "body": {"payload": payload or None}}


def owner(ticket="PAY-1", run="wave"):
    return {"catalyst.worker.ticket": ticket, "catalyst.orchestrator.id": run}


def launch(at, phase):
    return otel(at, "phase.dispatch.launched.PAY-1", owner(run="PAY-1"), phase="dispatch", target_phase=phase)


def end(at, phase, outcome="complete", **payload):
    return otel(at, f"phase.{phase}.{outcome}.PAY-1", owner(run="PAY-1"), **payload)


def url(number=7, repo="acme/shop", forge="github.com"):
    return f"https://{forge}/{repo}/pull/{number}"


def webhook(at, action, name=None, number=7, repo="acme/shop", **payload):
    attributes = {"vcs.repository.name": repo, "vcs.pr.number": number}
    return otel(at, f"github.pr.{name or action}", attributes, action=action, **payload)


def merge(at, merged_at, **pull):
    return webhook(at, "closed", "merged", merged=True, mergedAt=iso(merged_at), **pull)


def signal(status, started, updated, stamps=None, **fields):
    times = {"startedAt": iso(started), "updatedAt": iso(updated)}
    stamped = {"phaseTimestamps": {key: iso(at) for key, at in stamps.items()}} if stamps else {}
    return {"ticket": "PAY-1", "orchestrator": "wave", "status": status, "phase": 3, **times, **stamped, **fields}


def phase_file(phase, status, started, updated, completed=None, **fields):
    return signal(status, started, updated, phase=phase, orchestrator="PAY-1", completedAt=iso(completed), **fields)


def state(workers=None, **entry):
    own = {"id": "wave", "projectKey": "shop-1", "repository": "Acme/Shop", "status": "active", "updatedAt": iso(0)}
    return {"version": "1.0.0", "orchestrators": {"wave": own | {"workers": workers or {}} | entry}}


def parse(kind, record, only=None, path=None):
    found = kind().parse(json.dumps(record).encode(), Origin(path and Path(path)))
    return [fact for fact in found if only is None or type(fact) is only]


def feed(fleet, records, seed=None):
    """Ingests events as one log and each other record as a file, in their own order or a shuffled one."""
    records = list(records)
    if seed is not None:
        random.Random(seed).shuffle(records)
    fleet.write("log-0.jsonl" if seed is None else "log-z.jsonl", [record for record in records if "ts" in record])
    for number, record in enumerate(record for record in records if "ts" not in record):
        fleet.write(f"log-a/{number}.json", record)
    assert fleet.ingest().rejected == 0
    return fleet


def side_by_side(cases):
    """The records of all cases, each moved to a ticket, an orchestrator and repositories of its own."""
    for number, (records, _) in enumerate(cases.values(), 1):
        text = json.dumps(records).replace("PAY-1", f"PAY-{number}").replace("wave", f"wave{number}")
        yield from json.loads(text.replace("acme/", f"acme{number}/").replace("Acme/", f"Acme{number}/"))


def visits_by_case(fleet, cases, now):
    found = {name: [] for name in cases}
    for row in fleet.sql("select * from phase_visits order by started_at, ended_at, phase", now=iso(now)):
        name = list(cases)[int(row["ticket"].partition("-")[2]) - 1]
        found[name].append((row["phase"], offset(row["started_at"]), offset(row["ended_at"]), row["outcome"]))
    return found
