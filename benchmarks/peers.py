"""The tools that we are measured against. They are installed on first use, into `npm/` and `av/` of one folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.processes import Run, Sandbox

CCUSAGE, AGENTSVIEW, SQLITE_UTILS = "ccusage@20.0.24", "agentsview==0.46.1", "sqlite-utils==4.4"


class Peers:
    """Both usage tools are run as their native binaries, without the launchers that npm and pip put in front."""

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._archive = sandbox.home / "agentsview"

    def ccusage_daily(self, data: Path, since: str) -> Run:
        binary = self._program("npm/node_modules/@ccusage/ccusage-*/bin/ccusage")
        command = [binary, "claude", "daily", "--json", "--offline", "--since", since.replace("-", "")]
        return self._sandbox.run(command, {"CLAUDE_CONFIG_DIR": str(data), "TZ": "UTC"})

    def reset_agentsview(self) -> None:
        shutil.rmtree(self._archive, ignore_errors=True)
        self._archive.mkdir()
        (self._archive / "config.toml").write_text('archive_content = "usage"\n')  # its leanest and fastest mode

    def agentsview_sync(self, data: Path) -> Run:
        return self._agentsview(data, "sync")

    def agentsview_daily(self, data: Path, since: str) -> Run:
        return self._agentsview(data, "usage", "daily", "--since", since, "--json", "--offline", "--no-sync")

    def agentsview_bytes(self) -> int:
        return sum(path.stat().st_size for path in self._archive.glob("*.db*"))

    def sqlite_utils(self, *arguments: str | Path) -> Run:
        return self._sandbox.run([self._program("av/bin/sqlite-utils"), *arguments])

    def _agentsview(self, data: Path, *arguments: str) -> Run:
        variables = {
            "CLAUDE_PROJECTS_DIR": str(data / "projects"),
            "AGENTSVIEW_DATA_DIR": str(self._archive),
            "AGENTSVIEW_NO_DAEMON": "1",
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
            "TZ": "UTC",
        }
        binary = self._program("av/lib/*/site-packages/agentsview/bin/agentsview")
        return self._sandbox.run([binary, *arguments], variables)

    def _program(self, pattern: str) -> str:
        if not any(self._folder.glob(pattern)):
            for command in self._installation(pattern):
                subprocess.run(command, check=True, stdout=sys.stderr)
        program = next(self._folder.glob(pattern))
        program.chmod(0o755)  # the packages leave that to their launchers
        return str(program)

    def _installation(self, pattern: str) -> list[list[str]]:
        if pattern.startswith("npm/"):
            return [["npm", "install", "--ignore-scripts", "--prefix", str(self._folder / "npm"), CCUSAGE]]
        venv = self._folder / "av"
        return [[sys.executable, "-m", "venv", str(venv)], [f"{venv}/bin/pip", "install", AGENTSVIEW, SQLITE_UTILS]]
