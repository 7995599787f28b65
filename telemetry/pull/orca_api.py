"""The sessions API of Orca Agent Engine and of Managed Agents."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import httpx2

from telemetry.errors import TelemetryError
from telemetry.pull.client import ApiError, Client, Credential, Notify, base_url, find_credential, stated_wait
from telemetry.sources.orca import MANAGED_AGENTS, ORCA

_ANTHROPIC_HEADERS = {"anthropic-version": "2026-10-21", "anthropic-beta": "managed-agents-2026-04-01"}


class SessionsApi(Client):
    credential: Credential

    def __init__(self, source: str, base: str, credential: Credential, headers: dict[str, str], notify: Notify) -> None:
        super().__init__(base.removesuffix("/v1"), credential, headers, notify)
        self.source = source
        # A key sees one workspace. Two bytes of a digest tell keys apart, and are too few to reveal one.
        seen_by = credential.secret + headers.get("anthropic-workspace-id", "")
        self.viewer = hashlib.sha256(seen_by.encode()).hexdigest()[:4]

    def sessions(self) -> Iterator[list[Any]]:
        """Pages of all sessions: there is no filter for the changed ones, and an old or archived one can spend."""
        params = {"include_archived": "true", "order": "asc", "limit": 100}
        try:
            yield from self._pages("/v1/sessions", params)
        except ApiError as error:
            if error.status != 400:
                raise
            yield from self._pages("/v1/sessions", params)  # the session that the cursor named has been deleted

    def session(self, session_id: str) -> Any:
        return self.body(self.get(f"/v1/sessions/{session_id}"))

    def events(self, session_id: str, since_us: int) -> Iterator[list[Any]]:
        params: dict[str, Any] = {"order": "asc", "limit": 1000}
        if since_us > 0:
            params["created_at[gte]"] = f"{datetime.fromtimestamp(since_us // 10**6, UTC):%Y-%m-%dT%H:%M:%SZ}"
        return self._pages(f"/v1/sessions/{session_id}/events", params)

    def failure(self, response: httpx2.Response, attempt: int) -> ApiError:
        status, variable = response.status_code, self.credential.variable
        advice = response.headers.get("x-should-retry")
        if status in (401, 403):
            return ApiError(f"{self.base} refused {variable} ({status}). Set it to a key of that workspace.", status)
        if advice == "false":
            return ApiError(f"{self.base} answered {status} and advises against retrying. Check the account.", status)
        if status == 429 or advice == "true":
            hint = f"Orca also answers so to a wrong {variable}." if status == 429 and self.source == ORCA else ""
            return self.transient(response, f"answered {status}", stated_wait(response), hint)
        return super().failure(response, attempt)

    def _pages(self, path: str, params: dict[str, Any]) -> Iterator[list[Any]]:
        cursors: set[str] = set()
        while True:
            page = self.body(self.get(path, params))
            if not isinstance(page, dict) or not isinstance(page.get("data"), list):
                raise self.unexpected()
            yield page["data"]
            if not (cursor := page.get("next_page")):  # a short or empty page is not the end
                return
            if not isinstance(cursor, str) or cursor in cursors:
                raise self.endless()
            cursors.add(cursor)
            params = params | {"page": cursor}


def connect(source: str, environ: Mapping[str, str], notify: Notify) -> SessionsApi:
    """The API that the environment names."""
    if source == MANAGED_AGENTS:
        base = base_url(environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com", "ANTHROPIC_BASE_URL")
        credential = _required(environ, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        workspace = find_credential(environ, "ANTHROPIC_WORKSPACE_ID")
        headers = _ANTHROPIC_HEADERS | ({"anthropic-workspace-id": workspace.secret} if workspace else {})
        return SessionsApi(source, base, credential, headers, notify)
    variable = next((name for name in ("ORCA_REGISTRY_URL", "ORCA_BASE_URL") if environ.get(name)), "ORCA_REGISTRY_URL")
    base = base_url(environ.get(variable, ""), variable)
    credential = _required(environ, "ORCA_API_KEY", "ORCA_ACCESS_TOKEN")
    if credential.variable == "ORCA_API_KEY" and credential.secret.startswith("orca_"):
        credential = Credential(credential.variable, credential.secret, "x-api-key")
    return SessionsApi(ORCA, base, credential, {}, notify)


def _required(environ: Mapping[str, str], *variables: str) -> Credential:
    if credential := find_credential(environ, *variables):
        return credential
    raise TelemetryError(f"No credential is set. Set {' or '.join(variables)}.")
