"""Files as people save them give what a clean one gives."""

import gzip
import json

import pytest

from telemetry.ingest import lines
from telemetry.ingest.content import zstd
from tests.ingest.records import as_lines, event, events, query, rejects, reply, signal, snapshot_statuses, stored

RECORDS = [event("run-1", detail={"by": "Zoë"}), *events(2, 2, 3)]
CLEAN = as_lines(RECORDS)
TEXT = CLEAN.decode()
FORMS = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "a mark on each line": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(True)),
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "PowerShell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": TEXT.encode("utf-16-be"),
    "UTF-32": TEXT.encode("utf-32"),
    "empty lines": b"\n \n" + CLEAN.replace(b"\n", b"\n\n\t\n"),
    "no last newline": CLEAN[:-1],
    "no newlines": CLEAN.replace(b"\n", b""),
    "spaced": "".join(f"  {json.dumps(record, ensure_ascii=False)} \n" for record in RECORDS),
    "indented values": "\n".join(json.dumps(record, indent=2, ensure_ascii=False) for record in RECORDS),
    "array": json.dumps(RECORDS, ensure_ascii=False),
    "indented array": json.dumps(RECORDS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    "pages": json.dumps(RECORDS[:2], ensure_ascii=False) + "[]" + json.dumps(RECORDS[2:]),
    "array of pages": json.dumps([RECORDS[:1], RECORDS[1:]], ensure_ascii=False),
    "the hole of copy-and-truncate": bytes(5000) + CLEAN,
    "gzip": gzip.compress(CLEAN),
    "gzip in two members": gzip.compress(CLEAN[:50]) + gzip.compress(CLEAN[50:]),
    "gzip of UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "zstd": zstd.compress(CLEAN),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_of_a_log_is_the_same_log(fleet, form):
    fleet.ingest(fleet.write("journal été", FORMS[form]))
    assert (stored(fleet), rejects(fleet)) == ([1, 2, 2, 3], [])
    assert fleet.ingest(fleet.write("clean.jsonl", CLEAN)).added == 0


@pytest.mark.parametrize("chunk_bytes", [1, 7, 64])
def test_where_reads_end_does_not_matter(fleet, monkeypatch, chunk_bytes):
    monkeypatch.setattr(lines, "CHUNK_BYTES", chunk_bytes)
    for number, form in enumerate(("CRLF", "PowerShell", "indented values", "indented array")):
        fleet.write(f"{number}.json", FORMS[form])
    assert fleet.ingest().files == 4
    assert (stored(fleet), rejects(fleet)) == ([1, 2, 2, 3], [])


def test_a_signals_layout_is_no_change_of_content(fleet):
    fleet.write("a.json", signal())
    fleet.write("b.json", json.dumps(signal(), indent=2).replace("\n", "\r\n").encode("utf-16"))
    assert fleet.ingest().files == 2
    assert snapshot_statuses(fleet) == {"planning": 1}


@pytest.mark.parametrize("text", [rb"cut \ud83d", rb"\ude00 \\ud83d \ud83d\ude00", b"caf\xe9"])
def test_damaged_text_is_no_reject(fleet, text):
    fleet.write("session.jsonl", as_lines([reply(1, session="s-TEXT", text="TEXT")]).replace(b"TEXT", text))
    assert fleet.ingest().rejected == 0
    assert query(fleet, "select output_tokens from requests") == [(10,)]


@pytest.mark.parametrize("content", [b"", b"\n\n", b"\xef\xbb\xbf", b"[]\n", b"\xff\xfe", gzip.compress(b"")])
def test_an_empty_file_is_fine(fleet, content):
    result = fleet.ingest(fleet.write("empty", content))
    assert (result.files, result.added, result.rejected, result.skipped) == (1, 0, 0, 0)
