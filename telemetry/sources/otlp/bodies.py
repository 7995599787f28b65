"""The size limit of an export request, and its compression."""

import gzip
import io
import zlib
from compression import zstd

from telemetry.errors import BadRecordError

MAX_BODY_BYTES = 64 * 2**20  # the limit that the protocol advises
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ENCODINGS = ("identity", "gzip", "zstd")


class BodyTooLargeError(BadRecordError):
    """An export request is over the limit, as it came or once inflated."""


def inflated(body: bytes, encoding: str, limit: int = MAX_BODY_BYTES) -> bytes:
    """The body without its compression. It is never inflated past the limit."""
    if encoding != "identity":
        packed = io.BytesIO(body)
        try:
            with gzip.GzipFile(fileobj=packed) if encoding == "gzip" else zstd.ZstdFile(packed) as stream:
                body = stream.read(limit + 1)
        except OSError, EOFError, zlib.error, zstd.ZstdError:
            raise BadRecordError(f"not valid {encoding}") from None
    if len(body) > limit:
        raise BodyTooLargeError
    return body
