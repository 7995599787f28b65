"""The OTLP/HTTP receiver. Exporters drop a batch on a 500, so whatever may pass is answered with a 503."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from telemetry.errors import BadRecordError, TelemetryError
from telemetry.sources.otlp.bodies import ENCODINGS, MAX_BODY_BYTES, BodyTooLargeError
from telemetry.store.batch import Batch
from telemetry.web.committer import Committer
from telemetry.web.decoding import Body, Decoder
from telemetry.web.replies import JSON, PROTOBUF, encoded, media_type

MAX_HELD_BYTES = 2 * MAX_BODY_BYTES  # of all the bodies that are arriving or waiting for their commit
UPLOAD_SECONDS = 60

_SIGNALS: dict[str, tuple[Any, str]] = {
    "logs": (ExportLogsServiceResponse, "rejected_log_records"),
    "metrics": (ExportMetricsServiceResponse, "rejected_data_points"),
    "traces": (ExportTraceServiceResponse, "rejected_spans"),
}
_log = logging.getLogger(__name__)


class Receiver:
    def __init__(self, decoder: Decoder, committer: Committer) -> None:
        self._decoder, self._committer = decoder, committer
        self._held_bytes = 0

    def routes(self) -> list[Route]:
        return [Route(f"/v1/{signal}", partial(self._export, signal), methods=["POST"]) for signal in _SIGNALS]

    async def _export(self, signal: str, request: Request) -> Response:
        kind, encoding = _form(request)
        body = bytearray()
        try:
            with _as_http_errors():
                await self._receive(request, body)
                batch = await self._decoder.decode(Body(bytes(body), encoding, kind == PROTOBUF, signal))
                await asyncio.wrap_future(self._committer.submit(batch))
        finally:
            self._held_bytes -= len(body)
        return encoded(request, _success(signal, batch))

    async def _receive(self, request: Request, body: bytearray) -> None:
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise BodyTooLargeError
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                self._held_bytes += len(chunk)
                if len(body) > MAX_BODY_BYTES:
                    raise BodyTooLargeError
                if chunk and self._held_bytes > MAX_HELD_BYTES:
                    raise _try_again(429, "Too much is waiting to be stored.")


def _form(request: Request) -> tuple[str, str]:
    kind, encoding = media_type(request), request.headers.get("content-encoding", "").strip().lower() or "identity"
    if kind not in (JSON, PROTOBUF):
        raise HTTPException(415, f"Content-Type must be {PROTOBUF} or {JSON}.")
    if encoding not in ENCODINGS:
        raise HTTPException(415, f"Content-Encoding must be one of {', '.join(ENCODINGS)}.")
    return kind, encoding


def _success(signal: str, batch: Batch) -> Any:
    response_type, count_field = _SIGNALS[signal]
    if not batch.rejects:
        return response_type()
    _line, cause, _key = batch.rejects[0]
    return response_type(partial_success={count_field: batch.rejected, "error_message": cause})


@contextmanager
def _as_http_errors() -> Iterator[None]:
    try:
        yield
    except HTTPException:
        raise
    except BodyTooLargeError:
        raise HTTPException(413, "The body is over 64 MiB. Send smaller batches.") from None
    except BadRecordError as problem:
        raise HTTPException(400, f"The body cannot be decoded: {problem}.") from None
    except TimeoutError, ClientDisconnect:
        raise _try_again(503, "The body did not arrive in time.") from None
    except TelemetryError as problem:
        _log.warning("%s", problem)
        raise _try_again(503, "The store cannot be written just now.") from None
    except Exception:
        _log.exception("A batch could not be stored.")
        raise _try_again(503, "The batch could not be stored; the server's log says why.") from None


def _try_again(status: int, cause: str) -> HTTPException:
    return HTTPException(status, f"{cause} Send the batch again.", {"Retry-After": "1"})
