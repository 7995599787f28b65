"""Values that several of Catalyst's files hold. Agents type some of them, so what is mistyped is unknown."""

import re
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from telemetry.facts import Context, CopyKind, CostCopy, Fact, PullSighting, Rejected, Witness
from telemetry.sources.catalyst import marks
from telemetry.sources.scrub import scrubbed
from telemetry.sources.values import Count, Dollars, maybe_micros, split_remote, to_nano

SOURCE = "catalyst"

type Json = dict[str, Any]

_is_word = re.compile(r"\S{1,200}").fullmatch
_find_number = re.compile(r"(?:#|.*/pulls?/)?([1-9]\d{0,8})(?:\.0|[/?#].*)?").fullmatch
# A `reason` is often a code too, but as often what an agent or a tool said.
_CODE_KEYS = frozenset(
    (
        *("ticket", "tickets", "ticketId", "worker", "orchestrator", "orch_id", "id", "workflow", "projectKey"),
        *("from", "to", "status", "phase", "target_phase", "skill", "model", "action", "type", "attentionType"),
        *("session_id", "catalystSessionId", "bg_job_id"),
        *("orchestrators", "workers", "attention", "changes", "phaseTimestamps", "pr", "draftPr", "cost", "usage"),
        *("repo", "repository", "branch", "ciStatus", "ts", "since", "mergedAt", "prOpenedAt"),
        *("startedAt", "updatedAt", "completedAt", "lastHeartbeat", "lastUpdated"),
        *("dispatched", "researching", "planning", "implementing", "validating", "shipping", "remediation"),
        *("pr-created", "merging", "deploying", "running", *marks.ENDED_STATUSES),
    )
)


class Usage(Struct, rename="camel"):
    cost_usd: Dollars | None = msgspec.field(default=None, name="costUSD")
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_creation_tokens: Count | None = None
    model: str | None = None


def storable(payload: Any) -> str | None:
    return scrubbed(payload, _CODE_KEYS)


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(value: Any) -> str | None:
    return value or None if isinstance(value, str) else None


def word(value: Any) -> str | None:
    """A name or a code, but never a sentence."""
    return value.strip() if isinstance(value, str) and _is_word(value.strip()) else None


def code(value: Any) -> str | None:
    """A status or a phase, in whatever case it was typed."""
    return word(value.lower()) if isinstance(value, str) else None


def is_own_session(value: Any) -> bool:
    """Whether this is Catalyst's own session id, which matches no transcript and names no orchestrator."""
    return isinstance(value, str) and value.startswith(("sess_", "sess-"))


def foreign_id(value: Any) -> str | None:
    return None if is_own_session(value) else word(value)


def skill_phase(skill: Any) -> str | None:
    """The phase that a skill such as `phase-implement` runs."""
    phase = (word(skill) or "").partition("phase-")[2]
    return phase if phase in marks.PHASES else None


def sighting(context: Context, at_us: int | None, pr: Any, url: Any, witness: Witness, **stated: Any) -> list[Fact]:
    """A sighting of `pr`, which is a number or an object, if it or its URL gives a number."""
    if isinstance(pr, dict):
        pr, url = pr.get("number"), pr.get("url") or url
    found = _find_number(str(pr)) or _find_number(str(url))
    if not found:
        return []
    forge, repo = split_remote(text(url) or text(pr))
    if repo:
        context = replace(context, repo=repo)
    return [PullSighting(context, at_us, int(found[1]), witness.value, forge, **stated)]


def noted_pull(context: Context, at_us: int | None, pr: Any, status: str | None) -> list[Fact]:
    """The pull request that a worker noted in a file."""
    noted = mapping(pr)
    opened_us, merged_us = maybe_micros(noted.get("prOpenedAt")), maybe_micros(noted.get("mergedAt"))
    state = "merged" if merged_us or "merged" in (status, noted.get("ciStatus")) else None
    return sighting(context, at_us, pr, None, Witness.WORKER, state=state, opened_us=opened_us, merged_us=merged_us)


def cost_copy(
    context: Context, at_us: int | None, cost: Any, kind: CopyKind, part: str, span: tuple[int | None, int | None]
) -> list[Fact]:
    """Catalyst writes zero for what it does not know or cannot price."""
    try:
        usage = msgspec.convert(cost or {}, Usage, strict=False)
    except msgspec.ValidationError:
        cause = "a cost or a token count is not a number in range; the rest of the record was read"
        return [Rejected(context, at_us, cause, f"{context.orchestrator} {context.ticket} {kind} {part}")]
    tokens = (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_creation_tokens)
    if not usage.cost_usd and not any(tokens):
        return []
    return [
        CostCopy(context, at_us, kind.value, part, *span, word(usage.model), to_nano(usage.cost_usd) or None, *tokens)
    ]
