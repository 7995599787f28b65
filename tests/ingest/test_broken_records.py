import gzip
import json

import msgspec
import pytest

from telemetry.errors import TelemetryError
from telemetry.ingest import documents, limits, lines
from telemetry.ingest.parsing import describe
from telemetry.sources.catalyst.events import EventLog
from tests.ingest.records import aged, as_lines, event, events, query, rejects, stored

ONE, TWO = as_lines(events(1)), as_lines(events(2))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"ts":"2026-06-01T09:05:00Z","orchestrat', "not valid JSON"),
        (b'{"ts":"2026-06-01T0' + ONE.strip(), "not valid JSON"),
        (b"plain words", "not valid JSON"),
        (b"[1, 2, 3]", "not a JSON object"),
        (b"null", "not a JSON object"),
        (as_lines([event(detail={"n": float("nan")})]).strip(), "NaN or Infinity, which JSON does not allow"),
        (b'{"detail":' + b"[" * 10**6 + b"]" * 10**6 + b"}", "the JSON is nested too deeply"),
    ],
    ids=range(7),
)
def test_a_broken_line_costs_itself_alone(fleet, line, cause):
    fleet.write("log.jsonl", ONE + line + b"\n" + TWO)
    assert fleet.ingest().rejected == 1
    assert (stored(fleet), rejects(fleet)) == ([1, 2], [(2, cause)])
    query(fleet, "delete from cursors")
    assert fleet.ingest().rejected == 0


@pytest.mark.parametrize("first", [b'{"ts":"2026",', b'09:00:00Z"}', b"[INFO] starting", b'{"note":1}'])
def test_the_kind_is_found_past_a_bad_first_line(fleet, first):
    fleet.ingest(fleet.write("log.jsonl", first + b"\n" + ONE + TWO))
    assert stored(fleet) == [1, 2]
    assert [line for line, _ in rejects(fleet)] == [1]


def test_a_broken_element_of_a_document_costs_itself_alone(fleet):
    text = json.dumps([event("run-1"), event("run-2", detail={"a": [{"b": 1}]}), event("run-3")], indent=2)
    fleet.write("log.json", text.replace('"run-2"', "run-2"))
    fleet.ingest()
    assert (stored(fleet), rejects(fleet)) == ([1, 3], [(8, "not valid JSON")])


def test_a_cut_document_keeps_its_whole_elements(fleet):
    aged(fleet.write("log.json", json.dumps(events(1, 2, 3))[:-20]))
    fleet.ingest()
    assert (stored(fleet), rejects(fleet)) == ([1, 2], [(1, "not valid JSON")])


def test_any_failure_of_a_parser_costs_one_record_and_quotes_nothing(fleet, monkeypatch):
    parse = EventLog.parse

    def fragile(self, record, origin):
        yield from parse(self, record, origin)
        if b"run-2" in record:
            raise KeyError("SECRET")

    monkeypatch.setattr(EventLog, "parse", fragile)
    fleet.write("log.jsonl", events(1, 2, 3))
    fleet.ingest()
    assert (stored(fleet), rejects(fleet)) == ([1, 3], [(2, "the record has an unexpected shape (KeyError)")])


class Tagged(msgspec.Struct, tag="one", forbid_unknown_fields=True):
    counts: dict[str, int] = {}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"type": "SECRET"}', "a value is not of the expected form"),
        ('{"SECRET - at `$.SECRET": 1}', "a value is not of the expected form"),
        ('{"counts": {"SECRET": "SECRET"}}', "Expected `int`, got `str` at `$.counts[...]`"),
    ],
)
def test_a_cause_keeps_only_our_own_words(record, cause):
    with pytest.raises(msgspec.ValidationError) as raised:
        msgspec.json.decode(record, type=Tagged)
    assert describe(raised.value) == cause


def test_an_overlong_line_is_one_reject(fleet, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 300_000)
    fleet.write("log.jsonl", [event("run-1"), event("run-9", detail={"x": "y" * 900_000}), event("run-2")])
    fleet.ingest()
    fleet.append("log.jsonl", events(3))
    fleet.ingest()
    assert (stored(fleet), rejects(fleet)) == ([1, 2, 3], [(2, "the record is longer than 128 MB")])


def test_an_overlong_value_of_a_document_is_one_reject(fleet, monkeypatch):
    monkeypatch.setattr(documents, "MAX_RECORD_BYTES", 300_000)
    huge = event("run-9", detail={"x": ["y" * 100] * 9_000})
    fleet.write("log.json", json.dumps([event("run-1"), huge, event("run-2")], indent=2))
    fleet.ingest()
    assert (stored(fleet), rejects(fleet)) == ([1, 2], [(8, "the record is longer than 128 MB")])


def test_a_decompression_bomb_is_cut_off(fleet, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 100_000)
    fleet.write("log.gz", gzip.compress(ONE + b" " * 20_000_000 + TWO))
    fleet.ingest()
    assert stored(fleet) == [1]
    assert rejects(fleet) == [(2, "the file expands more than 200 times; unpack it to read on")]


def test_a_damaged_database_is_a_remark_in_a_folder_and_an_error_by_itself(fleet):
    path = fleet.write("catalyst.db", b"SQLite format 3\0" + b"x" * 5000)
    fleet.write("log.jsonl", events(1))
    assert [remark.code for remark in fleet.ingest().remarks] == ["unreadable_files"]
    assert stored(fleet) == [1]
    with pytest.raises(TelemetryError, match=r"Cannot read .*catalyst\.db"):
        fleet.ingest(path)
