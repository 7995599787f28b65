"""History and analytics for fleets of AI coding agents."""

from typing import TYPE_CHECKING

from telemetry.errors import TelemetryError

if TYPE_CHECKING:
    from telemetry.api import Telemetry
else:
    # Every command imports this package, and none of them needs the API's pandas.
    def __getattr__(name):
        if name != "Telemetry":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from telemetry.api import Telemetry

        return Telemetry


__all__ = ["Telemetry", "TelemetryError"]
