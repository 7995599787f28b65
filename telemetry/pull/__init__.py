"""Reads HTTP APIs into the store."""
