"""Kills writing commands at random moments beside another writer and a reader, and checks that all stays exact.

python -m tests.faults.soak [--kills 1000] [--seed 1]

A round starts with no store and feeds it records whose totals are known. This does not simulate a power cut.
"""

import argparse
import importlib
import json
import os
import random
import shutil
import tempfile
import time
from contextlib import closing, suppress
from datetime import date, timedelta
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from telemetry.ingest import intake, reader
from telemetry.prices import lookup
from telemetry.store import connect
from telemetry.upkeep import prune
from telemetry.upkeep.books import book_of
from telemetry.web import server
from tests.conftest import AMBIENT, Fleet
from tests.faults.victims import FORKING, Child, Killer, Shared, command
from tests.sources.agent_records import OPUS, message, transcript_line
from tests.sources.catalyst_records import flat, iso
from tests.sources.otlp.exports import api_request, as_json, logs
from tests.upkeep.stores import failed_checks, next_release

KINDS = ("ingest", "serve", "close", "prune", "upgrade")
TRIES_PER_ROUND = 10  # of each kind
BATCH = 4  # requests in an OTLP batch
CENT = 10**7  # what every request costs, in nano-dollars
SPENT = "select coalesce(sum(coalesce(reported_nano, priced_nano)), 0) from requests where owner_context_id"
BOOKED = "select coalesce(sum(cost_nano), 0) from statement_lines"
RECEIVED = "select count(*) from requests where record_id like 'req%'"


class Round:
    """One store, and the truth about what was offered to it. All spend falls in 2026-W23."""

    def __init__(self, folder, chance, killer):
        self.fleet, self.chance, self.killer = Fleet(folder), chance, killer
        self.db = self.fleet.db
        self.replies = self.notes = self.cut_off = 0
        self.heartbeats, self.book = [], {}
        self.acknowledged, self.rival_replies, self.ending = Shared(), Shared(), Shared()

    def play(self, kinds):
        self.ingest()  # the store's creation is hit too
        command(self.db, "ingest", self.fleet.root)
        others = [Child(self._keep_writing), Child(self._keep_reading)]
        for kind in kinds:
            if kind != "upgrade":
                getattr(self, kind)()
        self.ending.value = 1
        for other in others:
            other.finish()
        Child(self._settle).finish()
        for _ in range(kinds.count("upgrade")):
            self.upgrade()

    def ingest(self):
        self._grow()
        self.killer.strike("ingest", Child(command, self.db, "ingest", self.fleet.root))

    def serve(self):
        port, before = Shared(), self.acknowledged.value

        def note_port(url):
            port.value = int(url.rpartition(":")[2])

        victim = Child(server.serve, self.fleet.workspace, "127.0.0.1", 0, (), note_port)
        victim.wait_until(lambda: port.value)
        client = Child(self._keep_posting, port.value)
        victim.wait_until(lambda: self.acknowledged.value > before)
        self.killer.strike("serve", victim, longest=0.05)
        client.finish()
        # The batch whose reply was cut off is whole or absent, and is sent again next time.
        assert self._ask(RECEIVED) - self.acknowledged.value * BATCH in (0, BATCH)

    def close(self):
        spent, weeks = self._ask(SPENT), len(self.book)
        self.killer.strike("close", Child(command, self.db, "close", self._first_open_week(), "--force"))
        self._check_book()
        assert len(self.book) == weeks or self._ask(BOOKED) >= spent

    def prune(self):
        self.cut_off += 50
        self.killer.strike("prune", Child(command, self.db, "db", "prune", "--before", iso(self.cut_off)))

    def upgrade(self):
        """A second process of the next release arrives meanwhile, with a record to store."""
        copy = Fleet(self.fleet.folder / "next")
        shutil.copy(self.db, copy.db)
        spent = self._ask(SPENT)
        copy.write("late.jsonl", [_reply("late")])

        def upgrade():
            next_release(copy.folder / "first", setattr)
            command(copy.db, "db", "upgrade")

        def use():
            next_release(copy.folder / "second", setattr)
            victim_has_begun.wait()
            command(copy.db, "ingest", copy.root)
            assert failed_checks(copy.workspace) == {}
            assert (self._ask(SPENT, copy.db), self._ask("pragma user_version", copy.db)) == (spent + CENT, version + 1)
            backup = Path(f"{copy.db}.v{version}.backup")
            assert (self._ask(SPENT, backup), self._ask("pragma user_version", backup)) == (spent, version)
            assert not list(copy.folder.glob(".*.tmp*"))

        version, victim_has_begun = connect.VERSION, FORKING.Event()
        user, victim = Child(use), Child(upgrade)
        victim.wait_until(lambda: victim.turns.value)
        victim_has_begun.set()
        self.killer.strike("upgrade", victim)
        user.finish()
        shutil.rmtree(copy.folder)

    def _grow(self):
        """Appends replies, some of them repeats, and events without ids, many of them equal."""
        numbers = [*range(max(self.replies - 10, 0), self.replies + 40)]
        self.replies += 40
        self.fleet.append(f"session-{self.chance.randrange(3)}.jsonl", [_reply(number) for number in numbers])
        beats = [self.chance.randrange(0, 1000, 5) for _ in range(100)]
        notes = [flat(self.chance.randrange(0, 1000, 100), "worker-note", attempt=1) for _ in range(30)]
        self.heartbeats += beats
        self.notes += len(notes)
        self.fleet.append("events.jsonl", [*notes, *(flat(at, "heartbeat") for at in beats)])

    def _keep_writing(self):
        """Now and then it also races the victim for the same files."""
        while not self.ending.value:
            own = self.fleet.append("../rival/log.jsonl", [_reply(f"rival{self.rival_replies.value}")])
            self.rival_replies.value += 1
            command(self.db, "ingest", own, *([self.fleet.root] if self.chance.random() < 0.25 else []))
            time.sleep(0.1)

    def _keep_reading(self):
        while not self.ending.value:
            before = self._ask(SPENT)
            seen = round(self.fleet.report("spend").total["cost_usd"] * 1e9)
            assert before <= seen <= self._ask(SPENT)
            time.sleep(0.5)

    def _keep_posting(self, port):
        with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port)) as connection:
            while True:
                names = [f"req_{self.acknowledged.value}_{part}" for part in range(BATCH)]
                body = as_json(logs(*(api_request(name, cost_usd=0.01, more={"session.id": "s2"}) for name in names)))
                connection.request("POST", "/v1/logs", body, {"Content-Type": "application/json"})
                with connection.getresponse() as reply:
                    reply.read()
                assert reply.status in (200, 503)
                self.acknowledged.value += reply.status == 200

    def _settle(self):
        """Runs each command to its end, and compares the answers with the truth."""
        assert failed_checks(self.fleet.workspace) == {}
        command(self.db, "ingest", self.fleet.root)
        command(self.db, "db", "prune", "--before", iso(self.cut_off))
        command(self.db, "close", self._first_open_week(), "--force")
        self._check_book()
        cents = self.replies + self.rival_replies.value + self._ask(RECEIVED)
        assert self._ask(RECEIVED) - self.acknowledged.value * BATCH in (0, BATCH)
        assert round(self.fleet.report("spend").total["cost_usd"] * 1e9) == self._ask(BOOKED) == cents * CENT
        counted = self.fleet.sql("select name, count(*) as count from events where source = 'catalyst' group by name")
        beats = sum(at >= self.cut_off for at in self.heartbeats)
        assert {row["name"]: row["count"] for row in counted} == {"heartbeat": beats, "worker-note": self.notes}
        assert self._ask("select count(*) from rejects") == 0
        assert failed_checks(self.fleet.workspace) == {}
        command(self.db, "db", "upgrade")  # the last writer to leave empties the log, so the file can be copied

    def _first_open_week(self):
        return f"{date(2026, 6, 1) + timedelta(weeks=len(self.book)):%G-W%V}"

    def _check_book(self):
        with connect.reading(self.db) as connection:
            earlier, self.book = self.book, book_of(connection)
        assert earlier.items() <= self.book.items()

    def _ask(self, question, db=None):
        with closing(connect.open_to_read(db or self.db)) as connection:
            return connection.execute(question).fetchone()[0]


def _reply(name):
    return transcript_line(message=message(f"msg_{name}"))


def _warm_up(folder):
    """Imports and loads here what each child would, and makes small inputs take several commits."""
    os.environ["HOME"] = folder
    for name in [name for name in os.environ if name.startswith(AMBIENT)]:
        del os.environ[name]
    modules = "cli.dispatch cli.ingest cli.db cli.close store.migrate statements.closing outputs.statements"
    for module in modules.split():
        importlib.import_module(f"telemetry.{module}")
    lookup.tariff(OPUS, date(2026, 6, 1), "")
    first = Fleet(Path(folder, "first"))
    command(first.db, "ingest", first.write("log.jsonl", [_reply(0)]))
    intake.COMMIT_SECONDS, reader.RANGE_BYTES, prune.ROWS_AT_ONCE = 0.005, 5_000, 400


def soak(kills, seed):
    chance, started = random.Random(seed), time.monotonic()
    killer, rounds, acknowledged = Killer(chance), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        _warm_up(folder)
        share = -(-kills // len(KINDS))
        while kinds := [kind for kind in KINDS for _ in range(min(share - killer.kills[kind], TRIES_PER_ROUND))]:
            chance.shuffle(kinds)
            played = Round(Path(folder, "round"), chance, killer)
            played.play(kinds)
            shutil.rmtree(played.fleet.folder)
            rounds, acknowledged = rounds + 1, acknowledged + played.acknowledged.value
    return {
        "kills": killer.kills,
        "while_writing": killer.mid_write,
        "rounds": rounds,
        "acknowledged_batches": acknowledged,
        "seconds": round(time.monotonic() - started),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    print(json.dumps(soak(**vars(parser.parse_args())), indent=2))
