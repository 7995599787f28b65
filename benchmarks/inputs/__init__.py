"""Seeded inputs, each with the answers that are true of it. They are kept between runs."""

import hashlib
import inspect
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs import fleet


class Input(NamedTuple):
    folder: Path
    truth: dict[str, Any]

    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*") if path.is_file())


def prepare(root: Path, write: Callable[..., dict[str, Any]], **size: int) -> Input:
    """What `write(folder, **size)` generates. It is generated again only if the generator has changed."""
    module = sys.modules[write.__module__]
    place = root / "-".join([module.__name__.rpartition(".")[2], *(f"{key}{int(n)}" for key, n in size.items())])
    folder, note = place / "data", place / "truth.json"
    version = hashlib.sha256((inspect.getsource(module) + inspect.getsource(fleet)).encode()).hexdigest()
    if not note.exists() or json.loads(note.read_text())["generator"] != version:
        print(f"Generating {place.name}", file=sys.stderr)
        shutil.rmtree(place, ignore_errors=True)
        folder.mkdir(parents=True)
        note.write_text(json.dumps(write(folder, **size) | {"generator": version}))
    return Input(folder, json.loads(note.read_text()))
