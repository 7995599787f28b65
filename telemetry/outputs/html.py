"""An answer as a page shows it, and as one HTML file that needs nothing else."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from telemetry.answers import Answer
from telemetry.outputs.charts import chart_of
from telemetry.outputs.data import compact_json, envelope
from telemetry.outputs.tables import lay_out

ASSETS = Path(__file__).with_name("assets")

_MODULES = ("dom.js", "ticks.js", "charts.js", "standalone.js")  # each after those that it imports
_FILE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {scripts}; style-src {styles}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
{remarks}
<section class="card">
<div class="scroll" tabindex="0">{table}</div>
</section>
<p class="notes">{notes}</p>
</main>
{drawing}
</body>
</html>
"""


def displayed(answer: Answer, most: int | None = None) -> dict[str, Any]:
    """The JSON envelope with its table's texts and its chart. The table keeps the first `most` rows."""
    shown = replace(answer, rows=answer.rows[:most])
    return envelope(shown) | lay_out(shown) | {"chart": chart_of(answer), "row_count": len(answer.rows)}


def to_html(answer: Answer) -> str:
    """The table is plain HTML, so a mail program that runs no script still shows it."""
    view, style = displayed(answer), _asset("theme.css")
    scripts = [_asset("vendor/chart.umd.min.js"), _joined_modules()] if view["chart"] else []
    return _FILE.format(
        title=_text(view["title"]),
        scripts=" ".join(map(_hash, scripts)) or "'none'",
        styles=_hash(style),
        style=style,
        remarks="\n".join(f'<p class="remark">{_text(remark.message)}</p>' for remark in answer.remarks),
        table=_table(view) if answer.rows else '<p class="quiet">No rows.</p>',
        notes=_text(" ".join(view["notes"])),
        drawing=_drawing(view["chart"], *scripts) if scripts else "",
    )


def _table(view: dict[str, Any]) -> str:
    def line(tag: str, texts: list[str]) -> str:
        cells = zip((column["side"] for column in view["columns"]), texts, strict=True)
        return "<tr>" + "".join(f'<{tag} class="{side}">{_text(text)}</{tag}>' for side, text in cells) + "</tr>\n"

    head = line("th", [column["heading"] for column in view["columns"]])
    foot = f"<tfoot>{line('td', view['total_cells'])}</tfoot>" if view["total_cells"] else ""
    body = "".join(line("td", texts) for texts in view["cells"])
    return f"<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n{foot}</table>"


def _drawing(chart: dict[str, Any], library: str, modules: str) -> str:
    figures = _text(compact_json(chart).decode())
    return (
        f'<div id="chart" data-chart="{figures}" hidden></div>\n'
        f'<script>{library}</script>\n<script type="module">{modules}</script>'
    )


def _joined_modules() -> str:
    return "\n".join(re.sub(r"^import .*\n", "", _asset(name), flags=re.MULTILINE) for name in _MODULES)


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    """In ASCII, so that the file survives whatever encoding a shell's redirection gives it."""
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _hash(content: str) -> str:
    return f"'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'"
