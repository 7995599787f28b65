"""Fuzzes the readers and parsers. Not a test: it needs `pip install atheris`.

    python -m tests.faults.fuzz -max_total_time=120

Any failure that a reader did not foresee stops it, and leaves the input in a `crash-*` file.
"""

import io
import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["telemetry"]):
    from telemetry.ingest.content import identify
    from telemetry.ingest.parsing import Parsing
    from telemetry.sources.base import Origin
    from telemetry.sources.registry import parsers
    from telemetry.store.connect import empty_store
    from telemetry.store.transaction import Transaction

    parsers()

from tests.faults.samples import SAMPLES, rewritten
from tests.sources.otlp.exports import as_protobuf, frames

ORIGIN = Origin(Path("/runs/wave/workers/PAY-1.json"), 1_780_000_000_000_000)
LEAVES = [None, True, -1, 0.5, 2**63, 2**64, 1e308, "", "²", "9" * 5000, [], {}]
rewritten(list(SAMPLES.values()), lambda value: LEAVES.append(value) or value)


def read_and_store(data, store):
    content = identify(io.BufferedReader(io.BytesIO(data)), ORIGIN)
    if content.kind is None:
        return
    parsing = Parsing(content.kind(), ORIGIN)
    for block in content.blocks:
        parsing.feed(block)
    parsing.finish()
    batch = parsing.take()
    assert not [cause for _, cause, _ in batch.unnumbered_rejects if "unexpected shape" in cause]
    store.execute("savepoint fuzz")
    transaction = Transaction(store)
    transaction.write(batch, "fuzz")
    transaction.finish()
    store.execute("rollback to fuzz")
    store.execute("release fuzz")


def mutate(data, max_size, seed):
    """Changed bytes are seldom JSON, so most turns change values."""
    chance = random.Random(seed)

    def change(value):
        if chance.random() > 0.04:
            return value
        if isinstance(value, str) and chance.random() < 0.5:
            return atheris.Mutate(value.encode(errors="replace") or b"0", 200).decode(errors="replace")
        return chance.choice(LEAVES)

    try:
        if chance.random() < 0.7:
            return "\n".join(json.dumps(rewritten(json.loads(line), change)) for line in data.splitlines()).encode()[
                :max_size
            ]
    except ValueError, RecursionError:
        pass
    return atheris.Mutate(data, max_size)


def main():
    seeds = ["\n".join(map(json.dumps, sample)).encode() for sample in SAMPLES.values()]
    seeds += [json.dumps(SAMPLES["github"], indent=1).encode(), frames(*map(as_protobuf, SAMPLES["otel"]))]
    with tempfile.TemporaryDirectory() as corpus, empty_store() as store:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        arguments = [*sys.argv, "-max_len=16000", "-timeout=20", corpus]
        atheris.Setup(arguments, lambda data: read_and_store(data, store), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
