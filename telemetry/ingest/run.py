"""One ingest: find the files, read what is new in them, and say what happened."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from telemetry.answers import Remark
from telemetry.config import Workspace
from telemetry.config.workspace import AnyPath
from telemetry.ingest.discovery import Scan, unreadable
from telemetry.ingest.intake import Intake
from telemetry.ingest.locations import Place, default_places, named_place
from telemetry.ingest.result import IngestResult, Progress, unreadable_remarks
lazy from telemetry.ingest.streams import read_stream

STDIN = "-"

type Paths = Iterable[AnyPath]


def ingest(
    workspace: Workspace, paths: Paths = (), labels: dict[str, str] | None = None, progress: Progress | None = None
) -> IngestResult:
    """Reads files, folders and pipes, `-` for standard input, or else every default location.

    `labels` replace those of the files read. None keeps the ones that each file was given before.
    """
    paths = [os.fspath(path) for path in paths]
    streams = [path for path in paths if is_stream(path)]
    files = [path for path in paths if path not in streams]
    scan = Scan(workspace.db, places_for(workspace, files) if files or not streams else ())
    with Intake(workspace.db, labels) as intake:
        intake.check_named(scan.files.values())
        intake.read(scan.files.values(), progress)
        for path in streams:
            _read_stream(intake, path)
        intake.mark_fed()
        return summarise(intake, scan, len(streams))


def is_stream(path: str) -> bool:
    try:
        return path == STDIN or stat.S_IFMT(os.stat(path).st_mode) in (stat.S_IFIFO, stat.S_IFCHR, stat.S_IFSOCK)
    except OSError:
        return False


def places_for(workspace: Workspace, paths: Paths) -> list[Place]:
    return [named_place(path) for path in paths] or default_places(workspace.config)


def summarise(intake: Intake, scan: Scan, streams: int = 0) -> IngestResult:
    cursors = [cursor for file in scan.files.values() if (cursor := intake.cursors.get(file.name))]
    skipped = sum(cursor.source is None for cursor in cursors)
    result = IngestResult(len(cursors) - skipped + streams, intake.added, intake.rejected, skipped)
    result.remarks = unreadable_remarks(scan.unreadable | intake.failures)
    if result.rejected:
        message = f"Broken records rejected: {result.rejected:,}. See why with: telemetry sql 'select * from rejects'"
        result.remarks.append(Remark("rejected_records", message, result.rejected))
    if not result.files:
        message = (
            "Found no file of a known kind. Name a file or folder, or run `telemetry doctor` to see where it looks."
        )
        result.remarks.append(Remark("no_files", message, 1))
    return result


def _read_stream(intake: Intake, path: str) -> None:
    try:
        if path == STDIN:
            read_stream(intake, sys.stdin.buffer, "<stdin>")
        else:
            with Path(path).open("rb", buffering=0) as pipe:
                read_stream(intake, pipe, "<pipe>")
    except OSError as error:
        raise unreadable(path, error.strerror) from None
