"""Renamings, rotations and pipes that could make a figure count twice, or not at all."""

import io
import json
import os
import sys

import pytest
from pytest import approx

from tests.faults.samples import ask
from tests.pull.servers import GitHubServer, at, rest_pull, rest_review
from tests.sources import agent_records as agents
from tests.sources import catalyst_records as catalyst


def under_old_name(record):
    return json.loads(json.dumps(record).replace("Shop", "Old"))


def test_a_renamed_repositorys_pull_requests_count_once(fleet, monkeypatch):
    fleet.write("saved.json", under_old_name([rest_pull(1), rest_review(1, "bo", "01:30")]))
    fleet.write("events.jsonl", [catalyst.flat(0, "worker-pr-created", url=catalyst.url(2, "acme/old"))])
    fleet.ingest()
    with GitHubServer() as github:
        monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v3")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        github.pull(1, "03:00", state="closed", merged_at=at("03:00"))
        github.pull(2, "02:00")
        github.fail("acme/old/pulls", 301, {"Location": "/api/v3/repos/acme/shop/pulls?state=all"})
        assert ask(fleet, "pull", "github", "acme/old", "--no-reviews") == 0
    pulls = "select repo, number, state, first_review_at is not null as reviewed from pull_requests order by all"
    assert [tuple(row.values()) for row in fleet.sql(pulls)] == [
        ("acme/shop", 1, "merged", True),
        ("acme/shop", 2, "open", False),
    ]

    fleet.ingest(fleet.write("reused.json", under_old_name(rest_pull(3, created_at=at("09:00")))))
    assert fleet.sql("select repo from pull_requests where number = 3") == [{"repo": "acme/old"}]


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("seconds_apart", [0, 60])
def test_a_castellan_episode_that_is_split_across_files_counts_once(fleet, timed, seconds_apart):
    def rollup(minute, usd):
        return {"type": "cost_rollup", "session_usd": usd} | ({"ts": agents.at(minute)} if timed else {})

    parts = {
        "run.ndjson.2": [{"type": "episode_start"}, rollup(1, 0.1), rollup(2, 0.2)],
        "run.ndjson.1": [rollup(3, 0.3), rollup(4, 0.4)],
        "run.ndjson": [rollup(5, 0.7), {"type": "episode_end"}, {"type": "episode_start"}, rollup(9, 1.0)],
    }
    for number, (name, lines) in enumerate(parts.items()):
        written = agents.us(10) / 1e6 + number * seconds_apart
        os.utime(fleet.write(name, lines), (written, written))
    fleet.ingest()
    total = fleet.report("spend").total
    assert (total["cost_usd"], total["sessions"]) == (approx(1.7), 2)


def test_status_lines_piped_one_at_a_time_show_their_restart(fleet, monkeypatch):
    for usd in (0.1, 0.4, 0.4, 0.05, 0.2):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(agents.status_line(usd)).encode())))
        assert ask(fleet, "ingest", "-") == 0
    assert fleet.report("spend").total["cost_usd"] == approx(0.6)


def test_usage_on_a_line_of_an_unknown_type_is_remarked_on(fleet):
    known = agents.transcript_line(message=agents.message())
    fleet.ingest(fleet.write("s.jsonl", [known, agents.transcript_line("digest", message=agents.message("msg_2"))]))
    answer = fleet.report("spend")
    assert answer.total["input_tokens"] == 1000
    assert "unread_usage" in [remark.code for remark in answer.remarks]
