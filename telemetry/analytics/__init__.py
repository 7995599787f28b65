"""Answers questions about a store, through DuckDB."""
