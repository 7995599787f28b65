"""Claude Code's log batches, as a Collector saves them: the same requests as JSON lines and as protobuf frames."""

import random
from pathlib import Path
from typing import Any

import msgspec
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from benchmarks.inputs.fleet import DAY, END, MODELS, PROJECTS, TOOLS, Ledger, hex_id, iso, new_uuid, usage

JSON_LINES, PROTOBUF_FRAMES = "logs.jsonl", "logs.pb"
_TURNS_PER_BATCH, _RECORDS_PER_TURN = 128, 4  # a busy exporter sends full batches, of 512 records by default
_VALUE_KINDS = {str: "stringValue", int: "intValue", float: "doubleValue"}


class _Session:
    def __init__(self, rng: random.Random, number: int, at: int) -> None:
        self.rng, self.at, self.sequence = rng, at, 0
        project = PROJECTS[number % len(PROJECTS)]
        chosen = {"worker.ticket": f"{project}-{number + 1}", "team.id": project.lower()}
        self.resource = {"service.name": "claude-code", "service.version": "2.1.219", "os.type": "linux", **chosen}
        self.standard = chosen | {
            "user.id": hex_id(rng, 64),
            "session.id": new_uuid(rng),
            "organization.id": new_uuid(rng),
            "user.email": f"dev{number % 20}@example.com",
            "user.account_uuid": new_uuid(rng),
            "terminal.type": "tmux",
        }

    def batch(self, ledger: Ledger) -> dict[str, Any]:
        records = [record for _ in range(_TURNS_PER_BATCH) for record in self._turn(ledger)]
        scoped = {"scope": {"name": "com.anthropic.claude_code.events", "version": "2.1.219"}, "logRecords": records}
        return {"resourceLogs": [{"resource": {"attributes": _pairs(self.resource)}, "scopeLogs": [scoped]}]}

    def _turn(self, ledger: Ledger) -> list[dict[str, Any]]:
        rng = self.rng
        self.at += rng.randrange(2, 60)
        used = usage(rng, rng.choice(MODELS))
        ledger.add(self.at, used)
        *counts, cost_nano = used.measures()
        names = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens")
        reply = {"model": used.model, "request_id": f"req_{hex_id(rng, 24)}", "query_source": "sdk"}
        spent = dict(zip(names, counts, strict=True)) | {"cost_usd": cost_nano / 1e9}
        call = {"tool_name": rng.choice(TOOLS), "tool_use_id": f"toolu_{hex_id(rng, 24)}"}
        return [
            self._record("api_request", reply | spent | {"duration_ms": rng.randrange(9000), "speed": "normal"}),
            self._record("assistant_response", reply | {"response_length": used.output * 4, "response": "<REDACTED>"}),
            self._record("tool_decision", call | {"decision": "accept", "source": "config"}),
            self._record("tool_result", call | {"success": "true", "duration_ms": str(rng.randrange(900))}),
        ]

    def _record(self, name: str, own: dict[str, Any]) -> dict[str, Any]:
        self.sequence += 1
        event = {"event.name": name, "event.timestamp": iso(self.at), "event.sequence": self.sequence}
        return {
            "timeUnixNano": str(self.at * 10**9),
            "observedTimeUnixNano": str(self.at * 10**9),
            "body": {"stringValue": f"claude_code.{name}"},
            "attributes": _pairs(self.standard | event | own),
        }


def write(folder: Path, records: int) -> dict[str, Any]:
    rng, ledger = random.Random(3), Ledger()
    batches = max(1, records // (_TURNS_PER_BATCH * _RECORDS_PER_TURN))
    with (folder / JSON_LINES).open("wb") as lines, (folder / PROTOBUF_FRAMES).open("wb") as frames:
        for number in range(batches):
            batch = _Session(rng, number, END - 8 * DAY + 7 * DAY * number // batches).batch(ledger)
            lines.write(msgspec.json.encode(batch) + b"\n")
            body = ParseDict(batch, ExportLogsServiceRequest()).SerializeToString()
            frames.write(len(body).to_bytes(4) + body)
    return {"records": batches * _TURNS_PER_BATCH * _RECORDS_PER_TURN, "spend": ledger.rows()}


def bodies(path: Path) -> list[bytes]:
    """The requests in either file, as a client would post them."""
    if path.name == JSON_LINES:
        return path.read_bytes().splitlines()
    with path.open("rb") as frames:
        return [frames.read(int.from_bytes(length)) for length in iter(lambda: frames.read(4), b"")]


def _pairs(attributes: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": {_VALUE_KINDS[type(value)]: value}} for key, value in attributes.items()]
