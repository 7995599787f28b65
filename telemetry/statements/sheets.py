"""The look of the workbook's sheets. Text is always written as text, so no name can become a formula or a link."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from telemetry.answers import Row

INK, ACCENT, MUTED = "#1F3864", "#2F6DB5", "#B4BEC9"
HEADING_ROW = 3  # under the title, the subtitle and a gap

_NUMBER_FORMATS = {"usd": "0.00", "tokens": "#,##0", "share": "0.0%", "growth": "+0.0%;-0.0%;0.0%"}
_HEADING = {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True, "valign": "vcenter"}
_ROW = {"bottom": 1, "bottom_color": "#E1E5EA"}
_TOTAL = {"bold": True, "top": 1, "bottom": 6}
_TEXT = {"align": "left", "indent": 1}
_NUMBER = {"align": "right", "indent": 1}
_MIN_WIDTH, _MAX_WIDTH = 14, 44


class Column(NamedTuple):
    heading: str
    unit: str | None = None  # None for text


class Sheet:
    """A worksheet under a title, set up to print on the width of a page."""

    def __init__(self, book: Any, name: str, title: str, subtitle: str) -> None:
        self.book = book
        self.page = book.add_worksheet(name)
        self.page.hide_gridlines(2)
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)
        self.page.set_footer("&L&A&RPage &P of &N")
        self.page.set_row(0, 26)
        self.text(0, 0, title, bold=True, font_size=16, font_color=INK)
        self.text(1, 0, subtitle, font_color="#595959")

    def text(self, row: int, column: int, text: str, **style: Any) -> None:
        self.page.write_string(row, column, text, self.book.add_format(style))

    def table(self, columns: Mapping[Any, Column], rows: Sequence[Row], total: Row) -> None:
        """Rows under headings that stay in view, and their total."""
        self.page.set_row(HEADING_ROW, 32)
        self.page.freeze_panes(HEADING_ROW + 1, 0)
        self.page.repeat_rows(HEADING_ROW)
        for index, (key, column) in enumerate(columns.items()):
            style = _NUMBER | {"num_format": _NUMBER_FORMATS[column.unit]} if column.unit else _TEXT
            self.text(HEADING_ROW, index, column.heading, **_HEADING, **style)
            values = [row.get(key) for row in rows]
            self._cells(HEADING_ROW + 1, index, values, style | _ROW)
            last = total.get(key) if index else "Total"
            self._cells(HEADING_ROW + 1 + len(rows), index, [last], style | _TOTAL)
            self.page.set_column(index, index, _width(column, [*values, last]))

    def _cells(self, top: int, column: int, values: list[Any], style: dict[str, Any]) -> None:
        look = self.book.add_format(style)
        for row, value in enumerate(values, top):
            if value is None:
                self.page.write_blank(row, column, None, look)
            elif isinstance(value, str):
                self.page.write_string(row, column, value, look)
            else:
                self.page.write_number(row, column, float(value), look)


def _width(column: Column, values: list[Any]) -> int:
    shown = (value if isinstance(value, str) else f"{value:,.0f}" for value in values if value is not None)
    longest = max(map(len, [*column.heading.split(), *shown]), default=0)
    return min(max(longest + 5, _MIN_WIDTH), _MAX_WIDTH)
