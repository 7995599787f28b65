"""Whatever happens to logs between ingests, the store holds each line as often as one file ever did."""

import gzip
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from tests.conftest import Fleet
from tests.ingest.records import as_lines, event, query, rejects, stored

# Few lines, so that equal ones are common. The last has an id, and counts once however often it is repeated.
LINES = {number: as_lines([event(f"run-{number}")]) for number in (1, 2, 3)} | {4: as_lines([event("run-4", id="e4")])}
NUMBER_OF = {line.strip(): number for number, line in LINES.items()}

names = st.sampled_from("abc")
texts = st.lists(st.sampled_from(list(LINES.values())), min_size=1, max_size=4).map(b"".join)


class Logs(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.fleet = Fleet(Path(tempfile.mkdtemp()))
        self.unwritten = {}  # the rest of a write that was cut
        self.expected = Counter()
        self.clock = 1_700_000_000

    def teardown(self):
        try:
            self.ingest()
        finally:
            shutil.rmtree(self.fleet.folder)

    def content(self, name):
        path = self.fleet.root / name
        return path.read_bytes() if path.exists() else b""

    def save(self, name, content, unwritten=b""):
        self.clock += 1
        os.utime(self.fleet.write(name, content), (self.clock, self.clock))
        self.unwritten[name] = unwritten

    @rule(name=names, text=texts, held_back=st.sampled_from([0, 0, 1, 2]) | st.integers(0, 200))
    def append(self, name, text, held_back):
        text = self.unwritten.get(name, b"") + text
        cut = max(0, len(text) - held_back)
        self.save(name, self.content(name) + text[:cut], text[cut:])

    @rule(name=names, size=st.integers(0, 400))
    def truncate(self, name, size):
        whole = self.content(name) + self.unwritten.get(name, b"")
        size = min(size, len(self.content(name)))
        self.save(name, whole[:size], whole[size:])

    @rule(name=names, text=texts)
    def rewrite(self, name, text):
        self.save(name, text)

    @rule(name=names, target_name=names)
    def copy(self, name, target_name):
        self.save(target_name, self.content(name), self.unwritten.get(name, b""))

    @rule(name=names, target_name=names)
    def rename(self, name, target_name):
        if (self.fleet.root / name).exists():
            (self.fleet.root / name).replace(self.fleet.root / target_name)
            self.unwritten[target_name] = self.unwritten.pop(name)

    @rule(name=names)
    def compress(self, name):
        self.save(f"{name}.gz", gzip.compress(self.content(name) + self.unwritten.get(name, b"")))
        self.delete(name)

    @rule(name=names)
    def delete(self, name):
        (self.fleet.root / name).unlink(missing_ok=True)
        self.unwritten.pop(name, None)

    @precondition(lambda self: self.fleet.db.exists())
    @rule()
    def drop_cursors(self):
        query(self.fleet, "delete from cursors")

    @rule()
    def ingest(self):
        for path in self.fleet.root.iterdir():
            content = gzip.decompress(path.read_bytes()) if path.suffix else path.read_bytes()
            self.expected |= Counter(NUMBER_OF[line] for line in content.split(b"\n") if line in NUMBER_OF)
        self.expected[4] = min(self.expected[4], 1)
        self.fleet.ingest()
        assert stored(self.fleet) == sorted(self.expected.elements())
        assert rejects(self.fleet) == []

    @rule(name=names, text=texts, held_back=st.integers(0, 3))
    def append_and_ingest(self, name, text, held_back):
        self.append(name, text, held_back)
        self.ingest()


TestLogs = Logs.TestCase
TestLogs.settings = settings(max_examples=15, stateful_step_count=25, deadline=None, derandomize=True, database=None)
