"""Reads a request's query string as the command line reads its options, and answers it off the event loop."""

from collections.abc import Awaitable, Callable
from functools import cached_property

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from telemetry.analytics.periods import Window, parse_window
from telemetry.arguments import words
from telemetry.config import Workspace, locate
from telemetry.errors import TelemetryError, suggest

WINDOW = ("since", "until", "tz", "now")
MAX_AT_ONCE = 4  # each question has a DuckDB of its own, which uses every core


class Asked:
    """One request's parameters. An empty value is the same as none, as a form's blank field is."""

    def __init__(self, request: Request, allowed: tuple[str, ...] | None) -> None:
        self._request = request
        self.name: str = request.path_params.get("name", "")
        for key in request.query_params:
            if allowed is not None and key not in allowed:
                advice = suggest(key, allowed) or f"It takes: {', '.join(allowed) or 'none'}."
                raise TelemetryError(f"This address has no parameter {key!r}. {advice}")

    @cached_property
    def workspace(self) -> Workspace:
        """With the config as it is now, so that an edit needs no restart."""
        served: Workspace = self._request.app.state.workspace
        return locate(served.db, served.config_path) if served.config_path else served

    @cached_property
    def window(self) -> Window:
        return parse_window(self.workspace.config, *map(self.text, WINDOW))

    @cached_property
    def clock(self) -> Window:
        """The zone and the time, without the window."""
        return parse_window(self.workspace.config, tz=self.text("tz"), now=self.text("now"))

    @cached_property
    def where(self) -> list[tuple[str, str]]:
        parts = [text.partition("=") for text in self.texts("where")]
        for key, equals, value in parts:
            if not (key.strip() and equals):
                raise TelemetryError(f"The filter {key + equals + value!r} needs the form DIMENSION=VALUE.")
        return [(key.strip(), value) for key, _, value in parts]

    def text(self, key: str) -> str | None:
        return self._request.query_params.get(key) or None

    def texts(self, key: str) -> list[str]:
        return [text for text in self._request.query_params.getlist(key) if text]

    def words(self, key: str) -> list[str]:
        return words(self.texts(key))

    def choice(self, key: str, *choices: str) -> str | None:
        if (text := self.text(key)) not in (None, *choices):
            raise TelemetryError(f"`{key}` cannot be {text!r}. Use {' or '.join(choices)}.")
        return text

    def flag(self, key: str) -> bool:
        return self.choice(key, "true", "false", "1", "0") in ("true", "1")

    def count(self, key: str) -> int | None:
        if (text := self.text(key)) and not (text.isdecimal() and len(text) < 10):
            raise TelemetryError(f"`{key}` cannot be {text!r}. Use a whole number from 0 to 999999999.")
        return int(text) if text else None


def endpoint(
    answer: Callable[[Asked], Response], allowed: tuple[str, ...] | None
) -> Callable[[Request], Awaitable[Response]]:
    """Questions queue for threads of their own, so that the receiver and the stream never wait for one."""

    async def handle(request: Request) -> Response:
        limiter: CapacityLimiter = request.app.state.questions
        return await to_thread.run_sync(answer, Asked(request, allowed), limiter=limiter)

    return handle


def not_found(what: str, name: str, choices: list[str]) -> HTTPException:
    advice = suggest(name, choices) or f"There are: {', '.join(choices)}."
    return HTTPException(404, f"There is no {what} {name!r}. {advice}")
