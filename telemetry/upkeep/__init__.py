"""What `telemetry db` does: upgrade, back up, verify, prune and merge."""
