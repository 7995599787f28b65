"""Times telemetry beside its peers as whole processes, checks every answer, and prints each ratio with its target."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.cases import CASES
from benchmarks.cases.growth import TIMES
from benchmarks.processes import BenchmarkError
from benchmarks.results import Result, table


def main(arguments: list[str]) -> int:
    """Exits 1 if a target is missed, and 2 if a command fails or an answer of ours is wrong."""
    options = _parser().parse_args(arguments)
    work = options.work.resolve()
    bench = Bench(work, (options.peers or work / "peers").resolve(), options.scale, options.repeats)
    if options.generate:
        bench.transcripts(), bench.events(), bench.otlp(), bench.history(1), bench.history(TIMES)
        return 0
    results: list[Result] = []
    failed = False
    for name in options.cases:
        print(f"Measuring {name}", file=sys.stderr)
        try:
            for result in CASES[name](bench):
                print(f"  {result.work}: {result.ours:.3f} against {result.theirs:.3f} {result.unit}", file=sys.stderr)
                results.append(result)
        except BenchmarkError as error:
            print(f"Error in {name}: {error}", file=sys.stderr)
            failed = True
    machine = f"{platform.system()} on {os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{table(results)}\n\nScale {bench.scale:g}; {machine}.")
    return 2 if failed else 0 if all(result.met for result in results) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=main.__doc__)
    add, work = parser.add_argument, Path(tempfile.gettempdir()) / "telemetry-benchmarks"
    add("--cases", nargs="+", choices=CASES, default=list(CASES), help="default: all")
    add("--scale", type=float, default=1.0, help="share of the standard sizes; the targets are set for 1")
    add("--repeats", type=int, default=5, help="runs behind each median; about half as many of slow work")
    add("--work", type=Path, default=work, help="folder for inputs and stores; about 13 GB at scale 1")
    add("--peers", type=Path, help="folder where the peers are, or get installed; default: peers/ in the work folder")
    add("--generate", action="store_true", help="only generate the inputs")
    return parser


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
