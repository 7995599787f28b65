"""Lists the files under the places to read, with what is needed to tell whether each has changed."""

import fnmatch
import os
import re
import stat
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct

from telemetry.errors import TelemetryError
from telemetry.ingest.locations import Place, signal_folders, skips_of
from telemetry.store.connect import files_of

_CHECKOUTS = (".git", "node_modules", "wt")
_NEVER = (".git", "node_modules", "*-wal", "*-shm")
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


class Found(Struct, frozen=True, gc=False):
    path: str
    size: int
    modified_ns: int
    named: bool = False  # by itself, rather than as part of a folder

    @property
    def name(self) -> str:
        """The path as the store keeps it, which must be valid text."""
        return self.path if self.path.isascii() else os.fsencode(self.path).decode(errors="backslashreplace")


class Scan:
    """One walk over some places. Symbolic links are followed, and each folder is entered once."""

    def __init__(self, db: Path, places: Iterable[Place] = ()) -> None:
        self.files: dict[str, Found] = {}
        self.unreadable: dict[str, str] = {}  # path and cause
        self.folders: dict[str, tuple[str, ...]] = {}  # each one entered, and the patterns skipped in it
        self.fenced: set[str] = set()  # checkouts that were passed over, which are too large to watch
        self._store = files_of(db)
        for place in places:
            self._add(place)

    def _add(self, place: Place) -> None:
        path = os.path.realpath(place.path)
        try:
            status = os.stat(path)
            if place.named and path in self._store:
                raise TelemetryError(f"{place.path} belongs to the store itself. Name the files to read into it.")
            if stat.S_ISDIR(status.st_mode):
                self._walk(path, place)
            elif stat.S_ISREG(status.st_mode) and path not in self._store:
                self.files[path] = found(path, status, place.named)
        except OSError as error:
            if place.named:
                raise unreadable(str(place.path), error.strerror) from None
            self._note(path, error)

    def absorb(self, later: Scan) -> None:
        self.files |= later.files
        self.folders |= later.folders
        self.fenced |= later.fenced

    def admits(self, path: str) -> tuple[str, ...] | None:
        """The patterns to skip below `path`, or None if this scan would not have looked at it."""
        folder, name = os.path.split(path)
        skip = self.folders.get(folder)
        return None if skip is None or _matcher(skip).match(name) or path in self._store else skip

    def _walk(self, root: str, place: Place) -> None:
        waiting = [(root, place.skip)]
        while waiting:
            folder, skip = waiting.pop()
            if folder in self.folders:
                continue
            try:
                waiting += self._list(folder, skip)
            except OSError as error:
                if folder == root:
                    raise
                self._note(folder, error)

    def _list(self, folder: str, skip: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
        """Notes a folder's files and returns its subfolders."""
        entries = {entry.name: entry for entry in os.scandir(folder)}
        skip = self.folders[folder] = skip + skips_of(folder, entries.keys())
        skipped, subfolders = _matcher(skip).match, []
        for name, entry in entries.items():
            try:
                path = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
                if skipped(name) or path in self._store:
                    if name in _CHECKOUTS and entry.is_dir():
                        self.fenced.add(path)
                    if name == "wt":
                        subfolders += [(os.path.realpath(each), skip) for each in signal_folders(Path(path))]
                elif entry.is_dir():
                    subfolders.append((path, skip))
                elif entry.is_file() and path not in self.files:
                    self.files[path] = found(path, entry.stat())
            except OSError as error:
                self._note(entry.path, error)
        return subfolders

    def _note(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.unreadable[path] = str(error.strerror)


def found(path: str, status: os.stat_result, named: bool = False) -> Found:
    size, modified_ns = status.st_size, status.st_mtime_ns
    # SQLite commits to a log beside the database. Readers leave an empty one, which is no change.
    if path.endswith(_DATABASE_SUFFIXES):
        try:
            log = os.stat(f"{path}-wal")
        except OSError:
            pass
        else:
            if log.st_size:
                size, modified_ns = size + log.st_size, max(modified_ns, log.st_mtime_ns)
    return Found(path, size, modified_ns, named)


def unreadable(path: str, cause: str | None) -> TelemetryError:
    return TelemetryError(f"Cannot read {path}: {cause}. Check the path and its permissions.")


@cache
def _matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, (*_NEVER, *patterns))))
