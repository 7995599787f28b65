"""What each event says about runs, pull requests and sessions."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from telemetry.facts import Context, Fact, Rollup, RunMark, Witness
from telemetry.sources.catalyst import marks
from telemetry.sources.catalyst.fields import (
    Json,
    code,
    foreign_id,
    is_own_session,
    listed,
    sighting,
    skill_phase,
    word,
)
from telemetry.sources.values import Dollars, maybe_micros, to_nano, to_ticket

_PHASE_EVENT = re.compile(r"phase\.([a-z-]+)\.([a-z-]+)\.([^.]+)")
_OUTCOMES = ("complete", "failed", "skipped", "turn-cap-exhausted", "abandoned")
_NOT_PHASES = ("dispatch", "scheduler", "advance", "rescue", "terminal", "revive", "reconcile")
_is_duration = re.compile(r"\d{1,8}(\.\d+)?").fullmatch


class Line(Struct, gc=False):
    """An event without its envelope. A meaning may add to its context, which the stored event then shares."""

    context: Context
    at_us: int | None
    payload: Json
    pr: Any
    own_session: Any

    def mark(self, kind: str, *fields: Any) -> list[Fact]:
        placed = self.context.ticket and self.at_us is not None
        return [RunMark(self.context, self.at_us, kind, *fields)] if placed else []

    def pull(self, witness: Witness, **stated: Any) -> list[Fact]:
        pr = self.payload.get("pr")
        pr = pr if isinstance(pr, dict) else self.pr or pr
        return sighting(self.context, self.at_us, pr, self.payload.get("url"), witness, **stated)


type Meaning = Callable[[Line], list[Fact]]


def facts_of(name: str, line: Line) -> list[Fact]:
    meaning = _meaning(name)
    return meaning(line) if meaning else []


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning | None:
    if found := _PHASE_EVENT.fullmatch(name):
        ticket = to_ticket(found[3])
        return partial(_phase_event, found[1], found[2], ticket) if ticket else None
    if name.startswith("github.pr."):
        return partial(_webhook, name.removeprefix("github.pr."))
    # `orchestrator.worker.pr_created` is the later spelling of `worker-pr-created`.
    flat = re.sub("[._]", "-", name)
    return _MEANINGS.get(flat) or _MEANINGS.get(flat.removeprefix("orchestrator-"))


def _enter(status: str, line: Line) -> list[Fact]:
    return line.mark(marks.STATUS, status)


def _status_change(line: Line) -> list[Fact]:
    status = code(line.payload.get("to"))
    found = line.mark(marks.STATUS, status, code(line.payload.get("from"))) if status else []
    if status == "pr-created":
        return found + _pull_opened(line)
    return found + (_pull_merged(line) if status == "merged" else line.pull(Witness.EVENT))


def _status_changes(line: Line) -> list[Fact]:
    """The event is written minutes late, for several tickets at once."""
    found: list[Fact] = []
    for change in listed(line.payload.get("changes")):
        context = replace(line.context, ticket=to_ticket(change.get("worker")) or line.context.ticket)
        found += _status_change(Line(context, maybe_micros(change.get("ts")), change, None, None))
    return found


def _phase_event(phase: str, verb: str, ticket: str, line: Line) -> list[Fact]:
    line.context = replace(line.context, ticket=ticket)
    if (phase, verb) == ("dispatch", "launched"):
        launched = code(line.payload.get("target_phase"))
        return line.mark(marks.LAUNCH, launched, None, line.at_us) if launched else []
    if phase in _NOT_PHASES or verb not in (*_OUTCOMES, "park"):
        return []
    if verb == "park":
        line.context = replace(line.context, phase=phase)
        return line.mark(marks.WAIT)
    # An unknown name may be a new phase or a new part of the daemon, so it can end a visit but never make one.
    duration = _is_duration(str(line.payload.get("duration_seconds"))) if phase in marks.PHASES else None
    started_us = line.at_us - round(float(duration[0]) * 1e6) if duration and line.at_us else None
    return line.mark(marks.END, verb, phase, started_us)


def _attention(line: Line) -> list[Fact]:
    return line.mark(marks.WAIT) if marks.awaits_person(line.payload.get("attentionType")) else []


def _orchestrator_end(line: Line) -> list[Fact]:
    return [RunMark(replace(line.context, ticket=None), line.at_us, marks.ORCHESTRATOR_END)]


def _pull_opened(line: Line) -> list[Fact]:
    # It states no state: an opening that is replayed after the close must not reopen the pull request.
    return line.pull(Witness.EVENT, opened_us=line.at_us)


def _pull_merged(line: Line, witness: Witness = Witness.WORKER) -> list[Fact]:
    stated_us = maybe_micros(line.payload.get("mergedAt"))
    return line.pull(witness if stated_us else Witness.EVENT, state="merged", merged_us=stated_us or line.at_us)


def _webhook(named_action: str, line: Line) -> list[Fact]:
    """Every action on a merged pull request says `merged`, and for a while each was named `github.pr.merged`."""
    action = line.payload.get("action") or named_action
    merged = line.payload.get("merged", named_action == "merged")
    if maybe_micros(line.payload.get("mergedAt")) or (merged is True and action in ("closed", "merged")):
        return _pull_merged(line, Witness.GITHUB) + (_pull_opened(line) if action == "opened" else [])
    if action == "closed":
        return line.pull(Witness.EVENT, state="closed", closed_us=line.at_us)
    if action == "reopened":
        return line.pull(Witness.EVENT, state="open")
    if action in ("ready_for_review", "synchronize"):  # it exists, though its opening may predate the log
        return line.pull(Witness.EVENT)
    return _pull_opened(line) if action == "opened" else []


def _session(line: Line) -> list[Fact]:
    """Ties Catalyst's own session to the run."""
    payload, context = line.payload, line.context
    line.context = replace(
        context,
        orchestrator=context.orchestrator or foreign_id(payload.get("workflow") or payload.get("orchestrator")),
        phase=skill_phase(payload.get("skill")),
    )
    own_session = line.own_session or payload.get("session_id")
    return line.mark(marks.SESSION, own_session) if is_own_session(own_session) else []


def _worker_session(line: Line) -> list[Fact]:
    session, phase = foreign_id(line.payload.get("session_id")), word(line.payload.get("phase"))
    line.context = replace(line.context, session=session, phase=phase)
    return []


def _session_cost(line: Line) -> list[Fact]:
    """The status line's running total. Several of Catalyst's sessions may report one Claude session's."""
    cost = to_nano(msgspec.convert(line.payload.get("cost_usd"), Dollars | None, strict=False))
    session, at_us = line.context.session, line.at_us
    if cost is None or not session:
        return []
    # Readings of one second are put in rising order, or they could pass for a restart.
    return [Rollup(line.context, at_us, "status-line", session, f"{at_us}:{cost}", cost_nano=cost, position=cost)]


_MEANINGS: dict[str, Meaning] = {
    "worker-dispatched": partial(_enter, "dispatched"),
    "worker-done": partial(_enter, "done"),
    "worker-stalled": partial(_enter, "stalled"),
    **dict.fromkeys(("worker-failed", "worker-launch-failed"), partial(_enter, "failed")),
    **dict.fromkeys(("worker-status-change", "worker-status-terminal"), _status_change),
    "worker-phase-advanced": _status_changes,
    "worker-pr-created": _pull_opened,
    "worker-pr-merged": _pull_merged,
    "verification-failed": lambda line: line.mark(marks.VERIFICATION_FAILED),
    "attention-raised": _attention,
    "attention-resolved": lambda line: line.mark(marks.RESUME),
    **dict.fromkeys(("orchestrator-completed", "orchestrator-failed"), _orchestrator_end),
    **dict.fromkeys(("orchestrator-archived", "archive"), _orchestrator_end),
    **dict.fromkeys(("session-started", "session-ended", "session-phase", "agent-checkin"), _session),
    **dict.fromkeys(("session-pr-opened", "pr-opened"), lambda line: _session(line) + _pull_opened(line)),
    **dict.fromkeys(("worker-session-started", "worker-session-resumed", "worker-session-stopped"), _worker_session),
    "session-context": _session_cost,
}
