"""A measurement beside its baseline and its target, and the table of them."""

from collections.abc import Iterable
from typing import NamedTuple

from tabulate import tabulate

_UNITS = {"s": "{:,.3f} s", "MB": "{:,.1f} MB", "records/s": "{:,.0f} records/s"}


class Result(NamedTuple):
    """The ratio should be at least `target`, or at most if that is a `ceiling`."""

    work: str
    ours: float
    baseline: str
    theirs: float
    unit: str
    ratio: float
    target: float | None
    ceiling: bool

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.ratio <= self.target if self.ceiling else self.ratio >= self.target


def faster(work: str, ours: float, baseline: str, theirs: float, times: float) -> Result:
    return Result(work, ours, baseline, theirs, "s", theirs / ours, times, ceiling=False)


def at_most(work: str, ours: float, baseline: str, theirs: float, times: float = 1, unit: str = "s") -> Result:
    return Result(work, ours, baseline, theirs, unit, ours / theirs, times, ceiling=True)


def at_least(work: str, ours: float, baseline: str, theirs: float, times: float, unit: str) -> Result:
    return Result(work, ours, baseline, theirs, unit, ours / theirs, times, ceiling=False)


def beside(work: str, ours: float, baseline: str, theirs: float) -> Result:
    return Result(work, ours, baseline, theirs, "s", ours / theirs, None, ceiling=True)


def peak_memory(work: str, held_bytes: int) -> Result:
    return at_most(f"Peak memory, {work}", held_bytes / 1e6, "limit", 500, unit="MB")


def table(results: Iterable[Result]) -> str:
    return tabulate(map(_row, results), ["Work", "Ours", "Against", "Ratio", "Target", "Met"], "github")


def _row(result: Result) -> list[str]:
    amount = _UNITS[result.unit].format
    is_speed_up = result.unit == "s" and not result.ceiling
    return [
        result.work,
        amount(result.ours),
        f"{result.baseline}: {amount(result.theirs)}",
        f"{result.ratio:.2f}x{' faster' if is_speed_up else ''}",
        f"{'at most' if result.ceiling else 'at least'} {result.target:g}x" if result.target else "",
        ("yes" if result.met else "NO") if result.target else "",
    ]
