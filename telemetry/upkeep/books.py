"""The closed weeks of stores that are merged.

Statements move money, so there is one book of them: a store's closed weeks are taken only if they continue the others'.
"""

import sqlite3
from datetime import date, timedelta
from pathlib import Path

from telemetry.errors import TelemetryError
from telemetry.store.closings import Closing, Line, closed_lines, closings
from telemetry.store.identity import digest

type Book = dict[str, bytes]  # a hash of each closed week's statement


def book_of(connection: sqlite3.Connection) -> Book:
    return {
        week: digest(closing.zone, closing.billing_account, sorted(map(digest, lines_of(connection, closing))))
        for week, closing in closings(connection).items()
    }


def lines_of(connection: sqlite3.Connection, closing: Closing) -> list[Line]:
    monday = date.fromisoformat(closing.week)
    return closed_lines(connection, monday, monday + timedelta(7))


def fullest(books: dict[Path, Book]) -> Path:
    """The store whose book holds all the others, and the first of equals. Refuses books that differ."""
    best = max(books, key=lambda db: len(books[db]))
    for db, book in books.items():
        if weeks := [week for week in book if book[week] != books[best].get(week)]:
            instead = "it with another statement" if weeks[0] in books[best] else "other weeks instead"
            raise TelemetryError(
                f"{db} has closed {weeks[0]}, and {best} has closed {instead}. To merge the records and keep only"
                " this store's closed weeks, add --skip-closed-weeks."
            )
    return best
