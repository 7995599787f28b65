"""A time axis on which a few very long stretches leave room for the rest."""

from collections.abc import Iterable
from itertools import pairwise

_MOST_FOLDS = 3
_FEWEST_OTHERS = 3  # with fewer there is no detail to make room for
_DWARFING = 2  # a stretch is folded if it is this many times as long as all shorter ones together


class Axis:
    """Places seconds on `width` columns. `folds` are the stretches between two moments that are not to scale."""

    def __init__(self, moments: Iterable[float], width: int) -> None:
        self.width = width
        self._stretches = list(pairwise(sorted(set(moments))))
        self._longest = _longest_drawn([end - start for start, end in self._stretches])
        self._length = sum(min(end - start, self._longest) for start, end in self._stretches) or 1
        self.folds = [(start, end) for start, end in self._stretches if end - start > self._longest]

    def place(self, moment: float) -> float:
        """The column of one of the moments, from 0 to `width`."""
        drawn = sum(min(end - start, self._longest) for start, end in self._stretches if end <= moment)
        return self.width * drawn / self._length

    def fold_columns(self) -> list[int]:
        return [int((self.place(start) + self.place(end)) / 2) for start, end in self.folds]


def _longest_drawn(lengths: list[float]) -> float:
    """The length at which folded stretches are drawn, so that none looks shorter than one that is to scale."""
    lengths = sorted(lengths, reverse=True)
    for folded in range(min(_MOST_FOLDS, len(lengths) - _FEWEST_OTHERS), 0, -1):
        others = lengths[folded:]
        if lengths[folded - 1] > _DWARFING * sum(others):
            return max(others[0], sum(others) / _DWARFING)
    return max(lengths, default=0)
