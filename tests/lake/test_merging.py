"""Requests are merged in Python as they are stored, and in SQL as a lake is read. The two must agree."""

from random import Random

import pytest

from telemetry.facts import Context, Request
from telemetry.lake.publishing import publish
from tests.lake.sightings import NOON, request_rows, spread


@pytest.mark.parametrize("seed", range(2))
def test_the_lake_merges_requests_as_a_store_does(seed, new_fleet, tmp_path):
    whole = spread(Random(seed), new_fleet, tmp_path, requests=600)
    expected = request_rows(whole)
    assert {row["owning_joined"] for row in expected} == {None, 0, 1}
    assert request_rows(whole, tmp_path) == expected


@pytest.mark.parametrize("order", [("ci", "laptop"), ("laptop", "ci")])
def test_a_request_that_two_machines_saw_counts_once_for_the_first_by_name(order, new_fleet, tmp_path, monkeypatch):
    for machine in order:
        monkeypatch.setattr("socket.gethostname", lambda name=machine: name)
        fleet, context = new_fleet(), Context("claude", session="s")
        fleet.store(*(Request(context, NOON, name, "claude-opus-4-6", 0, 1000) for name in ("both", machine)))
        publish(fleet.workspace, tmp_path)
    owners = {row["record_id"]: row["owning_machine"] for row in request_rows(fleet, tmp_path) if row["shows"]}
    assert owners == {"both": "ci", "ci": "ci", "laptop": "laptop"}
