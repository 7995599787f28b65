"""What `telemetry serve` answers over HTTP. It needs the `serve` extra."""
