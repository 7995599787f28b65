"""Puts the routes behind the guard."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from telemetry.config import Workspace
from telemetry.web.guards import Access, Guard
from telemetry.web.receiver import Receiver
from telemetry.web.replies import failure


def create_app(workspace: Workspace, receiver: Receiver, access: Access) -> Starlette:
    """A route finds the workspace in `request.app.state`, and fails by raising `HTTPException`."""
    app = Starlette(
        routes=[Route("/health", _health), *receiver.routes()],
        middleware=[Middleware(Guard, access)],
        exception_handlers={HTTPException: _failed},
    )
    app.state.workspace = workspace
    return app


async def _health(_request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _failed(request: Request, problem: Exception) -> Response:
    assert isinstance(problem, HTTPException)
    return failure(request, problem.status_code, problem.detail, problem.headers)
