"""The workflow in docs/checks.md, played as two jobs that share only its cached folder."""

import os
import re
import shutil
import subprocess
import sysconfig
from datetime import UTC, datetime
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")


def job(folder, session):
    """Ingests a session that cost $6, and returns the job's exit status and summary."""
    (folder / "agent-logs").mkdir(parents=True)
    result = (
        f'"type": "result", "session_id": "{session}", "total_cost_usd": 6, "timestamp": "{datetime.now(UTC):%FT%TZ}"'
    )
    (folder / "agent-logs/stream.jsonl").write_text(f"{{{result}}}\n")
    (folder / "telemetry.toml").write_text('[[budgets]]\nperiod = "month"\nusd = 10')
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "TELEMETRY_DB": re.findall("TELEMETRY_DB: (.*)", PAGE)[0],
        "TELEMETRY_WEBHOOK": "",  # a secret that is not set
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    steps = "\n".join(re.findall("- run: (telemetry .*)", PAGE))
    status = subprocess.run(["bash", "-e", "-c", steps], cwd=folder, env=environment, timeout=120).returncode
    return status, (folder / "summary.md").read_text()


def test_the_second_job_counts_the_first_ones_spend(tmp_path):
    (cached,) = set(re.findall(" path: (.*)", PAGE))
    status, summary = job(tmp_path / "first", "a")
    assert (status, "| $6.00 | $10.00 |" in summary) == (0, True)
    shutil.copytree(tmp_path / "first" / cached, tmp_path / "second" / cached)
    status, summary = job(tmp_path / "second", "b")
    assert (status, "| $12.00 | $10.00 |" in summary) == (1, True)
