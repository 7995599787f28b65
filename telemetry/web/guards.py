"""Who may talk to the server. The same rules hold for every route."""

import hmac
import socket
from base64 import b64decode
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from telemetry.errors import TelemetryError
from telemetry.web.replies import failure

TOKEN_VARIABLE = "TELEMETRY_TOKEN"
# The browser asks once, and sends the answer with every request: the stream's and the downloads' too.
_ASK_PERSON = f'Basic realm="The password is the {TOKEN_VARIABLE}", charset="UTF-8"'


class Access:
    """The rules for a server that listens on `host`. `names` are further host names under which clients reach it."""

    def __init__(self, host: str, token: str | None = None, names: Iterable[str] = ()) -> None:
        self.is_local = _is_loopback(host.lower())
        self.token = (token or "").strip()
        if not (self.is_local or self.token):
            raise TelemetryError(
                f"Other machines can reach {host!r}, so it needs a token. Set {TOKEN_VARIABLE} to a long random text, "
                "and have clients send it as `Authorization: Bearer TOKEN`."
            )
        own_names = () if self.is_local else (host, socket.gethostname())
        self.names = {_host_name(name) for name in (*names, *own_names)} - {""}

    def refusal(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_own(_host_name(host)):
            return failure(request, 403, "This server does not go by that Host. Start it with --allow-host NAME.")
        if origin is not None and origin.lower().partition("://")[2] != host.lower():
            return failure(request, 403, "Pages of another origin may not use this server.")
        if self.token and not self._has_token(request.headers.get("authorization", "")):
            message = (
                f"Send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`. "
                "In a browser, give it as the password, with any user name."
            )
            is_person = "text/html" in request.headers.get("accept", "")
            return failure(request, 401, message, {"WWW-Authenticate": _ASK_PERSON if is_person else "Bearer"})
        return None

    def _is_own(self, name: str) -> bool:
        # A web page reaches a private server by pointing a name of its own at it. It cannot do that with an address.
        return _is_loopback(name) or name in self.names or (not self.is_local and _address(name) is not None)

    def _has_token(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        offered = given.strip().encode("latin-1")
        if scheme.lower() == "basic":
            offered = _password(offered)
        return scheme.lower() in ("bearer", "basic") and hmac.compare_digest(offered, self.token.encode())


class Guard:
    """Middleware that lets through what `access` allows."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self.access.refusal(HTTPConnection(scope))
        await (refusal or self.app)(scope, receive, send)


def _password(credentials: bytes) -> bytes:
    try:
        return b64decode(credentials, validate=True).partition(b":")[2].strip()
    except ValueError:
        return b""


def _host_name(host_and_port: str) -> str:
    try:
        return "" if "@" in host_and_port else urlsplit(f"//{host_and_port}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return name == "localhost" if address is None else address.is_loopback


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
