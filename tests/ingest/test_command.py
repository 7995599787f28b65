"""Labels, standard input and the command's own options."""

import gzip
import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from telemetry.cli import run
from tests.ingest.records import aged, as_lines, events, query, rejects, reply, stored
from tests.waiting import wait_for


@pytest.fixture
def command(fleet, capsys, monkeypatch):
    def call(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = run(["ingest", *map(str, args), "--db", str(fleet.db), "--config", str(fleet.config)])
        return status, *capsys.readouterr()

    return call


def test_json_counts_and_strict(fleet, command):
    fleet.write("log.jsonl", as_lines(events(1, 2)) + b"oops\n")
    fleet.write("notes.txt", "hello")
    status, out, err = command(fleet.root, "--json", "--strict")
    assert status == 1
    assert json.loads(out).items() >= {"files": 1, "added": 2, "rejected": 1, "skipped": 1}.items()
    assert "rejects" in err
    said = "Files: 1, plus 1 of no known kind. Rows added: 0. Rejected: 0.\n"
    assert command(fleet.root, "--strict") == (0, said, "")
    assert command(fleet.root, "--format", "csv")[1].split() == ["files,added,rejected,skipped", "1,0,0,1"]


def test_a_terminal_gets_a_progress_bar(fleet, command, monkeypatch):
    fleet.write("log.jsonl", events(1))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Reading" in command(fleet.root)[2]


def test_labels_belong_to_the_files_named_with_them(fleet, command):
    def teams():
        return fleet.column("spend", "team", "output_tokens")

    mine = aged(fleet.write("mine.jsonl", [reply(1)]))
    fleet.write("other.jsonl", [reply(2, 1, session="s-2")])
    command(fleet.root)
    command(mine, "--label", "team=red")
    assert teams() == {"red": 10, "(unattributed)": 1}
    fleet.append("mine.jsonl", [reply(3, session="s-3")])
    command(fleet.root)
    assert teams() == {"red": 20, "(unattributed)": 1}
    command(mine, "--label", "site=oslo")
    assert teams() == {"(unattributed)": 21}


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_standard_input_is_read_once_and_its_last_line_is_final(fleet, command, packed):
    content = packed(as_lines(events(1, 1, 2)) + b'{"ts":')
    assert [json.loads(command("-", "--json", stdin=content)[1])["added"] for _ in range(2)] == [3, 0]
    assert (stored(fleet), rejects(fleet)) == ([1, 1, 2], [(4, "not valid JSON")])
    assert query(fleet, "select file from rejects") == [("<stdin>",)]
    assert query(fleet, "select count(*) from occurrences") == [(0,)]


def test_a_streams_labels_leave_those_of_earlier_streams(fleet, command):
    command("-", "--label", "team=red", stdin=as_lines([reply(1)]))
    command("-", "--label", "team=blue", stdin=as_lines([reply(2, 5, session="s-2")]))
    assert fleet.column("spend", "team", "output_tokens") == {"red": 10, "blue": 5}


def test_standard_input_may_be_empty_but_not_unknown(command):
    assert command("-")[0] == 0
    status, _, err = command("-", stdin=b"hello\n")
    assert status == 2
    assert "<stdin> is of no kind" in err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_streams_are_live_and_count_apart(fleet):
    fleet.ingest()
    paths = [fleet.folder / name for name in "ab"]
    for path in paths:
        os.mkfifo(path)
    with ThreadPoolExecutor() as threads:
        running = [threads.submit(fleet.ingest, path) for path in paths]
        with paths[0].open("wb", buffering=0) as one, paths[1].open("wb", buffering=0) as other:
            one.write(as_lines(events(1)))
            wait_for(lambda: stored(fleet) == [1])
            other.write(as_lines(events(1, 2)))
            wait_for(lambda: stored(fleet) == [1, 2])
            one.write(as_lines(events(1)))
            wait_for(lambda: stored(fleet) == [1, 1, 2])
    assert sum(each.result().added for each in running) == 3
