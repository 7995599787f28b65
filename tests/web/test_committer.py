import time

from telemetry.facts import Context, Event
from telemetry.store.batch import Batch
from telemetry.store.connect import reading
from telemetry.store.transaction import Transaction
from telemetry.store.writer import Writer
from telemetry.web.committer import Committer


def deliver_together(db, *batches):
    """The outcomes of batches that all arrive while an earlier one waits for the store, and the events stored."""
    with Committer(db) as committer, Writer(db) as other, other.locked():
        earlier = committer.submit(Batch())
        while not earlier.running():
            time.sleep(0.001)
        outcomes = [committer.submit(batch) for batch in batches]
    with reading(db) as connection:
        return outcomes, [name for (name,) in connection.execute("select name from events order by name")]


def one_event(name, at_us=1):
    batch = Batch()
    batch.add([Event(Context("otel"), at_us, name, id=name)])
    return batch


def test_batches_that_wait_together_share_a_commit(tmp_path, monkeypatch):
    commits, finish = [], Transaction.finish
    monkeypatch.setattr(Transaction, "finish", lambda self: commits.append(finish(self)))
    outcomes, stored = deliver_together(tmp_path / "store.db", *map(one_event, "abc"))
    assert ([outcome.exception() for outcome in outcomes], stored) == ([None] * 3, ["a", "b", "c"])
    assert len(commits) == 2  # the earlier batch's, and theirs


def test_a_batch_that_cannot_be_stored_fails_alone(tmp_path):
    faulty = one_event("too late for SQLite", 2**70)
    outcomes, stored = deliver_together(tmp_path / "store.db", one_event("a"), faulty, one_event("b"))
    assert ([outcome.exception() is None for outcome in outcomes], stored) == ([True, False, True], ["a", "b"])
