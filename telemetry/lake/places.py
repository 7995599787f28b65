"""Where a lake's files are kept: in a folder or in an object store. Names are relative, with forward slashes."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from telemetry.config.workspace import AnyPath
from telemetry.errors import TelemetryError
lazy from telemetry.lake.buckets import Bucket


class Place(Protocol):
    url: str

    def listing(self, folder: str) -> dict[str, float]:
        """Every file below a folder, with the second at which it was written."""

    def read(self, name: str) -> bytes: ...

    def put(self, files: Mapping[str, Path]) -> None:
        """Stores local files durably under these names. Each appears whole or not at all."""

    def remove(self, names: Collection[str]) -> None: ...

    def local(self, names: Collection[str]) -> list[str]:
        """Paths on this machine at which the files can be read."""


def place_at(location: AnyPath) -> Place:
    text = os.fspath(location)
    if not text:
        raise TelemetryError("The lake's path is empty. Give a folder, or a URL such as s3://bucket/lake.")
    if "://" in text and not text.startswith("file://"):
        return Bucket(text.rstrip("/"))
    return Folder(Path(text.removeprefix("file://")).expanduser().resolve())


class Folder:
    """Files are private to their owner, unless the lake's folder is one that its group may write to."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.url = root.as_posix()
        if any(mark in self.url for mark in "*?[{"):
            raise TelemetryError(f"The path {root} would be read as a pattern. Choose one without * ? [ or {{.")
        if root.is_file():
            raise TelemetryError(f"{root} is a file, and a lake is a folder. Give a folder, or a URL.")

    def listing(self, folder: str) -> dict[str, float]:
        found = {}
        for parent, _, names in os.walk(self._root / folder, onerror=_unless_missing):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):
                    found[path.relative_to(self._root).as_posix()] = path.stat().st_mtime
        return found

    def read(self, name: str) -> bytes:
        return (self._root / name).read_bytes()

    def put(self, files: Mapping[str, Path]) -> None:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = self._root.stat().st_mode
        mode = mode & 0o2770 if mode & stat.S_IWGRP else 0o700
        for name, source in files.items():
            for folder in reversed(Path(name).parents[:-1]):
                with suppress(FileExistsError):
                    (self._root / folder).mkdir(mode)
                    (self._root / folder).chmod(mode)
            _copy_whole(source, self._root / name, mode & 0o660)

    def remove(self, names: Collection[str]) -> None:
        for name in names:
            (self._root / name).unlink(missing_ok=True)

    def local(self, names: Collection[str]) -> list[str]:
        return [f"{self.url}/{name}" for name in names]


def _copy_whole(source: Path, target: Path, mode: int) -> None:
    draft = target.with_name(f"{target.name}.tmp")
    with source.open("rb") as reader, draft.open("xb") as writer:
        draft.chmod(mode)
        shutil.copyfileobj(reader, writer)
        writer.flush()
        os.fsync(writer.fileno())
    draft.replace(target)


def _unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
