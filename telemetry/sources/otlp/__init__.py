"""OpenTelemetry export requests, whether a Collector saved them or the receiver got them."""
