"""What an ingest tells its caller."""

from collections.abc import Callable

from msgspec import Struct

from telemetry.answers import Remark

type Progress = Callable[[int, int], None]  # bytes read so far, and of how many


class IngestResult(Struct):
    files: int = 0  # of a known kind, or empty, whether or not they had changed
    added: int = 0  # rows that were new or changed
    rejected: int = 0  # broken records that had not been met before
    skipped: int = 0  # files of no known kind
    remarks: list[Remark] = []


def unreadable_remarks(causes: dict[str, str]) -> list[Remark]:
    if not causes:
        return []
    path, cause = min(causes.items())
    others = f" and {len(causes) - 1} more" if len(causes) > 1 else ""
    message = f"Could not read {path} ({cause.rstrip('.')}){others}. The next ingest tries again."
    return [Remark("unreadable_files", message, len(causes))]
