"""History and analytics for fleets of AI coding agents."""

from telemetry.errors import TelemetryError
lazy from telemetry.api import Telemetry  # every command imports this package, and none needs the API's pandas

__all__ = ["Telemetry", "TelemetryError"]
