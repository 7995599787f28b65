"""A child of `pool`: takes all its tasks on standard input, and streams their pieces to standard output."""

import gc
import os
import pickle
import signal
import sys
from queue import Queue
from threading import Thread

from telemetry.ingest.limits import MB
from telemetry.ingest.reader import read

_SLICE_BYTES = MB // 4
_SLICES_AHEAD = 64  # how far a worker may run ahead of the writer


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    gc.set_threshold(200_000)
    if hasattr(os, "nice"):
        os.nice(5)  # the one writer is the bottleneck, so it should never wait for a core
    outbox: Queue[bytes] = Queue(_SLICES_AHEAD)
    Thread(target=_deliver, args=(outbox,), daemon=True).start()
    for task in pickle.load(sys.stdin.buffer):
        unsent = bytearray()
        for job in task:
            for piece in read(job):
                unsent += pickle.dumps(piece)
                while len(unsent) > _SLICE_BYTES:
                    outbox.put(bytes(unsent[:_SLICE_BYTES]))
                    del unsent[:_SLICE_BYTES]
        outbox.put(bytes(unsent) + pickle.dumps(None))
    outbox.join()


def _deliver(outbox: Queue[bytes]) -> None:
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as parent:
            while True:
                parent.write(outbox.get())
                parent.flush()
                outbox.task_done()
    finally:
        os._exit(1)  # the parent is gone


if __name__ == "__main__":
    main()
