"""What a lake holds. Files never change, and count only once a manifest names them.

Each writer adds its data and then one manifest, all under a name that no other writer has. So nobody needs a lock.
"""

import os
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from telemetry.errors import TelemetryError
from telemetry.lake.places import Place

FORMAT = 1
GRACE_SECONDS = 86_400  # how long a file that nothing names is left for those who may be reading or writing it
_ID = "[0-9]{16}-[0-9a-f]{16}"
DATA_NAME = rf"^data/[a-z_]+/(date=[0-9a-z-]+/)?{_ID}-[0-9]+\.parquet(\.tmp)?$"
_MANIFEST_NAME = rf"manifests/{_ID}\.json"


class File(Struct, array_like=True):
    rows: int
    size: int


class Publisher(Struct):
    """A store, as of its last publish. `tokens` names the chunks of each table that the lake has in full."""

    machine: str
    published_us: int
    tokens: dict[str, list[str]]


class Manifest(Struct):
    """A compaction's manifest holds all that the manifests that it `replaces` held."""

    format: int = FORMAT
    files: dict[Annotated[str, Meta(pattern=DATA_NAME)], File] = {}
    publishers: dict[str, Publisher] = {}
    ticket_prefixes: set[str] = set()
    latest_us: int = 0
    last_ingest_us: int = 0
    replaces: set[str] = set()

    def files_of(self, table: str) -> list[str]:
        return sorted(name for name in self.files if name.startswith(f"data/{table}/"))


class _Format(Struct):
    format: int


def contents(place: Place) -> Manifest:
    """The whole lake as one manifest, which replaces all that there are."""
    return combine(place, manifest_times(place))


def manifest_times(place: Place) -> dict[str, float]:
    return {name: at for name, at in place.listing("manifests").items() if re.fullmatch(_MANIFEST_NAME, name)}


def combine(place: Place, names: Iterable[str]) -> Manifest:
    whole = Manifest(replaces=set(names))
    parts: dict[str, Manifest] = {}
    replaced: set[str] = set()
    for name in sorted(whole.replaces, reverse=True):  # newest first, so that few replaced ones are read
        if name not in replaced:
            parts[name] = read_manifest(place, name)
            replaced |= parts[name].replaces
    for part in (part for name, part in parts.items() if name not in replaced):
        whole.files |= part.files
        whole.ticket_prefixes |= part.ticket_prefixes
        whole.latest_us = max(whole.latest_us, part.latest_us)
        whole.last_ingest_us = max(whole.last_ingest_us, part.last_ingest_us)
        for key, publisher in part.publishers.items():
            if publisher.published_us > whole.publishers.setdefault(key, publisher).published_us:
                whole.publishers[key] = publisher
    return whole


def read_manifest(place: Place, name: str) -> Manifest:
    text = place.read(name)
    try:
        if msgspec.json.decode(text, type=_Format).format > FORMAT:
            raise TelemetryError(f"A newer release wrote to the lake {place.url}. Install that release to use it.")
        return msgspec.json.decode(text, type=Manifest)
    except msgspec.DecodeError as error:
        raise TelemetryError(f"{place.url}/{name} is damaged ({error}). Restore it from a backup.") from None


class Draft:
    """One writer's files, which are made in a local folder. Readers see none of them before `commit`."""

    def __init__(self, place: Place, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, File] = {}
        self._place = place
        self._started = time.time()
        self._id = f"{int(self._started * 1e6):016}-{os.urandom(8).hex()}"

    def add(self, made: Iterable[tuple[str, Path, int]]) -> None:
        """Moves local files to the lake. Each comes with its folder there, and its number of rows."""
        paths = {}
        for folder, path, rows in made:
            name = f"{folder}/{self._id}-{len(self.files)}.parquet"
            self.files[name], paths[name] = File(rows, path.stat().st_size), path
        self._place.put(paths)
        for path in paths.values():
            path.unlink()

    def commit(self, manifest: Manifest) -> None:
        if time.time() - self._started > GRACE_SECONDS / 2:  # a compaction may take the files for abandoned
            raise TelemetryError("This took over 12 hours, so it was given up and the lake is as it was. Run it again.")
        manifest.files |= self.files
        path = self.folder / "manifest.json"
        path.write_bytes(msgspec.json.encode(manifest, order="deterministic"))
        self._place.put({f"manifests/{self._id}.json": path})
