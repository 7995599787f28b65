"""The two failures that are expected: one that stops a command, and one that costs a record."""


class TelemetryError(Exception):
    """A problem that the user can fix. Its message names the cause and the next step."""


class StoreUnavailableError(TelemetryError):
    """The store is busy or its disk is full, so the same write may succeed later."""


class BadRecordError(ValueError):
    """A record that cannot be read. The message is stored, so it never quotes the record."""
