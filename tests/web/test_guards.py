import pytest

from telemetry.errors import TelemetryError
from telemetry.web.guards import Access
from tests.sources.otlp.exports import api_request, as_json, logs

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def statuses(server, header, values, headers=None):
    return {server.call("GET", "/health", headers={header: value, **(headers or {})}).status for value in values}


def test_loopback_answers_only_to_its_own_names(server):
    assert server.call("GET", "/health").body == b'{"status":"ok"}'
    assert statuses(server, "Host", ["localhost:4318", "LOCALHOST", "127.0.0.1", "[::1]:4318"]) == {200}
    foreign = ["shop.example", "localhost.shop.example", "127.0.0.1.shop.example", "a@localhost", "192.0.2.1", "[", ""]
    assert statuses(server, "Host", foreign) == {403}


def test_a_page_of_another_origin_is_refused(server):
    assert statuses(server, "Origin", [server.url]) == {200}
    assert statuses(server, "Origin", ["https://shop.example", "null", "http://127.0.0.1:1", ""]) == {403}
    reply = server.post(as_json(logs(api_request())), headers={"Origin": "https://shop.example"})
    assert (reply.status, server.count("events")) == (403, 0)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "hub.example"])
@pytest.mark.parametrize("token", [None, "", " "])
def test_any_address_but_loopback_needs_a_token(host, token):
    with pytest.raises(TelemetryError, match="TELEMETRY_TOKEN"):
        Access(host, token)


@pytest.mark.parametrize("host", ["0.0.0.0", "127.0.0.1"])
def test_a_token_guards_every_route(start, host):
    server, body = start(Access(host, TOKEN)), as_json(logs(api_request()))
    refused = server.post(body)
    assert (refused.status, refused.getheader("WWW-Authenticate"), server.count("events")) == (401, "Bearer", 0)
    wrong = ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", "Bearer é"]
    assert statuses(server, "Authorization", wrong) == {401}
    assert server.call("GET", "/nowhere").status == 401
    assert (server.post(body, headers=BEARER).status, server.count("events")) == (200, 1)


def test_a_shared_server_answers_to_addresses_and_the_names_it_was_given(start):
    server = start(Access("0.0.0.0", TOKEN, ["Hub.example"]))
    assert statuses(server, "Host", ["192.0.2.1:4318", "hub.example:4318", "localhost"], BEARER) == {200}
    assert statuses(server, "Host", ["shop.example"], BEARER) == {403}
