"""The HTTP client that every pull uses: bounded retries, and a credential that goes to one origin alone."""

import json
import logging
import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2
import stamina
from msgspec import Struct

from telemetry.errors import TelemetryError

ATTEMPTS = 5
MAX_REPLY_BYTES = 128 << 20
LONGEST_WAIT_SECONDS = 120  # rather than wait longer, a pull stops and names the time to come back
_DAY_SECONDS = 86_400
_TIMEOUT = httpx2.Timeout(60, connect=10)

type Notify = Callable[[str], None]

logging.getLogger("stamina").addHandler(logging.NullHandler())  # waits are told through `notify`


class ApiError(TelemetryError):
    """A request that failed. The message never quotes the reply, which may quote the credential."""

    def __init__(self, message: str, status: int | None = None, transient: bool = False, wait: float | None = None):
        super().__init__(message)
        self.status, self.transient, self.wait = status, transient, wait


class Credential(Struct, frozen=True):
    variable: str
    secret: str
    bare_header: str | None = None  # takes the secret as it is; otherwise it is a bearer token

    def __repr__(self) -> str:
        return f"Credential({self.variable})"

    @property
    def header(self) -> tuple[str, str]:
        return (self.bare_header, self.secret) if self.bare_header else ("Authorization", f"Bearer {self.secret}")


def find_credential(environ: Mapping[str, str], *variables: str) -> Credential | None:
    """The first of these variables that is set."""
    for variable in variables:
        if secret := environ.get(variable, "").strip():
            if not re.fullmatch(r"[!-~]+", secret):
                raise TelemetryError(f"{variable} holds a space or a character that no key has. Set it again.")
            return Credential(variable, secret)
    return None


def base_url(text: str, variable: str) -> str:
    """The address in `variable`, checked, without a slash at its end."""
    try:
        url = httpx2.URL(text.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise TelemetryError(f"Set {variable} to an address such as https://host/path, with no password or query.")
    return str(url).rstrip("/")


class Client:
    """Reads one API. A subclass says what that API's failures mean."""

    def __init__(self, base: str, credential: Credential | None, headers: dict[str, str], notify: Notify) -> None:
        self.base, self.credential, self.notify = base, credential, notify
        self._origin = httpx2.URL(base).origin
        self.http = httpx2.Client(
            base_url=base,
            headers={"User-Agent": "agent-telemetry", **headers},
            timeout=_TIMEOUT,
            follow_redirects=True,
            event_hooks={"request": [self._authorise]},
        )

    def close(self) -> None:
        self.http.close()

    def get(
        self, url: str, params: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> httpx2.Response:
        """A successful or not-modified reply. Raises `ApiError` once retrying is of no use."""
        for attempt in stamina.retry_context(self._backoff, ATTEMPTS, None, wait_initial=0.5, wait_jitter=0.25):
            with attempt:
                try:
                    with self.http.stream("GET", url, params=params, headers=headers) as arriving:
                        response = self._whole(arriving)
                except (httpx2.RequestError, httpx2.InvalidURL) as error:
                    raise self._unreachable(error) from None
                if not response.is_success and response.status_code != 304:
                    raise self.failure(response, attempt.num)
        return response

    def failure(self, response: httpx2.Response, attempt: int) -> ApiError:
        status = response.status_code
        if status in (408, 409, 429) or status >= 500:
            return self.transient(response, f"answered {status}", stated_wait(response))
        return ApiError(f"{self.base} answered {status}. Check that this is the API's address.", status)

    def transient(self, response: httpx2.Response, cause: str, wait: float | None, hint: str = "") -> ApiError:
        when = f"after {datetime.fromtimestamp(time.time() + wait, UTC):%Y-%m-%dT%H:%M:%SZ}" if wait else "later"
        message = f"{self.base} {cause}. What was read is kept: pull again {when}. {hint}".rstrip()
        return ApiError(message, response.status_code, True, wait)

    def body(self, response: httpx2.Response) -> Any:
        try:
            return decode(response.content)
        except ValueError, RecursionError:
            raise self.unexpected() from None

    def unexpected(self) -> ApiError:
        return ApiError(f"{self.base} sent something other than the API's JSON. Check the address.", transient=True)

    def endless(self) -> ApiError:
        return ApiError(f"{self.base} sent a list that never ends. Check any proxy in front of it.")

    def _whole(self, arriving: httpx2.Response) -> httpx2.Response:
        """The reply with its body read and inflated, unless that is over the limit."""
        body = bytearray()
        for chunk in arriving.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise ApiError(f"{self.base} sent a reply of over {MAX_REPLY_BYTES >> 20} MB. Check the address.")
        arriving.headers.pop("content-encoding", None)
        return httpx2.Response(
            arriving.status_code, headers=arriving.headers, content=bytes(body), request=arriving.request
        )

    def _authorise(self, request: httpx2.Request) -> None:
        """Runs for each request, redirects included, which carry over the headers of the one before."""
        if self.credential:
            name, value = self.credential.header
            request.headers.pop(name, None)
            if request.url.origin == self._origin:
                request.headers[name] = value

    def _backoff(self, error: BaseException) -> bool | float:
        if not isinstance(error, ApiError) or not error.transient or (error.wait or 0) > LONGEST_WAIT_SECONDS:
            return False
        if error.wait is None:
            return True
        if error.wait >= 5:
            self.notify(f"{self.base} asks for a pause of {error.wait:.0f} seconds.")
        return error.wait

    def _unreachable(self, error: Exception) -> ApiError:
        cause = str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__
        return ApiError(f"Cannot read {self.base} ({cause}). Check the address and pull again.", transient=True)


def stated_wait(response: httpx2.Response) -> float | None:
    """The seconds that the reply asks the client to wait."""
    after = response.headers.get("retry-after", "")
    if (milliseconds := header_number(response, "retry-after-ms")) is not None:
        seconds = milliseconds / 1000
    elif (whole := header_number(response, "retry-after")) is not None:
        seconds = whole
    elif (date := parsedate_tz(after)) and 1970 <= date[0] < 9999:
        seconds = mktime_tz(date) - time.time()
    else:
        return None
    return bounded_wait(seconds)


def bounded_wait(seconds: float) -> float:
    return min(max(seconds, 0.0), _DAY_SECONDS)


def header_number(response: httpx2.Response, name: str) -> float | None:
    text = response.headers.get(name, "").strip()
    return float(text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else None


def decode(text: str | bytes) -> Any:
    """JSON, in which a text cut inside an emoji may have left a lone surrogate that SQLite cannot hold."""
    return json.loads(text, object_hook=_storable)


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    return {_text(key): _text(value) for key, value in fields.items()}


def _text(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) and not value.isascii() else value
