"""How far each file has been read. A cursor only saves time: deleting one changes no answer."""

import sqlite3

from msgspec import Struct, structs


class Cursor(Struct, frozen=True, gc=False):
    path: str
    source: str | None = None  # the parser's name; None for a file of no known kind
    size: int = 0
    modified_ns: int = 0
    settled: bool = False  # the file had stopped changing, so the same size and time mean the same content
    offset: int = 0
    line: int = 0
    head: bytes = b""  # a hash of the first bytes
    tail: bytes = b""  # a hash of the bytes just before `offset`
    state: bytes = b""  # the parser's fields


_COLUMNS = ", ".join(f'"{name}"' for name in Cursor.__struct_fields__)


def all_cursors(connection: sqlite3.Connection) -> dict[str, Cursor]:
    return {row[0]: Cursor(*row) for row in connection.execute(f"select {_COLUMNS} from cursors")}


def find_cursor(connection: sqlite3.Connection, path: str) -> Cursor | None:
    row = connection.execute(f"select {_COLUMNS} from cursors where path = ?", (path,)).fetchone()
    return Cursor(*row) if row else None


def save_cursor(connection: sqlite3.Connection, cursor: Cursor) -> None:
    row = structs.astuple(cursor)
    connection.execute(f"replace into cursors ({_COLUMNS}) values ({', '.join('?' * len(row))})", row)
