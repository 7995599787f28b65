"""The benchmarks' generators and checks, at a tiny size and without the peers."""

import contextlib
import io

import pytest

from benchmarks import questions
from benchmarks.inputs import events, otlp, prepare, transcripts
from benchmarks.processes import BenchmarkError, Run
from benchmarks.results import at_least, at_most, faster
from telemetry import cli


class StoreInProcess:
    def __init__(self, db):
        self.db = db

    def run(self, *arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert cli.run(["--db", str(self.db), *map(str, arguments), "--json"]) == 0
        return Run(1.0, output.getvalue().encode())


@pytest.fixture
def store(tmp_path):
    return StoreInProcess(tmp_path / "store.db")


def test_the_transcripts_give_their_truth_and_a_wrong_one_is_noticed(tmp_path, store):
    folder, truth = prepare(tmp_path, transcripts.write, requests=400, days=5, padded=False)
    questions.ingest(store, folder)
    questions.spend(store, truth, 1)
    truth["spend"][-1]["cost_nano"] += 10_000
    with pytest.raises(BenchmarkError, match="Wrong cost"):
        questions.spend(store, truth)


def test_the_events_give_their_truth_and_a_wrong_one_is_noticed(tmp_path, store):
    folder, truth = prepare(tmp_path, events.write, events=500, runs=12, days=40)
    questions.ingest(store, folder)
    questions.summary(store, events_count=500)
    questions.phases(store, truth)
    questions.merge_latency(store, truth)
    truth["phases"]["plan"]["p50_seconds"] += 1
    with pytest.raises(BenchmarkError, match="Wrong figures of plan"):
        questions.phases(store, truth)


def test_both_otlp_files_hold_the_same_records(tmp_path, store):
    folder, truth = prepare(tmp_path, otlp.write, records=512)
    questions.ingest(store, folder / otlp.PROTOBUF_FRAMES)
    questions.ingest(store, folder / otlp.JSON_LINES, nothing_new=True)
    questions.spend(store, truth)
    assert [len(otlp.bodies(path)) for path in sorted(folder.iterdir())] == [1, 1]


def test_an_input_is_kept_between_runs(tmp_path):
    (log,) = prepare(tmp_path, events.write, events=40, runs=1, days=1).files()
    log.write_text("kept")
    prepare(tmp_path, events.write, events=40, runs=1, days=1)
    assert log.read_text() == "kept"


def test_which_way_a_target_points():
    assert [faster("", 1, "", theirs, 2).met for theirs in (1.9, 2)] == [False, True]
    assert [at_most("", ours, "", 4, 1.25).met for ours in (5, 5.1)] == [True, False]
    assert [at_least("", ours, "", 10, 0.5, "records/s").met for ours in (4, 5)] == [False, True]
