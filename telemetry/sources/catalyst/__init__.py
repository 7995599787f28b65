"""Catalyst: its event log, signal files, state files and session database."""
