"""Posts each alert once when it starts and once when it clears.

Reading never changes a store, so what was announced is kept in a private file beside it. The address is a secret: it
is in no message, and that file holds only its hash.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
lazy import httpx2
lazy from filelock import FileLock

from telemetry.answers import SCHEMA_VERSION, Answer, Remark, Row
from telemetry.config import Workspace
from telemetry.files import write_whole

VARIABLE = "TELEMETRY_WEBHOOK"
_TIMEOUT_SECONDS = 10
_MOST_UNSENT = 1000  # a webhook that stays down loses the oldest
_MOST_LINES = 30


class _Ledger(Struct):
    """One webhook's alerts: those that are on, by identity, and the changes that it has yet to accept."""

    active: dict[str, Row] = {}
    unsent: list[Row] = []


def send_alerts(workspace: Workspace, answer: Answer, describe: Callable[[Row], str]) -> list[Remark]:
    """Tells the webhook, if there is one, what has changed. A failure is a remark, never a verdict."""
    url = os.environ.get(VARIABLE, "").strip() or workspace.config.webhook
    if not url:
        return []
    path = Path(f"{workspace.db.resolve()}-alerts")
    try:
        with FileLock(f"{path}-lock", timeout=6 * _TIMEOUT_SECONDS, mode=0o600):
            ledgers = _load(path)
            ledger = ledgers.setdefault(hashlib.sha256(os.fsencode(url)).hexdigest(), _Ledger())
            _note_changes(ledger, answer)
            _save(path, ledgers)
            if ledger.unsent and (problem := _post(url, _message(ledger.unsent, describe))):
                return [
                    Remark("webhook_failed", f"The webhook {problem}. The next run tries again.", len(ledger.unsent))
                ]
            ledger.unsent = []
            _save(path, ledgers)
    except OSError as error:
        cause = error.strerror or "another check holds it"
        return [Remark("webhook_failed", f"Alerts are sent only while {path} can be written: {cause}.", 1)]
    return []


def _note_changes(ledger: _Ledger, answer: Answer) -> None:
    which, at = answer.params["period"], answer.params["until"]
    rows = {_identity(row, which): row for row in answer.rows}
    failing = {key: row for key, row in rows.items() if row["status"] != "ok"}
    # A run on the last period says nothing of budgets on the current one, nor the other way round.
    unjudged = {key: row for key, row in ledger.active.items() if row["period"] and not key.startswith(which)}
    for key, row in ledger.active.items():
        if key not in failing and key not in unjudged:
            gone = row | {"value": None, "forecast": None, "detail": None, "status": "ok"}
            ledger.unsent.append({"event": "cleared", "at": at, **rows.get(key, gone)})
    ledger.unsent += [{"event": "started", "at": at, **row} for key, row in failing.items() if key not in ledger.active]
    ledger.active, ledger.unsent = unjudged | failing, ledger.unsent[-_MOST_UNSENT:]


def _identity(row: Row, which: str) -> str:
    """A team may have several budgets, even for one period. A rule that gets data and fails on it is a new alert."""
    budget = (which, row["period"], row["limit"]) if row["period"] else ()
    return " ".join(map(str, (*budget, row["rule"], row["status"] == "no_data", row["subject"])))


def _message(alerts: list[Row], describe: Callable[[Row], str]) -> Row:
    """`text` is what chat services show. They would take `<!channel>` in a name for markup."""
    lines = [f"{alert['event'].capitalize()}: {describe(alert)}" for alert in alerts[:_MOST_LINES]]
    lines += [f"And {len(alerts) - _MOST_LINES:,} more."] if alerts[_MOST_LINES:] else []
    text = "\n".join(lines).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"schema_version": SCHEMA_VERSION, "text": text, "alerts": alerts}


def _post(url: str, message: Row) -> str | None:
    """What went wrong, in words that quote neither the address nor the reply."""
    body, headers = msgspec.json.encode(message), {"Content-Type": "application/json"}
    try:
        with httpx2.stream(
            "POST", url, content=body, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=False
        ) as reply:
            return None if reply.is_success else f"answered {reply.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError) as error:
        return f"could not be reached ({type(error).__name__})"


def _load(path: Path) -> dict[str, _Ledger]:
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):  # if it is damaged, what is on is sent again
        return msgspec.json.decode(path.read_bytes(), type=dict[str, _Ledger])
    return {}


def _save(path: Path, ledgers: dict[str, _Ledger]) -> None:
    write_whole(path, msgspec.json.encode(ledgers), mode=0o600)
