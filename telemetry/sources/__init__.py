"""Parsers that turn records into facts, with no database. Each `Parser` in this package is a source."""
