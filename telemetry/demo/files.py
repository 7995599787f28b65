"""The few things that every invented file needs."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID

import msgspec

type Record = dict[str, Any]

_encode_lines = msgspec.json.Encoder().encode_lines


def stamp(seconds: int | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def new_id(random: Random) -> str:
    return str(UUID(int=random.getrandbits(128), version=4))


def write(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_encode_lines(records))
