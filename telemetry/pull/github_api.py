"""GitHub's REST API: which host a repository is on, which token that host gets, and its rate limits."""

import re
import time
from collections.abc import Mapping
from typing import Any

import httpx2

from telemetry.errors import TelemetryError
from telemetry.pull.client import (
    ApiError,
    Client,
    Credential,
    Notify,
    base_url,
    bounded_wait,
    find_credential,
    header_number,
    stated_wait,
)

_PUBLIC_API = "https://api.github.com"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_NAME = re.compile(
    r"(?:(?:https://|git@)?(?:www\.)?([a-z0-9][a-z0-9.-]*)[/:])?([a-z0-9][\w-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
_SECONDARY_WAIT_SECONDS = 60


class RepositoryApi(Client):
    def __init__(self, base: str, repo: str, credential: Credential | None, notify: Notify) -> None:
        super().__init__(base, credential, _HEADERS, notify)
        self.repo = repo

    def page(self, response: httpx2.Response) -> tuple[list[Any], str | None]:
        """A list's records, and the address of its next page."""
        records = self.body(response)
        if not isinstance(records, list):
            raise self.unexpected()
        link = response.links.get("next", {}).get("url")
        try:
            return records, str(response.url.join(link)) if link else None
        except httpx2.InvalidURL:
            raise self.unexpected() from None

    def failure(self, response: httpx2.Response, attempt: int) -> ApiError:
        status = response.status_code
        token = self.credential.variable if self.credential else "a request without a token"
        hint = "" if self.credential else "Set GH_TOKEN, or GH_ENTERPRISE_TOKEN for a host of your own."
        if status in (403, 429) and (wait := _limit_wait(response, attempt)) is not None:
            return self.transient(response, "has reached its rate limit", wait, hint)
        causes = {
            401: f"refused {token}. {hint or 'Renew the token.'}",
            403: f"denies {token} access to {self.repo}. Allow it to read pull requests, and check single sign-on.",
            404: f"has no {self.repo}, or it is private and hidden from {token}. Check the name and the token.",
        }
        if status in causes:
            return ApiError(f"{self.base} {causes[status]}", status)
        return super().failure(response, attempt)


def locate(name: str, environ: Mapping[str, str]) -> tuple[str, str, Credential | None]:
    """The API, `owner/repo` and token for `OWNER/REPO`, `HOST/OWNER/REPO` or a repository's URL."""
    found = _NAME.fullmatch(name.strip().lower())
    if not found:
        # The name is not repeated: a clone URL may hold a token.
        raise TelemetryError("Name each repository as OWNER/REPO or HOST/OWNER/REPO, such as acme/billing.")
    default = base_url(environ.get("GITHUB_API_URL") or _PUBLIC_API, "GITHUB_API_URL")
    base = _api_of(found[1]) if found[1] else default
    # GH_TOKEN belongs to the default API alone, so that a mistyped host never sees it.
    variables = (*(_ENTERPRISE_TOKENS if base != _PUBLIC_API else ()), *(_TOKENS if base == default else ()))
    return base, found[2], find_credential(environ, *variables)


def _api_of(host: str) -> str:
    return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"https://{host}/api/v3"


def _limit_wait(response: httpx2.Response, attempt: int) -> float | None:
    """How long a rate limit lasts, or None if the refusal is no rate limit."""
    if (wait := stated_wait(response)) is not None:
        return wait
    reset = header_number(response, "x-ratelimit-reset")
    if reset and header_number(response, "x-ratelimit-remaining") == 0:
        return bounded_wait(reset - time.time()) + 1
    if response.status_code == 429 or re.search("rate limit|abuse", response.text, re.IGNORECASE):
        return _SECONDARY_WAIT_SECONDS * attempt
    return None
