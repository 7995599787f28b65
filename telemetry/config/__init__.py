"""telemetry.toml, and where it and the store are found."""

from telemetry.config.schema import MATCH_DIMENSIONS, Budget, Checks, Config, PriceRule, TeamRule
from telemetry.config.workspace import Workspace, locate

__all__ = ["MATCH_DIMENSIONS", "Budget", "Checks", "Config", "PriceRule", "TeamRule", "Workspace", "locate"]
