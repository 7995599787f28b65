"""Replies as OTLP/HTTP words them: in the request's own encoding, with a `google.rpc.Status` for a failure."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response

JSON, PROTOBUF = "application/json", "application/x-protobuf"


def media_type(request: HTTPConnection) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def failure(request: HTTPConnection, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return encoded(request, Status(message=message), status, headers)


def encoded(
    request: HTTPConnection, message: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """A protobuf message as the reply to this request."""
    if media_type(request) == PROTOBUF:
        return Response(message.SerializeToString(), status, headers, PROTOBUF)
    return JSONResponse(MessageToDict(message), status, headers)
