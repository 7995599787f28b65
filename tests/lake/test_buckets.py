"""A lake in a real S3-compatible server: SeaweedFS, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
from s3fs import S3FileSystem

from telemetry.api import Telemetry
from telemetry.errors import TelemetryError
from telemetry.facts import Context, Request
from telemetry.lake.publishing import publish
from tests.lake.sightings import NOON

pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="needs `weed`, of SeaweedFS, on the PATH")
KEY, SECRET, LAKE = "test-key", "test-secret", "s3://fleet/lake"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = ["weed", "server", "-s3", "-s3.config=s3.json", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16", "-volume.max=32"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + 120
            while not listens(ports["s3.port"]):
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(autouse=True)
def bucket(endpoint, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {"ENDPOINT_URL": endpoint, "ACCESS_KEY_ID": KEY, "SECRET_ACCESS_KEY": SECRET}
    for name, value in (settings | {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    files = S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    files.makedirs("fleet", exist_ok=True)
    return files


def test_machines_publish_compact_and_read(new_fleet, bucket, monkeypatch):
    for names in ("ab", "bc"):
        fleet = new_fleet()
        fleet.store(
            *(Request(Context("claude", session="s"), NOON, name, "claude-opus-4-6", 0, 1000) for name in names)
        )
        publish(fleet.workspace, LAKE)
    before = bucket.find("fleet")
    assert publish(fleet.workspace, LAKE).rows == 0
    assert bucket.find("fleet") == before
    assert list(Telemetry().report("spend", lake=LAKE)["cost_usd"]) == [0.075]

    assert publish(fleet.workspace, LAKE, compact=True).compacted == 4  # two each of requests and rates
    monkeypatch.setattr("telemetry.lake.compaction.GRACE_SECONDS", -60)
    assert publish(fleet.workspace, LAKE, compact=True).deleted == 6  # those, and two manifests
    monkeypatch.setenv("XDG_CACHE_HOME", str(fleet.folder))  # a reader that has downloaded nothing
    assert Telemetry().sql("select sum(output_tokens) as n from spend", lake=f"{LAKE}/")["n"][0] == 3000


def test_a_wrong_bucket_prefix_or_secret_gets_a_message(fleet, monkeypatch):
    fleet.store(Request(Context("claude"), NOON, "a", "m"))
    with pytest.raises(TelemetryError, match="There is no lake"):
        Telemetry().report("spend", lake="s3://fleet/other")
    with pytest.raises(TelemetryError, match=r"There is no lake|bucket exists"):
        Telemetry().report("spend", lake="s3://missing/lake")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with pytest.raises(TelemetryError, match="the credentials"):
        publish(fleet.workspace, LAKE)
