"""Writes views.md from the headers of the SQL files. Run it after changing a public view."""

import tempfile
from pathlib import Path

from telemetry.analytics import catalog
from telemetry.analytics.adhoc import describe_views
from telemetry.config import Workspace

PAGE = Path(__file__).with_name("views.md")
INTRO = """\
# Views

<!-- Written by docs/make_views.py. Edit the headers in queries/models/ instead. -->

`telemetry sql`, the Python API and your own reports read these views. Times are in UTC, money is in dollars, and
unknown is null. `telemetry sql --schema` prints the same list.

```sh
telemetry sql "select model, sum(cost_usd) as cost_usd from spend group by model order by cost_usd desc"
```
"""


def page() -> str:
    with tempfile.TemporaryDirectory() as folder:
        columns = describe_views(Workspace(Path(folder, "none.db"), named=False)).rows
    lines = [INTRO]
    for view in catalog.public_views():
        lines += [f"## {view.name}\n", f"{view.description}\n", "| Column | Type | Meaning |", "|---|---|---|"]
        for row in columns:
            if row["view"] == view.name:
                meaning = (row["description"] or "").replace("|", "\\|")
                lines.append(f"| `{row['column']}` | {row['type'].lower()} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
