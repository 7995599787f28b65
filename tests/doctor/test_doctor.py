import json
import shlex
import subprocess
from types import SimpleNamespace

import pytest

from telemetry import cli
from telemetry.analytics.periods import parse_window
from telemetry.config import Workspace, locate
from telemetry.doctor import diagnose
from telemetry.doctor.folders import folder_findings
from telemetry.doctor.recipes import recipes
from telemetry.facts import Context, Request

NOON = 1_782_907_200_000_000  # 2026-07-01T12:00:00Z


def examine(workspace):
    return diagnose(workspace, parse_window(workspace.config, now="2026-07-01T13:00:00Z"))


def said(diagnosis, code):
    return [finding.message for finding in diagnosis.findings if finding.code == code]


def request(source="otel", at_us=NOON, model="claude-sonnet-4-5"):
    return Request(Context(source, session=source, ticket="PAY-1", repo="acme/pay"), at_us, source, model, 10)


def test_a_source_is_flowing_silent_found_or_absent(fleet, scratch_home):
    (scratch_home / ".codex/sessions").mkdir(parents=True)
    fleet.store(request("otel"), request("orca", NOON - 86_400 * 10**6))
    diagnosis = examine(fleet.workspace)
    assert {
        row["source"]: (row["status"], row["age_seconds"]) for row in diagnosis.sources if row["status"] != "absent"
    } == {
        "otel": ("flowing", 3600),
        "orca": ("silent", 90_000),
        "codex-rollout": ("found", None),
    }
    assert "Codex" in said(diagnosis, "source_not_read")[0]


def test_before_any_ingest_it_says_where_to_start_and_creates_nothing(scratch_home, monkeypatch):
    monkeypatch.chdir(scratch_home)
    diagnosis = examine(locate())
    assert ([finding.code for finding in diagnosis.findings], diagnosis.last_ingest_at) == (["no_sources"], None)
    assert list(scratch_home.iterdir()) == []


def test_only_rules_without_effect_are_named(fleet):
    fleet.store(request())
    fleet.configure("""
        ticket_prefixes = ["pay", "WEB"]
        reports = "gone"
        teams = [
            { name = "early", match = { project = "PAY" }, until = 2026-06-30 },
            { name = "payments", match = { repo = "ACME/*" } },
            { name = "shadowed", match = { project = "PAY" } },
            { name = "payments", cost_center = "cc-1" },
        ]
        prices = [{ model = "claude-*", multiplier = 0.5 }, { model = "claude-sonet-4-5", multiplier = 0.5 }]
        budgets = [{ team = "payments", period = "day", usd = 1 }, { team = "paymnets", period = "day", usd = 1 }]
        checks = { max_phase_p90 = { testing = "1h" } }
    """)
    diagnosis = examine(fleet.workspace)
    unused = said(diagnosis, "unused_rule")
    assert [message.split(" decides")[0].split(":")[0] for message in unused] == [
        "[[teams]] number 1 (early)",
        "[[teams]] number 3 (shadowed)",
        "[[budgets]] number 2",
        "[[prices]] number 2",
        "ticket_prefixes",
        "checks.max_phase_p90",
    ]
    assert "Did you mean 'payments'?" in unused[2]
    assert "'WEB'" in unused[4]
    assert "gone" in said(diagnosis, "missing_path")[0]


def test_unpriced_models_are_named(fleet):
    fleet.store(request(model="acme-1"))
    assert "acme-1" in said(examine(fleet.workspace), "unpriced_model")[0]


def test_castellan_data_that_was_not_understood_is_shown(fleet):
    rollups = [{"type": "cost_rollup", **fields} for fields in ({"cents": 4}, {"cents": 5, "units": 1}, {"usd": 0.1})]
    fleet.write("run.ndjson", rollups)
    fleet.write("statusline.json", {"schema_version": 3, "written_at": "2026-07-01T00:00:00Z", "connected": True})
    fleet.ingest()
    found = {finding.code: finding for finding in examine(fleet.workspace).findings}
    assert found["unrecognised_rollup"].count == 2
    assert found["unrecognised_rollup"].message.endswith("keys: cents, units.")
    assert "schema_version 3" in found["later_schema_version"].message


def test_the_command_groups_rejects_by_cause(fleet, capsys):
    log = fleet.write("run.ndjson", '{"type": "episode_start"}\n{oops\n{"type": "deposit"}\n{oops!\n')
    fleet.ingest()
    command = ["doctor", "--db", str(fleet.db), "--config", str(fleet.config)]
    assert cli.run([*command, "--json"]) == 0
    (cause,) = json.loads(capsys.readouterr().out)["rejects"]
    assert (cause["count"], cause["files"], cause["file"], cause["line"]) == (2, 1, str(log), 2)
    assert cli.run(command) == 0
    text = capsys.readouterr().out
    assert str(log) in text
    assert "  export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf\n" in text


@pytest.mark.parametrize(
    ("path", "hazard"),
    [
        ("/srv/nas/a.db", "network file system (nfs4)"),
        ("/srv/nas/local/a.db", None),
        ("/srv/nasty/a.db", None),
        ("/srv/OneDrive - Acme/a.db", "synced folder"),
        ("/srv/dropbox-tools/a.db", None),
    ],
)
def test_a_network_or_synced_folder_is_a_hazard(path, hazard, tmp_path, monkeypatch):
    kinds = {"": "ext4", "srv/nas": "nfs4", "srv/nas/local": "xfs"}
    mounts = [
        SimpleNamespace(mountpoint=str(tmp_path / point), fstype=kind, opts="rw") for point, kind in kinds.items()
    ]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    assert [hazard in finding.message for finding in folder_findings(tmp_path / path[1:])] == [True] * bool(hazard)


def test_the_cron_line_feeds_this_store_from_this_shells_places(fleet, monkeypatch):
    usage = {"id": "msg_1", "model": "m", "role": "assistant", "usage": {"input_tokens": 7, "output_tokens": 0}}
    line = {"type": "assistant", "uuid": "u", "sessionId": "s", "timestamp": "2026-07-01T00:00:00Z", "message": usage}
    fleet.write("my claude/projects/p/s.jsonl", [line])
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(fleet.root / "my claude"))
    fleet.db = fleet.folder / "it's 100% $mine.db"
    (entry,) = recipes(fleet.workspace, windows=False)[0].lines
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert "%" not in entry.replace("\\%", "")
    subprocess.run(["sh", "-c", entry.split(maxsplit=5)[5].replace("\\%", "%")], check=True)  # as cron does
    assert fleet.sql("select input_tokens from spend") == [{"input_tokens": 7}]


def test_windows_gets_a_task_and_setx(tmp_path):
    schedule, otel, _ = recipes(Workspace(tmp_path / "my store.db"), windows=True)
    *words, command = shlex.split(schedule.lines[0])
    assert words == ["schtasks", "/create", "/sc", "hourly", "/tn", "telemetry", "/tr"]
    assert shlex.split(command)[-3:] == ["ingest", "--db", str(tmp_path / "my store.db")]
    assert "setx CLAUDE_CODE_ENABLE_TELEMETRY 1" in otel.lines
