"""Two teams' tickets in one week, with figures that can be worked out by hand. One ticket is named like a script."""

from datetime import UTC, datetime

from telemetry.facts import Context, Event, Request, RunMark, Vitals

NOW = "2026-07-03T12:00:00Z"  # the Friday of 2026-W27
SCRIPT = "<SCRIPT>ALERT(1)</SCRIPT>"
IMAGE = '"><img src=x onerror=alert(2)>'
CONFIG = f"""
[[teams]]
name = "payments"
cost_center = "cc-410"
match = {{ project = ["PAY"] }}

[[teams]]
name = '{IMAGE}'
match = {{ ticket = ["<*"] }}

[[budgets]]
team = "payments"
period = "week"
usd = 10
"""


def event(time, name, ticket, **detail):
    return {"ts": f"2026-07-{time}:00Z", "orchestrator": "night", "worker": ticket, "event": name, "detail": detail}


def request(name, ticket, day, dollars, model="claude-sonnet-4-6"):
    context = Context("claude-code", "claude-code", f"session-{name}", ticket=ticket)
    return Request(context, micros(day), name, model, 100, 50, reported_nano=dollars * 10**9)


def micros(day):
    return int(datetime(2026, 7, day, 9, 30, tzinfo=UTC).timestamp()) * 10**6


def script_enters(phase, at_us):
    """As facts, since no source takes such a name for a ticket's key."""
    context = Context("catalyst", orchestrator="night", ticket=SCRIPT)
    return Event(context, at_us, IMAGE, id=phase), RunMark(context, at_us, "status", phase)


def fill(fleet):
    """payments spends $12 + $3 on two tickets, and the other team $5. PAY-1 merges 2 hours after its PR opens."""
    pull = {"pr": 7, "url": "https://github.com/acme/pay/pull/7"}
    fleet.configure(CONFIG)
    events = [
        event("01T09:00", "worker-status-change", "PAY-1", to="implementing"),
        event("01T10:00", "worker-status-change", "PAY-1", to="validating"),
        event("01T10:30", "worker-status-change", "PAY-1", to="implementing"),
        event("01T11:00", "worker-status-change", "PAY-1", to="done"),
        event("01T11:00", "worker-pr-created", "PAY-1", **pull),
        event("01T13:00", "worker-pr-merged", "PAY-1", **pull),
        event("03T11:55", "worker-status-change", "PAY-2", to="planning"),
    ]
    fleet.ingest(fleet.write("events.jsonl", events))
    fleet.store(
        *script_enters("implementing", micros(3)),
        request("a", "PAY-1", 1, 12),
        request("b", "PAY-2", 3, 3, "claude-haiku-4-5"),
        request("c", SCRIPT, 3, 5),
        Vitals(Context("castellan"), micros(2), 0.75, 0.1, 2, 0.5),
    )
    return fleet
