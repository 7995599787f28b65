"""Who sent a record, and whose work it reports."""

import re
from typing import Any

from telemetry.facts import Context
from telemetry.sources.otlp.attributes import Attributes, attributes_of, word
from telemetry.sources.scrub import safe_labels
from telemetry.sources.values import fingerprint, to_branch, to_repo, to_ticket

SOURCE = "otel"
CLAUDE, CODEX = "claude-code", "codex"

_SESSION = ("gen_ai.conversation.id", "session.id", "conversation.id")
_TICKET = ("worker.ticket", "linear.key", "catalyst.worker.ticket", "linear.issue.identifier")
_ORCHESTRATOR = ("orchestrator.id", "catalyst.orchestrator.id", "catalyst.orchestration")
_BRANCH = ("branch", "vcs.ref.head.name")
_TEAM = ("team", "team.id", "team.name")
_REPO = ("vcs.owner.name", "vcs.repository.name", "vcs.repository.url.full")
_OTHERS = ("task.type", "project.key", "project", "host.name", "user.id", "user.email")
_STATED = (*_SESSION, *_TICKET, *_ORCHESTRATOR, *_BRANCH, *_TEAM, *_REPO, *_OTHERS)

# What SDKs add by themselves is no label. A command line can hold a prompt.
_is_from_sdk = re.compile(
    r"(os|process|telemetry|wsl|gen_ai)\..*|service\.(name|version|instance\.id)|host\.arch|container\.command.*"
).fullmatch


class Sender:
    """A resource and an instrumentation scope, as the records under them see it."""

    def __init__(self, resource: Any, scope: Any) -> None:
        self.resource = attributes_of(resource)
        self.service = word(self.resource, "service.name")
        scope_name, scope_version = (scope.name or "", scope.version or "") if scope else ("", "")
        self.version = word(self.resource, "service.version")
        self.identity = fingerprint(self.resource, scope_name, scope_version, attributes_of(scope))
        self.is_claude = scope_name.startswith("com.anthropic.claude_code") or (self.service or "").startswith(CLAUDE)
        self._contexts: dict[tuple[Any, ...], Context] = {}

    def context(self, own: Attributes, agent: str | None) -> Context:
        """The context of a record that has these attributes of its own."""
        key = (agent, *map(own.get, _STATED))
        if (context := self._contexts.get(key)) is None:
            context = self._contexts[key] = self._context(own, agent)
        return context

    def _context(self, own: Attributes, agent: str | None) -> Context:
        stated = self.resource | {key: own[key] for key in _STATED if word(own, key)}
        task = word(stated, "task.type") or ""
        return Context(
            SOURCE,
            agent,
            session=word(stated, *_SESSION),
            orchestrator=word(stated, *_ORCHESTRATOR),
            ticket=next(filter(None, (to_ticket(stated.get(key)) for key in _TICKET)), None),
            phase=task.removeprefix("phase-") if task.startswith("phase-") else None,
            project_key=word(stated, "project.key"),
            project=word(stated, "project"),
            repo=_repo(stated),
            branch=to_branch(word(stated, *_BRANCH)),
            # A record's own `user.id` names an installation; wrappers put a person in the resource's.
            user=word(self.resource, "user.id") or word(stated, "user.email", "user.id"),
            host=word(stated, "host.name"),
            labels=_labels(self.resource | {key: stated[key] for key in _TEAM if key in stated}),
        )


def _repo(stated: Attributes) -> str | None:
    owner, name, url = (word(stated, key) for key in _REPO)
    if owner and name and "/" not in name:
        return to_repo(f"{owner}/{name}")
    return to_repo(url) or to_repo(name)


def _labels(attributes: Attributes) -> tuple[tuple[str, str], ...]:
    texts = {
        key: str(v).lower() if type(v) in (bool, float) else word(attributes, key) for key, v in attributes.items()
    }
    return safe_labels((key, text) for key, text in texts.items() if text and not _is_from_sdk(key))
