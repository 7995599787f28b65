"""Alerts, against a receiver on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from telemetry.facts import Context, Request

NOW = 1_781_697_600_000_000  # 2026-06-17T12:00:00Z
NEXT_MONTH = "2026-07-17"
SECRET = "T0-s3cret"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if self.server.status:  # otherwise it hangs up
            self.send_response(self.server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(fleet):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status, server.url = [], 204, f"http://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        spend(fleet, "s1")
        fleet.configure(f'webhook = "{server.url}"\n[checks]\nmax_session_usd = 5')
        yield server
        server.shutdown()


def spend(fleet, session):
    fleet.store(Request(Context("otel", session=session), NOW, session, "m", 1, reported_nano=9 * 10**9))


def heard(hook):
    return [[(alert["event"], alert["subject"]) for alert in post["alerts"]] for post in hook.posts]


def test_an_alert_is_sent_once_when_it_starts_and_once_when_it_clears(fleet, hook, check):
    assert [check().status, check().status] == [1, 1]
    spend(fleet, "<!channel>")
    check()
    assert [check(now=NEXT_MONTH).status, check(now=NEXT_MONTH).status] == [0, 0]
    assert heard(hook) == [
        [("started", "s1")],
        [("started", "<!channel>")],
        [("cleared", "<!channel>"), ("cleared", "s1")],
    ]
    assert hook.posts[1]["text"] == "Started: max_session_usd &lt;!channel&gt;: $9.00 against a limit of $5.00"


@pytest.mark.parametrize("status", [500, 307, None])
def test_a_failed_delivery_is_tried_again_even_if_the_alert_has_cleared(hook, check, status):
    hook.status = status
    failed = check()
    assert (failed.status, failed.codes, len(hook.posts)) == (1, ["webhook_failed"], 1)
    assert SECRET not in failed.out + failed.err
    hook.status = 200
    check(now=NEXT_MONTH)
    check(now=NEXT_MONTH)
    assert heard(hook)[1:] == [[("started", "s1"), ("cleared", "s1")]]


def test_the_state_is_private_and_outside_the_store(fleet, hook, check):
    before, state = fleet.db.read_bytes(), Path(f"{fleet.db}-alerts")
    check()
    assert fleet.db.read_bytes() == before
    assert state.stat().st_mode & 0o777 == 0o600
    assert SECRET not in state.read_text()
    state.write_bytes(b"\xff{")
    check()
    assert heard(hook) == [[("started", "s1")]] * 2


def test_state_that_cannot_be_kept_is_a_remark(fleet, hook, check):
    Path(f"{fleet.db}-alerts").mkdir()
    done = check()
    assert (done.status, done.codes, hook.posts) == (1, ["webhook_failed"], [])


def test_a_run_on_the_last_period_leaves_the_current_ones_alerts_on(fleet, hook, check, monkeypatch):
    monkeypatch.setenv("TELEMETRY_WEBHOOK", hook.url)
    fleet.configure('[[budgets]]\nperiod = "week"\nusd = 5')
    check("--no-webhook")
    assert hook.posts == []
    assert [check().status, check("--period", "last").status, check().status] == [1, 0, 1]
    assert heard(hook) == [[("started", "(all)")]]
    check(now=NEXT_MONTH)
    assert heard(hook)[1:] == [[("cleared", "(all)")]]
