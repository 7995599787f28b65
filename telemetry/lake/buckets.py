"""A lake in an object store, through fsspec. Its files never change, so each is downloaded once."""

import os
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path
lazy from botocore.exceptions import BotoCoreError, ClientError

from telemetry.config.workspace import APPLICATION
from telemetry.errors import TelemetryError, install_extra
from telemetry.store.identity import digest

_KEPT_SECONDS = 7 * 86_400  # how long a download outlasts its last use


class Bucket:
    def __init__(self, url: str) -> None:
        self.url = url
        scheme, _, self._root = url.partition("://")
        if scheme not in ("s3", "s3a") or not self._root or "@" in self._root.partition("/")[0]:
            raise TelemetryError("A lake is a folder or s3://BUCKET/PREFIX, with credentials in the AWS_* variables.")
        try:
            from s3fs import S3FileSystem
        except ImportError:
            raise TelemetryError(f"A lake in an object store needs the `s3` extra. {install_extra('s3')}") from None
        self._files = S3FileSystem(use_listings_cache=False, skip_instance_cache=True)
        self._downloads = user_cache_path(APPLICATION, appauthor=False) / "lakes" / digest(self._root).hex()

    def listing(self, folder: str) -> dict[str, float]:
        with self._explained():
            found = self._files.find(f"{self._root}/{folder}/", detail=True)
        return {path.removeprefix(f"{self._root}/"): about["LastModified"].timestamp() for path, about in found.items()}

    def read(self, name: str) -> bytes:
        return Path(self.local([name])[0]).read_bytes()

    def put(self, files: Mapping[str, Path]) -> None:
        if files:
            with self._explained():
                self._files.put([str(path) for path in files.values()], self._keys(files))

    def remove(self, names: Collection[str]) -> None:
        if names:
            with self._explained():
                self._files.rm(self._keys(names))

    def local(self, names: Collection[str]) -> list[str]:
        paths = {name: self._downloads / name.replace("/", "-") for name in names}
        if missing := {name: path for name, path in paths.items() if not _touch(path)}:
            self._download(missing)
        return [path.as_posix() for path in paths.values()]

    def _download(self, targets: dict[str, Path]) -> None:
        self._downloads.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in self._downloads.glob("*.*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS and path.name not in targets:
                    path.unlink()
        with tempfile.TemporaryDirectory(dir=self._downloads) as drafts, self._explained():
            self._files.get(self._keys(targets), [os.path.join(drafts, path.name) for path in targets.values()])
            for path in targets.values():
                os.replace(os.path.join(drafts, path.name), path)

    def _keys(self, names: Collection[str]) -> list[str]:
        return [f"{self._root}/{name}" for name in names]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, BotoCoreError, ClientError) as error:
            advice = "Check that the bucket exists, and AWS_ENDPOINT_URL and the credentials."
            raise TelemetryError(f"Cannot use {self.url}: {str(error).rstrip('.')}. {advice}") from None


def _touch(path: Path) -> bool:
    """Notes a use of the file, if it is there."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True
