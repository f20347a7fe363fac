"""Counting and choosing rows."""

import numpy as np
from numpy.random import Generator

from prepchecks.engines.base import Mask

_TOTALS_TRIED = 8


def most_within(share: float, total: int) -> int:
    """The largest count whose share of `total` is at most `share`, divided as the rules do."""
    count = int(share * total) + 1
    while count and (count > total or count / total > share):
        count -= 1
    return count


def totals_between(start: int, stop: int) -> list[int]:
    """Totals to try from `start` to `stop`: the nearest ones, then a few on the way."""
    step = 1 if stop >= start else -1
    near = list(range(start, stop + step, step)[:_TOTALS_TRIED])
    far = np.linspace(start, stop, _TOTALS_TRIED).astype(int).tolist()
    return sorted({*near, *far}, reverse=step < 0)


def pick_rows(among: Mask, count: int, rng: Generator) -> Mask:
    """Up to `count` of the marked rows, chosen at random."""
    picked = np.zeros(len(among), dtype=bool)
    picked[rng.permutation(among.nonzero()[0])[:count]] = True
    return picked
