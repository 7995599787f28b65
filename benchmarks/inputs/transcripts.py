"""Claude Code transcripts: about 9 KB a request, two lines a reply, and one session in ten resumed from another."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.inputs.fleet import DAY, END, MODELS, PROJECTS, TOOLS, Ledger, Usage, hex_id, iso, new_uuid, usage

_WORDS = ("def", "return", "import", "value", "path", "for", "in", "error", "==", "(", "):", "\n", "\t", '"name"', "é")
_MEAN_WORDS = 232


class _Session:
    def __init__(self, rng: random.Random, texts: list[str], number: int, at: int) -> None:
        self.rng, self.texts, self.at = rng, texts, at
        self.id, self.parent = new_uuid(rng), "null"
        project = PROJECTS[number // 3 % len(PROJECTS)]
        ticket = f"{project}-{number // 3 + 1}"
        self.directory = f"/home/dev/wt/{project.lower()}/{ticket}"
        self.head = (
            f'"isSidechain":false,"userType":"external","cwd":"{self.directory}","sessionId":"{self.id}",'
            f'"version":"2.1.219","gitBranch":"{ticket}"'
        )

    def lines(self, requests: int, ledger: Ledger) -> Iterator[str]:
        rng = self.rng
        main_model = rng.choice(MODELS[:2])
        yield self._line(f'"type":"user","message":{{"role":"user","content":"Fix it.{self._text()}"}}')
        for _ in range(requests):
            self.at += rng.randrange(2, 60)
            used = usage(rng, MODELS[2] if rng.random() < 0.1 else main_model)
            ledger.add(self.at, used)
            call_id = f"toolu_{hex_id(rng, 24)}"
            yield from self._reply(used, call_id)
            result = self._text() + self._text()
            block = f'{{"tool_use_id":"{call_id}","type":"tool_result","content":"{result}","is_error":false}}'
            yield self._line(
                f'"type":"user","message":{{"role":"user","content":[{block}]}},"toolUseResult":{{"stdout":"{result}"}}'
            )

    def _reply(self, used: Usage, call_id: str) -> Iterator[str]:
        """A line for each content block. Only the last has the final count of output."""
        rng = self.rng
        reply_id, request_id = hex_id(rng, 24), hex_id(rng, 24)
        blocks = [f'{{"type":"{kind}","{kind}":"{self._text()}"}}' for kind in ("thinking", "text")[: rng.randrange(3)]]
        blocks.append(
            f'{{"type":"tool_use","id":"{call_id}","name":"{rng.choice(TOOLS)}","input":{{"command":"{self._text()}"}}}}'
        )
        for block in blocks:
            output, stop = (used.output, '"tool_use"') if block is blocks[-1] else (3, "null")
            yield self._line(
                f'"message":{{"model":"{used.model}","id":"msg_{reply_id}","type":"message","role":"assistant",'
                f'"content":[{block}],"stop_reason":{stop},"usage":{{"input_tokens":{used.input},'
                f'"cache_creation_input_tokens":{used.write_5m + used.write_1h},'
                f'"cache_read_input_tokens":{used.cache_read},"cache_creation":{{'
                f'"ephemeral_5m_input_tokens":{used.write_5m},"ephemeral_1h_input_tokens":{used.write_1h}}},'
                f'"output_tokens":{output},"service_tier":"standard"}}}},'
                f'"requestId":"req_{request_id}","type":"assistant"'
            )

    def _line(self, fields: str) -> str:
        parent, self.parent = self.parent, f'"{new_uuid(self.rng)}"'
        moment = iso(self.at).replace("Z", ".000Z")
        return f'{{"parentUuid":{parent},{self.head},{fields},"uuid":{self.parent},"timestamp":"{moment}"}}\n'

    def _text(self) -> str:
        return self.rng.choice(self.texts)


def write(folder: Path, requests: int, days: int, padded: bool) -> dict[str, Any]:
    """Without padding, prompts and tool results are all but empty."""
    rng, ledger = random.Random(1), Ledger()
    texts = [_escaped_text(rng) for _ in range(4096)] if padded else [" "]
    left, number, before, before_id = requests, 0, "", ""
    while left:
        start = END - DAY - days * DAY * left // requests
        session, count = _Session(rng, texts, number, start), min(left, rng.randint(20, 180))
        own = "".join(session.lines(count, ledger))
        copied = before.replace(before_id, session.id) if number % 10 == 1 else ""
        path = folder / "projects" / session.directory.replace("/", "-") / f"{session.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((copied + own).encode())
        left, number, before, before_id = left - count, number + 1, own, session.id
    return {"requests": requests, "sessions": number, "spend": ledger.rows()}


def _escaped_text(rng: random.Random) -> str:
    words = rng.choices(_WORDS, k=int(rng.expovariate(1 / _MEAN_WORDS)))
    return json.dumps(" ".join(words), ensure_ascii=False)[1:-1]
