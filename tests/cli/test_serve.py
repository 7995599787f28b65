import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

import telemetry.web
from telemetry import cli
from tests.sources.otlp.exports import api_request, as_json, logs


def fails_with(fleet, capsys, *options):
    assert cli.run(["serve", "--db", str(fleet.db), *options]) == 2
    assert not fleet.db.exists()
    return capsys.readouterr().err


def test_a_port_in_use_is_a_clear_error(fleet, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = fails_with(fleet, capsys, "--port", str(port))
    assert re.fullmatch(rf"Error: Cannot listen on port {port} of 127.0.0.1: .*--port.*\n", message)


def test_a_public_address_without_a_token_is_refused_before_listening(fleet, capsys, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    assert "TELEMETRY_TOKEN" in fails_with(fleet, capsys, "--host", "0.0.0.0")


def test_a_missing_extra_is_named(fleet, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "telemetry.web.server", raising=False)
    monkeypatch.delattr(telemetry.web, "server", raising=False)
    assert "needs the `serve` extra" in fails_with(fleet, capsys)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGKILL", -9)])
def test_what_was_acknowledged_outlives_the_server_and_its_workers_do_not(fleet, stop, status):
    command = [sys.executable, "-m", "telemetry", "serve", "--db", fleet.db, "--port", "0"]
    body = as_json(logs(*(api_request(f"req_{number}") for number in range(600))))
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.match(r"Listening on (http://127\.0\.0\.1:\d+)", server.stderr.readline())[1]
            request = Request(f"{url}/v1/logs", body, {"Content-Type": "application/json"})
            build_opener(ProxyHandler({})).open(request).close()
            assert server.children()
        finally:
            server.send_signal(signal.Signals[stop])
        _, errors = server.communicate(timeout=20)  # ends only once no worker holds the pipe
    assert server.returncode == status
    assert status or errors == ""
    assert fleet.report("spend").total["cost_usd"] == pytest.approx(600 * 0.055)
