"""The shapes of an event-log line, and whose line it is. One struct covers them all, since a line may mix two."""

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from telemetry.facts import Context
from telemetry.sources.catalyst.fields import SOURCE, Json, foreign_id, is_own_session, mapping, text, word
from telemetry.sources.scrub import safe_labels
from telemetry.sources.values import to_branch, to_repo, to_ticket

SESSION_LABEL = "catalyst.session.id"

_NULL = Raw(b"null")
_ENVELOPE_KEYS = ("ts", "id", "event", "name", "resource", "attributes", "body", "severityNumber")
_STANDARD_RESOURCE = ("service.", "host.", "os.", "process.", "telemetry.", "catalyst.", "linear.", "task.type")
_DIMENSION_KEYS = ("project", "project.key", "branch", "worker.ticket", "orchestrator.id", "user.id", "user.email")


class Attributes(Struct, frozen=True, gc=False):
    name: Any = field(default=None, name="event.name")
    ticket: Any = field(default=None, name="catalyst.worker.ticket")
    issue: Any = field(default=None, name="linear.issue.identifier")
    orchestrator: Any = field(default=None, name="catalyst.orchestrator.id")
    orchestration: Any = field(default=None, name="catalyst.orchestration")
    own_session: Any = field(default=None, name=SESSION_LABEL)
    claude_session: Any = field(default=None, name="claude.session.id")
    repo: Any = field(default=None, name="vcs.repository.name")
    pr: Any = field(default=None, name="vcs.pr.number")


class Envelope(Struct, gc=False):
    ts: Any = None
    id: Any = None
    event: Any = None
    name: Any = None
    orchestrator: Any = None
    orch_id: Any = None
    worker: Any = None
    ticket: Any = None
    session: Any = None
    scope: Any = None
    attributes: Attributes | None = None
    resource: Raw = _NULL
    detail: Raw = _NULL
    body: Raw = _NULL


decode_envelope = msgspec.json.Decoder(Envelope).decode
NO_ATTRIBUTES = Attributes()


def payload_of(line: Envelope, record: bytes) -> Json:
    """The payload, wherever this shape keeps it."""
    payload = mapping(mapping(msgspec.json.decode(line.body)).get("payload"))
    if line.event is None and line.name is None:
        return payload
    if line.detail is not _NULL:
        return payload | mapping(msgspec.json.decode(line.detail))
    return payload | {key: value for key, value in msgspec.json.decode(record).items() if key not in _ENVELOPE_KEYS}


def context_of(line: Envelope, attributes: Attributes, payload_ticket: Any = None) -> Context:
    stated = (line.worker, line.ticket, payload_ticket, line.orchestrator or line.orch_id, line.session)
    try:
        return _context(attributes, bytes(line.resource), *stated)
    except TypeError:  # a list or an object in place of a name, which the cache cannot hash
        return _context.__wrapped__(attributes, bytes(line.resource), *stated)


@lru_cache(maxsize=4096)
def _context(
    attributes: Attributes, raw: bytes, worker: Any, ticket: Any, payload_ticket: Any, orchestrator: Any, session: Any
) -> Context:
    resource = mapping(msgspec.json.decode(raw))
    stated = resource.get
    tickets = (worker, ticket, attributes.ticket, attributes.issue, stated("linear.key"), stated("worker.ticket"))
    orchestrators = (
        *(orchestrator, attributes.orchestrator, attributes.orchestration),
        *(stated("catalyst.orchestration"), stated("orchestrator.id")),
    )
    ticket = next(filter(None, map(to_ticket, (*tickets, payload_ticket))), None)
    labels = _own_labels(resource)
    if not ticket and is_own_session(own_session := attributes.own_session or session):
        labels[SESSION_LABEL] = own_session  # all that ties the line to its run
    return Context(
        SOURCE,
        session=foreign_id(attributes.claude_session) if str(attributes.name).startswith("session.") else None,
        orchestrator=next(filter(None, map(foreign_id, orchestrators)), None),
        ticket=ticket,
        project_key=word(stated("project.key")),
        project=word(stated("project")),
        repo=to_repo(word(attributes.repo)),
        branch=to_branch(word(stated("branch"))),
        user=text(stated("user.id")) or text(stated("user.email")),
        host=word(stated("host.name")),
        labels=safe_labels(labels.items()),
    )


def _own_labels(resource: Json) -> dict[str, str]:
    return {
        key: str(value)
        for key, value in resource.items()
        if type(value) in (str, int) and key not in _DIMENSION_KEYS and not key.startswith(_STANDARD_RESOURCE)
    }
