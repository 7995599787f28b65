"""Where agents and orchestrators keep their files."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from msgspec import Struct

from telemetry.config import Config
from telemetry.config.workspace import AnyPath

# Half-written files, locks, plans and copies of what is read elsewhere.
_CATALYST_SKIP = (
    *("*.tmp*", "*.lock", "*.projected", ".gc-*", "phase-*-yield-*.json"),
    *("triage.json", "verify.json", "review.json", "comms", "coordination.jsonl"),
)
_CATALYST_PARTS = ("events", "events.jsonl", "runs", "execution-core/workers", "archives", "history")
_CATALYST_FILES = ("state.json", "catalyst.db")
_CATALYST_VARIABLES = (
    *("CATALYST_STATE_FILE", "CATALYST_DB_FILE", "CATALYST_EVENTS_DIR", "CATALYST_EVENTS_FILE"),
    *("CATALYST_ARCHIVE_ROOT", "CATALYST_RUNS_DIR"),
)
_CLAUDE_SKIP = ("*.meta.json", "tool-results", "memory")

# Every variable that moves a default location.
PLACE_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "CATALYST_DIR", *_CATALYST_VARIABLES)


class Place(Struct, frozen=True):
    """A file or folder to read. `skip` holds patterns for the names inside it that are passed over."""

    path: Path
    product: str = ""  # who writes there, for a default location
    skip: tuple[str, ...] = ()
    named: bool = False  # the user asked for it, so it must exist


def default_places(config: Config) -> list[Place]:
    """Every default location, whether or not it exists, then the config's `paths`."""
    configured = (Place(path, "config") for path in config.paths)
    return list(dict.fromkeys([*_catalyst(), *_castellan(), *_claude_code(), *_codex(), *configured]))


def named_place(path: AnyPath) -> Place:
    return Place(Path(path).expanduser(), named=True)


def skips_of(folder: str, names: Container[str]) -> tuple[str, ...]:
    """The patterns that apply below a folder that holds `names`, if it is a product's own."""
    if _is_catalyst_root(folder, names):
        return (*_CATALYST_SKIP, "wt")
    parent, name = os.path.split(folder)
    if "workers" in (name, os.path.basename(parent)):  # Catalyst's signal files, named apart from their root
        return _CATALYST_SKIP
    return _CLAUDE_SKIP if name == "projects" and os.path.basename(parent) in ("claude", ".claude") else ()


def signal_folders(checkouts: Path) -> list[Path]:
    """Where Catalyst's early releases kept signal files: in `wt/`, beside checkouts that are never walked."""
    found = sorted([*checkouts.glob("*/workers/"), *checkouts.glob("*/*/workers/")])
    return [path for path in found if not any((above / ".git").exists() for above in path.parents[:2])]


def _is_catalyst_root(folder: str, names: Container[str]) -> bool:
    marks = sum(name in names for name in ("wt", "events", "runs", "execution-core", "archives", *_CATALYST_FILES))
    return marks + (os.path.basename(folder) == "catalyst") >= 2


def _catalyst() -> Iterator[Place]:
    home = Path.home() / "catalyst"
    root = Path(os.environ.get("CATALYST_DIR") or home).expanduser()
    moved = filter(None, map(os.environ.get, _CATALYST_VARIABLES))
    paths = [root / part for part in (*_CATALYST_PARTS, *_CATALYST_FILES)]
    for path in (*paths, home / "archives", *map(Path, moved)):
        yield Place(path.expanduser(), "Catalyst", _CATALYST_SKIP)
    for path in signal_folders(root / "wt"):
        yield Place(path, "Catalyst", _CATALYST_SKIP)


def _castellan() -> Iterator[Place]:
    for folder in (Path.home() / ".config", _config_home()):
        yield Place(folder / "castellan" / "statusline.json", "Castellan")


def _claude_code() -> Iterator[Place]:
    for root in _listed("CLAUDE_CONFIG_DIR") or (Path.home() / ".claude", _config_home() / "claude"):
        yield Place(root / "projects", "Claude Code", _CLAUDE_SKIP)


def _codex() -> Iterator[Place]:
    for root in _listed("CODEX_HOME") or [Path.home() / ".codex"]:
        yield Place(root / "sessions", "Codex")
        yield Place(root / "archived_sessions", "Codex")


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _listed(variable: str) -> list[Path]:
    return [Path(part.strip()).expanduser() for part in os.environ.get(variable, "").split(",") if part.strip()]
