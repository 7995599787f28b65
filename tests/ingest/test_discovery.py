import os
import sys

import pytest

from telemetry.errors import TelemetryError
from telemetry.ingest.run import ingest
from tests.ingest.records import aged, as_lines, events, stored

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")


def plant(root, names, first=1):
    for number, name in enumerate(names, first):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(as_lines(events(number)))


def test_default_locations_are_read_without_their_clutter(fleet, scratch_home):
    wanted = [
        *("catalyst/events/2026-06.jsonl.legacy", "catalyst/events.jsonl", "catalyst/state.json"),
        *("catalyst/runs/o/workers/output/a.jsonl", "catalyst/execution-core/workers/T/phase-plan.json"),
        *("catalyst/archives/T/a.json", "catalyst/history/o.json", "catalyst/wt/project/o/workers/T.json"),
        *(".config/castellan/statusline.json", ".claude/projects/p/s/subagents/a.jsonl"),
        *(".config/claude/projects/p/s.jsonl", ".codex/sessions/2026/r.jsonl", ".codex/archived_sessions/r.jsonl"),
    ]
    clutter = [
        *("catalyst/wt/project/T/log.jsonl", "catalyst/runs/o/workers/T.json.tmp.1", "catalyst/runs/o/comms/a.jsonl"),
        *(".claude/projects/p/s/tool-results/a.txt", ".claude/projects/p/a.meta.json", ".claude/history.jsonl"),
    ]
    plant(scratch_home, wanted)
    plant(scratch_home, clutter, 100)
    ingest(fleet.workspace, [])
    assert stored(fleet) == list(range(1, len(wanted) + 1))


def test_variables_and_the_config_move_and_add_locations(fleet, scratch_home, monkeypatch):
    plant(fleet.root, ["c/events/a", "log/a", "one/projects/a", "two/projects/a", "x/sessions/a", "mine/a"])
    plant(scratch_home, ["catalyst/events/a", ".claude/projects/a", ".codex/sessions/a"], 100)
    monkeypatch.setenv("CATALYST_DIR", str(fleet.root / "c"))
    monkeypatch.setenv("CATALYST_EVENTS_DIR", str(fleet.root / "log"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{fleet.root / 'one'}, {fleet.root / 'two'}")
    monkeypatch.setenv("CODEX_HOME", str(fleet.root / "x"))
    fleet.configure('paths = ["in/mine", "in/not-there"]')
    ingest(fleet.workspace, [])
    assert stored(fleet) == [1, 2, 3, 4, 5, 6]


def test_checkouts_are_never_walked(fleet):
    plant(fleet.root, ["fleet/events/a", "other/wt/a"])
    plant(fleet.root, ["fleet/wt/p/a", "fleet/coordination.jsonl", "other/.git/a", "other/node_modules/a"], 100)
    fleet.ingest()
    assert stored(fleet) == [1, 2]


def test_signal_files_beside_the_checkouts_are_read(fleet):
    plant(fleet.root, ["catalyst/wt/wave/workers/a", "catalyst/wt/shop/wave/workers/a"])
    plant(fleet.root, ["catalyst/wt/T/.git", "catalyst/wt/T/workers/a", "catalyst/wt/T/src/workers/a"], 100)
    fleet.ingest()
    assert stored(fleet) == [1, 2]


def test_an_unknown_file_is_counted_in_a_folder_and_refused_by_itself(fleet):
    known, unknown = fleet.write("log.jsonl", events(1)), fleet.write("package.json", {"private": True})
    fleet.write("photo.png", bytes(range(256)) * 50)
    with pytest.raises(TelemetryError, match=r"package\.json is of no kind"):
        fleet.ingest(known, unknown)
    assert not fleet.db.exists()
    for _ in range(2):
        result = fleet.ingest()
        assert (result.files, result.skipped, result.rejected) == (1, 2, 0)
    with pytest.raises(TelemetryError, match="no kind"):
        fleet.ingest(fleet.root, unknown)


def test_a_missing_path_stops_the_ingest_before_it_writes(fleet):
    with pytest.raises(TelemetryError, match=r"Cannot read .*absent"):
        fleet.ingest(fleet.write("log.jsonl", events(1)), fleet.root / "absent")
    assert not fleet.db.exists()


def test_the_store_is_no_input(fleet):
    fleet.write("log.jsonl", events(1))
    fleet.ingest()
    plant(fleet.folder, ["store.db-cache/a"], 100)
    result = fleet.ingest(fleet.folder)
    assert (result.files, result.skipped) == (2, 0)  # the log and the empty config
    with pytest.raises(TelemetryError, match="store itself"):
        fleet.ingest(fleet.db)


@posix
def test_links_loops_pipes_and_odd_names(fleet):
    plant(fleet.root, ["a/log", os.fsdecode(b"caf\xe9.jsonl")])
    plant(fleet.folder, ["outside/log"], 3)
    for name, target in {"a/up": "..", "self": "self", "gone": "nowhere", "out": "../outside", "b": "a/log"}.items():
        (fleet.root / name).symlink_to(target)
    os.mkfifo(fleet.root / "pipe")
    assert fleet.ingest().files == 3
    assert stored(fleet) == [1, 2, 3]


@posix
def test_an_unreadable_file_is_a_remark_and_is_tried_again(fleet):
    if os.geteuid() == 0:
        pytest.skip("root reads everything")
    plant(fleet.root, ["open", "shut"])
    (fleet.root / "shut").chmod(0)
    assert [(remark.code, remark.count) for remark in fleet.ingest().remarks] == [("unreadable_files", 1)]
    (fleet.root / "shut").chmod(0o600)
    fleet.ingest()
    assert stored(fleet) == [1, 2]


def test_the_refusal_of_a_broken_file_names_the_fault(fleet):
    path = fleet.write("saved.json", '\n{\n  "ticket": NaN\n}\n')
    with pytest.raises(TelemetryError, match="from line 2: NaN or Infinity"):
        fleet.ingest(aged(path))
