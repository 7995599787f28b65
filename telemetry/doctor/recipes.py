"""The lines that a user pastes to keep the store fed."""

import os
import shlex
import subprocess
import sys

from msgspec import Struct

from telemetry.config import Workspace
from telemetry.ingest.locations import PLACE_VARIABLES

RECEIVER = "http://127.0.0.1:4318"

_OTEL = {
    "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
    "OTEL_LOGS_EXPORTER": "otlp",
    "OTEL_METRICS_EXPORTER": "otlp",
    "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
    "OTEL_EXPORTER_OTLP_ENDPOINT": RECEIVER,
}


class Recipe(Struct, frozen=True):
    name: str
    purpose: str
    lines: list[str]


def recipes(workspace: Workspace, windows: bool = os.name == "nt") -> list[Recipe]:
    variable = "setx {} {}" if windows else "export {}={}"
    return [
        _schedule(workspace, windows),
        Recipe(
            "claude-code-otel",
            "To receive Claude Code's own cost figures, run `telemetry serve` and start the agent with:",
            [variable.format(name, value) for name, value in _OTEL.items()],
        ),
        Recipe(
            "codex-otel",
            "For Codex, add to its config.toml:",
            ["[otel.exporter.otlp-http]", f'endpoint = "{RECEIVER}/v1/logs"', 'protocol = "binary"'],
        ),
    ]


def _schedule(workspace: Workspace, windows: bool) -> Recipe:
    # -P keeps a folder named telemetry in the scheduler's working directory from hiding the package.
    command = [sys.executable, "-P", "-m", "telemetry", "ingest", "--db", str(workspace.db)]
    if workspace.config_path:
        command += ["--config", str(workspace.config_path)]
    purpose = "Claude Code deletes transcripts after 30 days. To ingest every hour, "
    if windows:
        task = ["schtasks", "/create", "/sc", "hourly", "/tn", "telemetry", "/tr", subprocess.list2cmdline(command)]
        return Recipe("schedule", purpose + "run in cmd.exe:", [subprocess.list2cmdline(task)])
    # A scheduler starts without the shell's variables.
    variables = [f"{name}={shlex.quote(os.environ[name])}" for name in PLACE_VARIABLES if os.environ.get(name)]
    line = " ".join(["0 * * * *", *variables, shlex.join(command), ">/dev/null"])
    return Recipe("schedule", purpose + "add with `crontab -e`:", [line.replace("%", "\\%")])  # cron's line break
