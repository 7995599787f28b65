"""Times the spend report from one file, from a lake and on Spark as the history grows, and checks each total.

Each of 200 machines has sessions of 500 requests over 90 days, and one request in 20 is seen by a second source.
The lakes are written directly by DuckDB, as compacted ones. The store is filled by its own writer.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.bench import TELEMETRY
from benchmarks.inputs.fleet import DAY, END, INPUT_RATES, MODELS, PROJECTS
from telemetry.analytics import feeds
from telemetry.config import locate
from telemetry.facts import Context, Request
from telemetry.lake import parquet
from telemetry.lake.manifests import Manifest, contents
from telemetry.lake.outgoing import stable_hash
from telemetry.lake.places import place_at
from telemetry.lake.publishing import publish
from telemetry.lake.tables import lake_columns
from telemetry.store.batch import Batch
from telemetry.store.connect import empty_store
from telemetry.store.writer import Writer

PER_SESSION, MACHINES, DAYS, REPEAT_EVERY = 500, 200, 90, 20
START_US, DAY_US = (END - DAYS * DAY) * 10**6, DAY * 10**6


def true_usd(requests: int) -> float:
    """Request `n` of session `s` has 100 input tokens and `n` output tokens, from model `s`."""
    tokens = 100 * PER_SESSION + 5 * sum(range(PER_SESSION))
    return sum(tokens * INPUT_RATES[MODELS[s % len(MODELS)]] for s in range(requests // PER_SESSION)) / 1e9


def fill_store(db: Path, requests: int) -> None:
    with Writer(db) as writer, writer.transaction() as transaction:
        for s in range(requests // PER_SESSION):
            batch, model = Batch(), MODELS[s % len(MODELS)]
            ticket, host = f"{PROJECTS[s % len(PROJECTS)]}-{s // 10}", f"host-{s % MACHINES}"
            own, other = Context("claude", session=f"s{s}", ticket=ticket, host=host), Context("otel", session=f"s{s}")
            for n in range(PER_SESSION):
                at_us, name = START_US + s // 3 % DAYS * DAY_US + n * 10**7, f"msg_{s * PER_SESSION + n:024}"
                seen = (own, other) if n % REPEAT_EVERY == 0 else (own,)
                batch.add(Request(context, at_us, name, model, 100, n) for context in seen)
            transaction.write(batch)
        transaction.mark_fed()


def fill_lake(lake: Path, requests: int) -> None:
    """The same history as `fill_store` makes. The rates are those of a small store that has met every model and day."""
    seed, seed_lake = lake.with_suffix(".db"), place_at(lake.with_suffix(".seed"))
    fill_store(seed, 3 * DAYS * PER_SESSION)
    publish(locate(seed), seed_lake.url)
    rates = parquet.select_files(seed_lake.local(contents(seed_lake).files_of("rates")))
    sessions = f"""
        select range as s, {START_US} + s // 3 % {DAYS} * {DAY_US} as first_us, {list(MODELS)}[s % 3 + 1] as model
        from range({requests // PER_SESSION})"""
    contexts = f"""
        select
            2 * s + k as id, ['claude', 'otel'][k + 1] as source, 'host-' || s % {MACHINES} as machine,
            's' || s as session, case k when 0 then {list(PROJECTS)}[s % 6 + 1] || '-' || s // 10 end as ticket,
            case k when 0 then machine end as host, 1 as has_requests, false as has_labels, source as description,
            first_us, first_us + {(PER_SESSION - 1) * 10**7} as last_us
        from ({sessions}), range(2) as sources (k)"""
    with parquet.drafting(place_at(lake)) as (duck, draft), empty_store() as schema:

        def write(table: str, rows: str, folder: str = "") -> None:
            whole = f"{feeds.no_rows(lake_columns(schema, table))} union all by name {rows}"
            parquet.write(duck, draft, whole, f"data/{table}{folder}")

        write("rates", rates)
        write("contexts", contexts)
        for day in (time.strftime("%Y-%m-%d", time.gmtime(END - (n + 1) * DAY)) for n in range(DAYS)):
            sightings = f"""
                select
                    'msg_' || lpad(cast(s * {PER_SESSION} + n as varchar), 24, '0') as record_id,
                    {stable_hash("record_id")} as record_hash, record_hash + k as digest, 2 * s + k as context_id,
                    1 as rank, first_us + n * 10000000 as at_us, at_us as seen_us, model, '' as variant, '' as tools,
                    100 as input_tokens, n as output_tokens, 0 as cache_read_tokens, 0 as cache_write_tokens,
                    0 as cache_write_1h_tokens, 0 as web_searches, rates.id as rate_id
                from ({sessions}) join ({rates}) as rates using (model), range({PER_SESSION}) as numbers (n),
                    range(2) as sources (k)
                where day = '{day}' and make_timestamp(first_us)::date = '{day}'
                    and (k = 0 or n % {REPEAT_EVERY} = 0)"""
            write("requests", sightings, f"/date={day}")
        draft.commit(Manifest(ticket_prefixes=set(PROJECTS), latest_us=END * 10**6))


def measure(way: str, requests: int, folder: Path, *options: str | Path) -> None:
    """Prints a row of the table. The CPU time and the memory leave out Spark's JVM."""
    command = [TELEMETRY, "report", "spend", "--by", "team", "--json", *options]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"HOME": str(folder)}) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status or abs(json.loads(output)["total"]["cost_usd"] - true_usd(requests)) > 1e-6:
        sys.exit(f"{way} failed or gave a wrong total at {requests:,} requests.")
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    figures = (
        f"{seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1e3:,.0f} | {size / 1e6:,.0f}"
    )
    print(f"| {requests:,} | {way} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    for way, sizes in {"file": [1, 5], "lake": [1, 5, 50], "spark": [1, 5, 50]}.items():
        parser.add_argument(
            f"--{way}", nargs="*", type=int, default=sizes, metavar="MILLIONS", help=f"default: {sizes}"
        )
    parser.add_argument("--master", default="local[2]")
    options = parser.parse_args()
    print("| Requests | From | Seconds | CPU seconds | Peak MB | Disk MB |\n|--:|---|--:|--:|--:|--:|")
    for millions in sorted({*options.file, *options.lake, *options.spark}):
        requests = millions * 10**6
        with tempfile.TemporaryDirectory() as scratch:
            store, lake = Path(scratch, "file"), Path(scratch, "lake")
            if millions in options.file:
                fill_store(store / "store.db", requests)
                for way in ("One file, making its cache", "One file"):
                    measure(way, requests, store, "--db", store / "store.db")
                shutil.rmtree(store)
            if millions in (*options.lake, *options.spark):
                fill_lake(lake, requests)
            if millions in options.lake:
                measure("Lake", requests, lake, "--lake", lake)
            if millions in options.spark:
                measure("Spark", requests, lake, "--lake", lake, "--spark", options.master)


if __name__ == "__main__":
    main()
