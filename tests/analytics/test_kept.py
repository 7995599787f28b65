import re
from datetime import UTC, datetime

import pytest

from telemetry import demo
from telemetry.analytics import catalog
from telemetry.analytics.engine import Engine
from telemetry.analytics.kept import definition
from telemetry.analytics.periods import parse_window
from telemetry.facts import Context, PullSighting, Request, Seen, Witness

NINE = 1_780_304_400_000_000
KEPT = sorted(name for name in catalog.names("models") if catalog.built_in("models", name).header.get("kept"))


@pytest.mark.parametrize("name", KEPT)
def test_a_kept_model_depends_on_nothing_that_its_token_leaves_out(name):
    unquoted = re.sub(catalog.QUOTED, "", definition(name))
    assert set(re.findall(r"\$\w+|\{\w+", unquoted)) <= {"{ticket_in", "$until_us"}


def test_kept_rows_and_types_are_those_that_were_computed(tmp_path):
    workspace = demo.build(tmp_path, datetime(2026, 7, 1, tzinfo=UTC))

    def contents():
        with Engine(workspace, parse_window(workspace.config)) as engine:
            engine.models.create(KEPT)
            rows = {name: sorted(map(repr, engine.fetch(f"from {name}")[1])) for name in KEPT}
            return rows, {name: str(engine.duck.table(name).types) for name in KEPT}

    computed = contents()
    assert list(tmp_path.rglob("owners-*.parquet"))
    assert contents() == computed


def test_new_rows_labels_and_prefixes_are_seen(fleet):
    session = Context("otel", session="s1", branch="web-5")
    fleet.store(Request(session, NINE, "a", "claude-opus-4-6", 1))
    teams = [fleet.report("spend").rows[0]["team"]]
    for change in (
        lambda: fleet.configure('ticket_prefixes = ["WEB"]'),
        lambda: fleet.store(Seen(Context("catalyst", session="s1", ticket="PAY-1"), NINE)),
        lambda: fleet.store(Seen(session, NINE), file="f", labels={"team": "ops"}),
    ):
        change()
        teams.append(fleet.report("spend").rows[0]["team"])
    assert teams == ["(unattributed)", "WEB", "PAY", "ops"]


def test_a_window_s_end_is_not_answered_from_all_history(fleet):
    shop, day = Context("catalyst", repo="acme/shop"), 86_400_000_000
    states = ("open", "closed", "open")
    fleet.store(*(PullSighting(shop, NINE + n * day, 7, Witness.EVENT, state=state) for n, state in enumerate(states)))
    closed = [fleet.report("merge-latency", until=until).total["closed"] for until in (None, "2026-06-02", None)]
    assert closed == [0, 1, 0]
