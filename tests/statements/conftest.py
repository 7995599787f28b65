import csv
import io
import itertools
from datetime import datetime

import pytest

from telemetry import cli
from telemetry.analytics.periods import to_us
from telemetry.facts import Context, Request


class Books:
    """A fleet, as the person who sends its statements uses it."""

    def __init__(self, fleet, capsys):
        self.fleet = fleet
        self._capsys = capsys
        self._numbers = itertools.count()

    def spend(self, when, ticket, usd=None, model="claude-opus-4-6", tokens=1000, labels=(), request=None):
        """Stores one request. Without `usd` it is priced from its input tokens."""
        request = request or f"r{next(self._numbers)}"
        context = Context("otel", "claude-code", f"session-{request}", ticket=ticket, labels=labels)
        at_us = when and to_us(datetime.fromisoformat(f"{when if 'T' in when else when + 'T12:00'}+00:00"))
        reported = None if usd is None else round(usd * 10**9)
        self.fleet.store(Request(context, at_us, request, model, tokens, reported_nano=reported))

    def run(self, *args, status=0):
        """A command's standard output. Its standard error is kept as `said`."""
        found = cli.run([*map(str, args), "--db", str(self.fleet.db), "--config", str(self.fleet.config)])
        out, self.said = self._capsys.readouterr()
        assert found == status, self.said
        return out

    def export(self, period, *args, status=0):
        return self.run("export", "--week" if "W" in period else "--month", period, *args, status=status)

    def rows(self, period, *args, columns="team corrects_period cost_usd"):
        """Some columns of a statement's CSV, each row as one string."""
        rows = csv.DictReader(io.StringIO(self.export(period, *args)))
        return [" ".join(row[column] for column in columns.split() if row[column]) for row in rows]


@pytest.fixture
def books(fleet, capsys):
    return Books(fleet, capsys)
