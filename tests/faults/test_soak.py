import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the soak forks")
def test_a_short_soak_leaves_the_answers_exact():
    command = [sys.executable, "-m", "tests.faults.soak", "--kills", "25", "--seed", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert min(figures["kills"][kind] for kind in ("ingest", "serve", "close", "prune", "upgrade")) >= 5
    assert sum(figures["while_writing"].values()) >= 5
