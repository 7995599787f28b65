"""Castellan: its status file, its event stream and its saved history."""
