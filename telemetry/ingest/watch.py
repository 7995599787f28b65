"""Keeps reading as files change.

The system reports changes inside folders. Single files, which editors and agents replace rather than change, and
locations that do not exist yet are polled. A full scan now and then covers whatever a file system failed to report.
"""

import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Event

import watchfiles
from msgspec.structs import replace
from watchfiles import Change

from telemetry.config import Workspace
from telemetry.errors import StoreUnavailableError, TelemetryError
from telemetry.ingest.discovery import Found, Scan
from telemetry.ingest.intake import Intake
from telemetry.ingest.locations import Place
from telemetry.ingest.result import IngestResult
from telemetry.ingest.run import Paths, ingest, is_stream, places_for, summarise

STEP_MS = 50  # how soon a reported change is read
TICK_MS = 150  # how often single files are polled; Castellan writes its status four times a second
BEAT_SECONDS = 1  # how often missing locations and files that had not settled are looked at
RESCAN_SECONDS = 60
PATIENCE_SECONDS = 3


def watch(
    workspace: Workspace,
    paths: Paths = (),
    labels: dict[str, str] | None = None,
    notify: Callable[[str], None] = lambda message: None,
    stop: Event | None = None,
) -> IngestResult:
    """Ingests until `stop` is set or a `KeyboardInterrupt` arrives, and returns the sum of what it did."""
    paths = [os.fspath(path) for path in paths]
    if streams := [path for path in paths if is_stream(path)]:
        if streams != paths:
            raise TelemetryError("A stream and watched files need an ingest each. Run the two side by side.")
        return ingest(workspace, paths, labels)  # a stream is read as it arrives anyway
    with Intake(workspace.db, labels, PATIENCE_SECONDS) as intake:
        watcher = _Watcher(intake, places_for(workspace, paths), notify, stop or Event())
        with suppress(KeyboardInterrupt):
            watcher.run()
        return summarise(intake, watcher.scan)


class _Watcher:
    def __init__(self, intake: Intake, places: list[Place], notify: Callable[[str], None], stop: Event) -> None:
        self.scan = Scan(intake.db, places)
        self._intake, self._notify, self._stop = intake, notify, stop
        self._places = [replace(place, named=False) for place in places]  # from here on they may come and go
        self._unsettled: set[str] = set()
        self._reported = True  # whether the system can tell us of changes
        self._checked = self._stuck = False

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                if not self._checked:
                    self._intake.check_named(self.scan.files.values())
                    self._checked = True
                    self._notify("Watching for changes. Stop with Ctrl-C.")
                self._follow()
            except StoreUnavailableError as error:
                if not self._stuck:
                    self._notify(f"{error} Still watching.")
                self._stuck = True
                self._stop.wait(BEAT_SECONDS)

    def _follow(self) -> None:
        """Reads changes until the set of folders to watch is another."""
        layout = self._layout()
        self._rescan()
        trees, shallow = self._trees()
        singles = [place for place in self._places if place.path.is_file()]
        rescan_at = beat_at = 0.0  # the first rescan covers the time until the system began to report
        for paths in self._changes(trees):
            self._read([*singles, *self._admitted(paths)])
            if (now := time.monotonic()) < beat_at:
                continue
            beat_at = now + BEAT_SECONDS
            self._read([*map(Place, map(Path, self._unsettled)), *self._admitted(self._listed(shallow))], again=True)
            if now >= rescan_at or not self._reported:
                rescan_at = now + RESCAN_SECONDS
                self._rescan()
            elif not shallow and self._layout() == layout:
                continue
            if self._layout() != layout or self._trees()[0] != trees:
                return

    def _changes(self, trees: set[str]) -> Iterable[list[str]]:
        """The paths that changed, or none at each tick."""
        try:
            for changes in watchfiles.watch(
                *(trees if self._reported else ()),
                watch_filter=None,
                debounce=STEP_MS,
                step=STEP_MS,
                rust_timeout=TICK_MS,
                yield_on_timeout=True,
                stop_event=self._stop,
                ignore_permission_denied=True,
            ):
                if any(change == Change.deleted and path in trees for change, path in changes):
                    return  # its watch went with it, and a new folder there may get the same inode
                yield [path for change, path in changes if change != Change.modified or path not in self.scan.folders]
        except FileNotFoundError:
            return  # a folder went away just now
        except (OSError, RuntimeError, UnicodeError) as error:
            if not self._reported:
                raise
            self._reported = False
            self._notify(f"The system cannot report changes ({error}), so the folders are scanned each second.")

    def _rescan(self) -> None:
        self.scan = Scan(self._intake.db, self._places)
        self._intake.reload()
        self._ingest(list(self.scan.files.values()))
        self._intake.mark_fed()
        self._stuck = False

    def _read(self, places: list[Place], again: bool = False) -> None:
        """Reads what changed in these places. With `again`, also files that only may have."""
        if not places:
            return
        scan = Scan(self._intake.db, places)
        changed = [file for path, file in scan.files.items() if again or self.scan.files.get(path) != file]
        self.scan.absorb(scan)
        if again:
            self._unsettled.clear()
        if changed:
            self._ingest(changed)

    def _ingest(self, files: list[Found]) -> None:
        intake = self._intake
        failed, rejected = set(intake.failures), intake.rejected
        intake.read(files)
        self._unsettled |= {
            file.path for file in files if not (intake.is_current(file) or file.path in intake.failures)
        }
        for path in intake.failures.keys() - failed:
            self._notify(f"Could not read {path}: {intake.failures[path]}")
        if intake.rejected > rejected:
            self._notify(f"Broken records rejected: {intake.rejected - rejected:,}.")

    def _admitted(self, paths: Iterable[str]) -> list[Place]:
        """The changed paths that a scan would read. A commit to a database shows as a change of its log."""
        databases = {path.removesuffix("-wal") for path in paths}
        return [Place(Path(path), skip=skip) for path in databases if (skip := self.scan.admits(path)) is not None]

    def _listed(self, folders: set[str]) -> list[str]:
        paths = []
        for folder in folders:
            with suppress(OSError):
                paths += [os.path.join(folder, name) for name in os.listdir(folder)]
        return [path for path in paths if path not in self.scan.folders]

    def _layout(self) -> list[int | bool]:
        """Changes when a location appears or goes, or a folder is replaced."""
        return [_folder_id(place.path) for place in self._places]

    def _trees(self) -> tuple[set[str], set[str]]:
        """The folders to watch with all below them, and those to poll because checkouts lie below them."""
        folders = self.scan.folders.keys()
        shallow = {str(parent) for path in self.scan.fenced for parent in Path(path).parents} & folders
        whole = folders - shallow
        return {folder for folder in whole if os.path.dirname(folder) not in whole}, shallow


def _folder_id(path: Path) -> int | bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return status.st_ino if stat.S_ISDIR(status.st_mode) else True
