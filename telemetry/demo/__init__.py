"""An invented fleet, written as the files that real agents write and read by the real ingest."""

import shutil
from datetime import datetime
from pathlib import Path
from random import Random

from telemetry.config import Workspace, locate
from telemetry.demo.agents import write_castellan, write_sessions
from telemetry.demo.catalyst import write_catalyst, write_github
from telemetry.demo.story import invent, invent_chats, quiet_hours
from telemetry.ingest.run import ingest

SEED = 7

_CONFIG = """\
[[teams]]
name = "payments"
cost_center = "cc-410"
match = { project = ["PAY"] }

[[teams]]
name = "storefront"
cost_center = "cc-220"
match = { project = ["WEB"] }

[[teams]]
name = "analytics"
cost_center = "cc-305"
match = { project = ["DATA"] }

[[teams]]
name = "platform"
cost_center = "cc-100"
match = { project = ["INF"], agent = ["castellan"] }

[[budgets]]
team = "payments"
period = "week"
usd = 150

[checks]
max_unpriced_tokens = 0
max_unattributed_share = 0.2
max_merge_p90 = "2d"
"""


def build(folder: Path, now: datetime) -> Workspace:
    """Writes `fleet/`, `demo.toml` and `demo.db` into the folder, in place of an earlier demo's.

    The fleet is always the same, apart from being dated back from `now`.
    """
    fleet, config, db = folder / "fleet", folder / "demo.toml", folder / "demo.db"
    for earlier in [fleet, *folder.glob("demo.db*")]:
        if earlier.is_dir():
            shutil.rmtree(earlier)
        else:
            earlier.unlink(missing_ok=True)
    _write_fleet(fleet, int(now.timestamp()))
    config.write_text(_CONFIG, encoding="utf-8")
    workspace = locate(db, config)
    ingest(workspace, [fleet])
    return workspace


def _write_fleet(root: Path, now: int) -> None:
    random = Random(SEED)
    runs, chats = invent(random, now), invent_chats(random, now)
    write_catalyst(root / "catalyst", runs)
    write_github(root / "github", runs)
    write_sessions(root, random, runs, chats)
    write_castellan(root / "castellan", random, quiet_hours(runs, chats, now))
