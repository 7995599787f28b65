"""A marker goes wherever a source can carry content or a credential, and must reach no file and no message."""

import json
import re
import sys
import zipfile

import duckdb

from telemetry.store.connect import reading
from tests.faults.samples import (
    CONFIG,
    DATABASE,
    NOW,
    SAMPLES,
    ask,
    export_all,
    numbered,
    questions,
    rewritten,
    write_database,
)
from tests.ingest.records import aged, query
from tests.pull.servers import GitHubServer, SessionsServer, rest_review
from tests.sources import catalyst_records as catalyst
from tests.sources.otlp import exports as otlp

MARKER = "zebracanary"
KEY = f"sk-ant-api03-{MARKER}"
TEXTS = (MARKER, f"Please ask {MARKER} about it.", KEY)
# Keys under which some source writes what a person, a model or a tool said, or a credential.
TEXT_KEYS = (
    *("prompt", "user_prompt", "response", "body", "arguments", "output", "error", "tool_input", "tool_parameters"),
    *("api_key", "GITHUB_TOKEN", "authorization", "password", "instructions"),
)
PAYLOAD_KEYS = (
    *("text", "thinking", "content", "input", "result", "toolUseResult", "summary", "title", "goal", "description"),
    *("reason", "failure_reason", "failureReason", "lastPrompt", "stdout", "command", "env", "comment", "message"),
)
OTEL_KEYS = (
    *("process.command_args", "process.command_line", "container.command_args", "http.request.header.authorization"),
    *("gen_ai.input.messages", "gen_ai.system_instructions", "gen_ai.tool.call.result", "response.model_output"),
)
ADDRESSES = (
    f"https://ada:{MARKER}@github.com/acme/shop/pull/7",
    f"https://ada:a/{MARKER}@github.com/acme/shop/pull/7",
    f"https://github.com/acme/shop/pull/7?access_token={MARKER}",
)


def carriers(text):
    """The text under every such key, and inside a tool's input under keys that are read elsewhere and as a key."""
    inner = {"id": text, "type": text, "status": text, "to": text, "name": text}
    nested = {"toolInput": inner | {text: 1}, "args": [inner | {text: True}], "request": inner, KEY: 1, TEXTS[1]: 1}
    return dict.fromkeys(TEXT_KEYS + PAYLOAD_KEYS, text) | nested


def planted(sample, text, address):
    def plant(value):
        if isinstance(value, str) and value.startswith("https://github.com"):
            return address
        if isinstance(value, list) and value and "key" in value[0]:  # OTLP's attributes
            return value + otlp.pairs(dict.fromkeys(TEXT_KEYS + OTEL_KEYS, text) | {"remote": address, "note": KEY})
        if not isinstance(value, dict) or any(
            re.match(r"PAY-|wave|claude-|implementing|\w+Value", key) for key in value
        ):
            return value
        if "team" in value or not value:  # a resource, whose other keys are labels
            return value | dict.fromkeys(TEXT_KEYS, text) | {"remote": address, "note": KEY}
        if "timeUnixNano" in value:
            return value | {"body": otlp.value(text), "events": [{"name": text}]}
        return carriers(text) | {"repository": address, "action": KEY} | value

    return rewritten(sample, plant)


def broken_lines(line, text):
    yield from (line[:-9], text, json.dumps([text]), json.dumps({text: text}), f'{{"{text}": NaN}}')
    yield re.sub(r'(_tokens|_usd|Value|USD)": [^,}]+', rf'\1": "{text}"', line)
    yield re.sub(r'"2026-[^"]+"', json.dumps(f"{text} ago"), line)


def feed_files(fleet):
    for number, (text, address) in enumerate(zip(TEXTS, ADDRESSES, strict=True), 1):
        for name, sample in SAMPLES.items():
            records = planted(numbered(sample, number), text, address)
            fleet.write(f"sound/{name}-{number}.jsonl", records)
            lines = [json.dumps(record) for record in records]
            broken = (each for line in lines if "Value" not in line for each in broken_lines(line, text))
            aged(fleet.write(f"broken/{name}-{number}.jsonl", "\n".join([lines[0], *broken, lines[0][:-9]])))
        bodies = map(otlp.as_protobuf, [otlp.logs(otlp.event("user_prompt", prompt=text), resource={"a": KEY})])
        fleet.write(f"sound/frames-{number}", otlp.frames(*bodies))
        fleet.write(f"sound/comms-{number}.jsonl", [catalyst.flat(0, "comms.message.posted", **carriers(text))])
    rows = numbered(DATABASE, 9)
    rows["sessions"]["label"], rows["session_prs"]["pr_url"] = MARKER, ADDRESSES[0]
    write_database(fleet.root / "sound/catalyst.db", [rows])
    assert ask(fleet, "ingest", fleet.root) == 0
    assert query(fleet, "select file, cause from rejects where file like '%sound%'") == []
    assert query(fleet, "select count(*) from rejects")[0][0] > 100


def feed_apis(fleet, monkeypatch):
    with SessionsServer() as orca, GitHubServer() as github:
        orca.key = KEY
        places = {"ORCA_REGISTRY_URL": orca.url, "GITHUB_API_URL": github.url, "TELEMETRY_WEBHOOK": f"{orca.url}/{KEY}"}
        for name, value in (places | {"ORCA_API_KEY": KEY, "GH_TOKEN": KEY, "no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        for number, (text, address) in enumerate(zip(TEXTS, ADDRESSES, strict=True), 1):
            metadata = dict.fromkeys(TEXT_KEYS, text) | {"remote": address, "note": KEY}
            resource = {"type": "github_repository", "url": address, "authorization_token": text}
            orca.session(f"s{number}", metadata=metadata, resources=[resource], **carriers(text))
            orca.session(f"broken{number}", usage={"input_tokens": text})
            for kind in ("user.message", "agent.tool_use", "agent.tool_result", "session.error"):
                orca.event(f"s{number}", kind, "09:00", **carriers(text) | {"error": {"message": text}})
            orca.span(f"s{number}", "09:01", input_tokens=text)
            github.pull(number, "02:00", **carriers(text))
            github.pull(number + 10, "02:00", created_at=text)
            github.reviews[number].append(rest_review(number, "bo", "02:00", **carriers(text)))
        for server, command in ((orca, ["pull", "orca"]), (github, ["pull", "github", "acme/shop"])):
            server.fail("", 401, body={"message": KEY, "error": {"message": KEY}})
            assert (ask(fleet, *command), ask(fleet, *command)) == (2, 0)
        assert ask(fleet, "check", "--now", NOW) == 1
        monkeypatch.delenv("TELEMETRY_WEBHOOK")


def contents(path):
    if path.suffix == ".parquet":
        with duckdb.connect() as duck:
            return repr(duck.execute("from read_parquet(?)", [str(path)]).fetchall()).encode()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return b"".join(map(book.read, book.namelist()))
    return path.read_bytes()


def test_a_marker_reaches_no_file_and_no_message(fleet, scratch_home, monkeypatch, capsys, caplog):
    fleet.configure(CONFIG)
    fleet.store()
    with reading(fleet.db) as reader:  # while it reads, the write-ahead log keeps every page that is written
        reader.execute("select * from settings").fetchall()
        feed_files(fleet)
        feed_apis(fleet, monkeypatch)
        for question in questions(fleet):
            assert ask(fleet, *question) in (0, 1)
        export_all(fleet)
        written = [path for folder in (fleet.folder, scratch_home) for path in folder.rglob("*") if path.is_file()]
        found = {path.name: contents(path) for path in written if fleet.root not in path.parents}
    assert all(found[name] for name in ("store.db-wal", "store.db-alerts", "statement.xlsx"))
    found["messages"] = "".join([*capsys.readouterr(), caplog.text]).encode()
    leaks = {name: set(re.findall(rb"(?i)[ -~]{0,40}%b" % MARKER.encode(), data)) for name, data in found.items()}
    assert {name: places for name, places in leaks.items() if places} == {}


ESCAPES = "\x1b]0;x\x07\x1b[2J\x9b1m\u202e"


def test_terminal_escapes_in_names_stay_text_in_every_command(fleet, capsys, monkeypatch):
    def mark(value):
        is_name = isinstance(value, str) and re.match(
            r"/w/|claude-(opus|haiku)|web|zoë|build|pay-|Bash|ada|impl|\w+-1$", value
        )
        return value + ESCAPES if is_name else value

    fleet.configure(CONFIG.replace("prüfung", json.dumps(ESCAPES)[1:-1]))
    for name, sample in SAMPLES.items():
        aged(fleet.write(f"{name}{ESCAPES}", rewritten(numbered(sample, 2), mark)))
    fleet.append(f"otel{ESCAPES}", "broken\n")
    failures = [["ingest", fleet.write(f"unknown{ESCAPES}", "?")], ["report", ESCAPES], ["sql", f"select {ESCAPES}"]]
    shown = 0
    for question in [["ingest", fleet.root], *questions(fleet), *failures]:
        # CSV is data, and stays exact unless it goes to a terminal.
        monkeypatch.setattr(sys.stdout, "isatty", lambda question=question: "export" in question)
        ask(fleet, *question)
        printed = "".join(capsys.readouterr())
        assert not re.search("[\x1b\x07\x9b\u202e]", printed), question
        shown += r"\x1b[2J" in printed
    assert shown > 15
