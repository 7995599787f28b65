"""The dashboard's files, and each page's data in one reply."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from telemetry.analytics.snapshot import view_of
from telemetry.answers import Answer, Remark
from telemetry.outputs.data import compact_json
from telemetry.outputs.html import ASSETS, displayed
from telemetry.web import pages
from telemetry.web.asking import Asked, endpoint, not_found
from telemetry.web.overview import overview
from telemetry.web.replies import JSON

MAX_ROWS = 500

_STATIC = Path(__file__).with_name("static")
_PAGES = {
    "overview": overview,
    "fleet": pages.fleet,
    "tickets": pages.tickets,
    "timeline": pages.gantt,
    "ticket": pages.ticket,
    "statement": pages.statement,
    "reports": pages.reports,
}


def routes() -> list[BaseRoute]:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which browsers refuse to run
    return [
        Route("/", _index),
        Route("/api/pages/{name}", endpoint(_page, None)),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Mount("/assets", StaticFiles(directory=ASSETS)),
    ]


async def _index(_request: Request) -> Response:
    return FileResponse(_STATIC / "index.html")


def _page(asked: Asked) -> Response:
    if asked.name not in _PAGES:
        raise not_found("page", asked.name, list(_PAGES))
    with view_of(asked.workspace) as store:
        is_empty = not store.count("contexts")
        remarks = store.remarks(asked.clock.now_us)
    parts = {} if is_empty else _PAGES[asked.name](asked)
    remarks = [*parts.pop("remarks", ()), *(remark for each in parts.values() for remark in _remarks(each)), *remarks]
    page = {key: displayed(part, MAX_ROWS) if isinstance(part, Answer) else part for key, part in parts.items()}
    # Reports that read the same spend make the same remark.
    page |= {"empty": is_empty, "tz": asked.clock.zone.key, "remarks": list(dict.fromkeys(remarks))}
    return Response(compact_json(page), media_type=JSON)


def _remarks(part: object) -> list[Remark]:
    return part.remarks if isinstance(part, Answer) else []
