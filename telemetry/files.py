"""Writes a file so that no reader, crash or full disk ever finds half of it."""

import os
import shutil
from functools import partial
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Replaces the file in one step. `mode` is for a new file; one that exists keeps its own."""
    draft = path.with_name(f".telemetry-{os.urandom(6).hex()}.tmp")  # the file's own name may leave no room for more
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
