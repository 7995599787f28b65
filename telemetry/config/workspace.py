"""Which store and which config a command works with."""

import os
from pathlib import Path

from msgspec import Struct, field
lazy from platformdirs import user_config_path, user_data_path

from telemetry.config.loading import load
from telemetry.config.schema import Config

APPLICATION = "agent-telemetry"
CONFIG_NAME = "telemetry.toml"

type AnyPath = str | os.PathLike[str]


class Workspace(Struct, frozen=True):
    """A store and its config. `named` says that the user chose the store, so that its absence is an error."""

    db: Path
    named: bool = True
    config: Config = field(default_factory=Config)
    config_path: Path | None = None


def locate(db: AnyPath | None = None, config: AnyPath | None = None) -> Workspace:
    """Takes each from its argument, else from the environment, else from its usual place."""
    store = _named(db, "TELEMETRY_DB")
    config_path = _named(config, "TELEMETRY_CONFIG") or _usual_config()
    return Workspace(
        db=store or _usual_store(),
        named=store is not None,
        config=load(config_path) if config_path else Config(),
        config_path=config_path,
    )


def _named(path: AnyPath | None, variable: str) -> Path | None:
    path = path or os.environ.get(variable)
    return Path(os.path.expanduser(path)).absolute() if path else None


def _usual_store() -> Path:
    return user_data_path(APPLICATION, appauthor=False) / "telemetry.db"


def _usual_config() -> Path | None:
    if os.path.exists(CONFIG_NAME):
        return Path(CONFIG_NAME).absolute()
    path = user_config_path(APPLICATION, appauthor=False) / CONFIG_NAME
    return path if os.path.exists(path) else None
