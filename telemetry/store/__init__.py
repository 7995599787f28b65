"""The SQLite file: its schema, and everything that writes to it."""
