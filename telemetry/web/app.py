"""Puts the routes behind the guard."""

from anyio import CapacityLimiter
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from telemetry.config import Workspace
from telemetry.errors import StoreUnavailableError, TelemetryError
from telemetry.web import answers, dashboard, stream
from telemetry.web.asking import MAX_AT_ONCE, WINDOW, endpoint
from telemetry.web.guards import Access, Guard
from telemetry.web.headers import SafeHeaders
from telemetry.web.metrics import metrics
from telemetry.web.receiver import Receiver
from telemetry.web.replies import failure


def create_app(workspace: Workspace, receiver: Receiver, access: Access) -> Starlette:
    """A route finds the workspace in `request.app.state`, and fails by raising `HTTPException` or `TelemetryError`."""
    app = Starlette(
        routes=[
            *receiver.routes(),
            Route("/health", _health),
            Route("/events", stream.events),
            Route("/metrics", endpoint(metrics, WINDOW)),
            *answers.routes(),
            *dashboard.routes(),
        ],
        middleware=[Middleware(SafeHeaders), Middleware(Guard, access)],
        exception_handlers={HTTPException: _failed, TelemetryError: _failed},
    )
    app.state.workspace = workspace
    app.state.questions = CapacityLimiter(MAX_AT_ONCE)
    return app


async def _health(_request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _failed(request: Request, problem: Exception) -> Response:
    if isinstance(problem, HTTPException):
        return failure(request, problem.status_code, problem.detail, problem.headers)
    return failure(request, 503 if isinstance(problem, StoreUnavailableError) else 400, str(problem))
