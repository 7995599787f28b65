"""Parsers that turn records into facts, with no database and no clock. Each `Parser` in this package is a source."""
