"""Finds records in files and streams, and stores each once."""
