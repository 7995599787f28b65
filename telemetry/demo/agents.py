"""The story as Claude Code, Codex and Castellan would have written it down."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from telemetry.demo.files import Record, new_id, stamp, write
from telemetry.demo.story import MINUTE, Run, Stay

_OPUS, _SONNET, _HAIKU, _GPT = "claude-opus-4-8", "claude-sonnet-4-6", "claude-haiku-4-5", "gpt-5.4"
_TOOLS = ("Read", "Read", "Read", "Grep", "Edit", "Edit", "Bash", "Bash", "mcp__linear__get_issue")
_FAILURE_RATES = {"Bash": 0.15, "Edit": 0.05}
_SECONDS_PER_REQUEST = 100


@dataclass
class Session:
    id: str
    directory: str
    branch: str | None


def write_sessions(root: Path, random: Random, runs: list[Run], chats: list[Stay]) -> None:
    """A session for each status run, each pipeline phase and each chat."""
    for run in runs:
        for stays in [[stay] for stay in run.stays] if run.project.pipeline else [run.stays]:
            session = Session(new_id(random), run.directory, run.branch)
            if run.project.key == "DATA" and stays[0].phase == "implement":
                _write_rollout(root / "codex", random, session, _request_times(stays[0], run.last_seen))
            else:
                _write_transcript(root / "claude", random, session, stays, run.last_seen)
    for chat in chats:
        session = Session(new_id(random), "/srv/fleet/scratch", None)
        _write_transcript(root / "claude", random, session, [chat], chat.start)


def _request_times(stay: Stay, last_seen: int) -> range:
    """Counted back from the end of the work, so that a running agent has just made one."""
    end = stay.wait[0] if stay.wait else stay.end or last_seen
    return range(end - 5, stay.start, -_SECONDS_PER_REQUEST)[::-1]


def _write_transcript(root: Path, random: Random, session: Session, stays: list[Stay], last_seen: int) -> None:
    folder = root / "projects" / session.directory.replace("/", "-")
    common = {"sessionId": session.id, "cwd": session.directory, "gitBranch": session.branch}
    lines: list[Record] = []
    for stay in stays:
        times = _request_times(stay, last_seen)
        lines += _conversation(random, common, _OPUS if stay.phase.startswith(("plan", "impl")) else _SONNET, times)
        if stay.end and times:
            turn = {"type": "system", "subtype": "turn_duration", "durationMs": 1000 * (times[-1] - stay.start)}
            lines.append({**common, **turn, "timestamp": stamp(times[-1]), "uuid": new_id(random)})
        if stay.phase.startswith("research"):
            subagent = _conversation(random, {**common, "isSidechain": True}, _HAIKU, times)
            write(folder / session.id / "subagents" / "agent-explore.jsonl", subagent)
    write(folder / f"{session.id}.jsonl", lines)


def _conversation(random: Random, common: Record, model: str, times: range) -> Iterator[Record]:
    cached = random.randint(30_000, 60_000)
    for at in times:
        key, tool, written = f"{random.getrandbits(80):020x}", random.choice(_TOOLS), random.randint(1500, 9000)
        usage = {
            "input_tokens": random.randint(3, 400),
            "output_tokens": random.randint(300, 3500),
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": written,
        }
        cached = min(cached + written, 170_000)
        call = {"type": "tool_use", "id": f"toolu_{key}", "name": tool}
        message = {"id": f"msg_{key}", "model": model, "content": [call], "usage": usage}
        yield {**common, "type": "assistant", "timestamp": stamp(at), "requestId": f"req_{key}", "message": message}
        failed = random.random() < _FAILURE_RATES.get(tool, 0.01)
        outcome = {"type": "tool_result", "tool_use_id": f"toolu_{key}", "is_error": failed}
        yield {**common, "type": "user", "timestamp": stamp(at + 2), "message": {"content": [outcome]}}


def _write_rollout(root: Path, random: Random, session: Session, times: range) -> None:
    def line(at: int, kind: str, **payload: object) -> Record:
        return {"timestamp": stamp(at), "type": kind, "payload": payload}

    lines = [
        line(times[0], "session_meta", id=session.id, cwd=session.directory, git={"branch": session.branch}),
        line(times[0], "turn_context", turn_id=new_id(random), model=_GPT),
    ]
    total: Counter[str] = Counter()
    cached = 30_000
    for at in times:
        prompt, call_id = min(cached + random.randint(3000, 12_000), 250_000), new_id(random)
        usage = {"input_tokens": prompt, "cached_input_tokens": cached, "output_tokens": random.randint(400, 4000)}
        total.update(usage)
        cached, info = prompt, {"last_token_usage": usage, "total_token_usage": dict(total)}
        lines += [
            line(at, "response_item", type="function_call", name="exec_command", call_id=call_id),
            line(at, "event_msg", type="exec_command_end", call_id=call_id, exit_code=int(random.random() < 0.1)),
            line(at, "event_msg", type="token_count", info=info),
        ]
    write(root / "sessions" / f"rollout-{session.id}.jsonl", lines)


def write_castellan(root: Path, random: Random, starts: list[int]) -> None:
    """Episodes of half an hour, as copies of the status file that were taken while each ran."""
    for start in starts:
        cents = 0
        for tick in range(4):
            at = start + tick * 10 * MINUTE
            cents += random.randint(10, 25) if tick == 0 else random.randint(20, 70)
            vitals = {
                "circulation_score": round(random.uniform(0.6, 0.95), 2),
                "deferred_ratio": round(random.uniform(0, 0.25), 2),
                "cold_zone_count": random.choice((0, 0, 0, 1, 2)),
                "pane_pulse": round(random.uniform(0.2, 0.7), 2),
            }
            cost = {"usd": cents / 100, "tokens": cents * 430}
            status = {"schema_version": 1, "written_at": stamp(at), "vitals": vitals, "session_cost": cost}
            write(root / f"statusline-{at}.json", [status])
