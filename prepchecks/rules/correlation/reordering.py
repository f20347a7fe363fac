"""Setting a column's correlations by reordering its values.

Reordering leaves the values and the missing rows as they are, so rules on one column still pass.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
lazy from scipy.stats import rankdata

from prepchecks.engines.base import Array, Mask

_SWAPS_TRIED = 64
_MOST_SWAPS = 300
_PATIENCE = 4
_MARGIN = 1e-9  # rounding must not put a pair on the wrong side of its limit
_PROGRESS = 1e-3
_LEAST_SHARED = 3
_FIRMNESS = 20


@dataclass(frozen=True)
class Aim:
    """The range that |r| with one other column should end up in."""

    partner: int
    low: float
    high: float


def as_pearson(limit: float, method: str) -> float:
    """A limit as a Pearson correlation of `scores`. For Kendall's tau it is an estimate."""
    if method != "kendall":
        return limit
    return 6 / math.pi * math.asin(math.sin(math.pi * limit / 2) / 2)  # as for normal data


def scores(values: Array, method: str) -> Array:
    """The values, or their ranks, centred and of modest size."""
    found = np.asarray(values if method == "pearson" else rankdata(values), dtype=float)
    if len(found):
        found = found / (np.abs(found).max() or 1)
        found = found - found.mean()
        found = found / (found.std() or 1)
    return found


def order_for(own: Array, others: Array, limits: Array, aim: Aim | None, rng: Generator) -> Array:
    """An order of `own` in which its |r| with each other column is within that one's limit.

    It swaps pairs of values for as long as that helps, so the caller must check the result.

    Args:
        own: The column's scores.
        others: The other columns' scores in the same rows, one column each; NaN if missing.
        limits: The highest |r| with each.
        aim: A correlation to steer towards.
        rng: The random number generator.
    """
    order = np.arange(len(own))
    present: Mask = ~np.isnan(others)
    x, seen = np.where(present, others, 0), present.astype(float)
    low, high = np.zeros(len(limits)), limits - _MARGIN
    must_exceed = np.zeros(len(limits), dtype=bool)
    if aim is not None:
        must_exceed[aim.partner] = aim.low >= limits[aim.partner]
        low[aim.partner], high[aim.partner] = aim.low + _MARGIN, aim.high - _MARGIN
        noise = math.sqrt(max(1 - aim.high**2, 0)) * rng.normal(size=len(own))
        model = rng.choice([-1, 1]) * aim.high * x[:, aim.partner] + noise
        order[np.argsort(model)] = np.argsort(own)
    n, sum_x = np.maximum(seen.sum(axis=0), 1), x.sum(axis=0)
    spread_x = ((x * x).sum(axis=0) - sum_x**2 / n) * (n >= _LEAST_SHARED)

    def loss(sum_y: Array, sum_yy: Array, sum_xy: Array) -> Array:
        spread = spread_x * (sum_yy - sum_y**2 / n)
        r = np.abs(sum_xy - sum_x * sum_y / n) / np.sqrt(np.where(spread > _MARGIN, spread, np.inf))
        under, over = np.maximum(low - r, 0), np.maximum(r - high, 0)
        miss = np.where(must_exceed, under, over)
        # A miss that changes the rule's verdict costs more than any miss that does not.
        return np.asarray((under + over + _FIRMNESS * miss).sum(axis=-1) + (miss > 0).any(axis=-1))

    y = own[order]
    sums = (y @ seen, (y * y) @ seen, y @ x)
    best, stalled = loss(*sums), 0
    for _ in range(_MOST_SWAPS):
        if not best or stalled == _PATIENCE:
            break
        a, b = rng.integers(len(y), size=(2, _SWAPS_TRIED))
        change, moved = (y[b] - y[a])[:, None], seen[a] - seen[b]
        after = (
            sums[0] + change * moved,
            sums[1] + change * (y[b] + y[a])[:, None] * moved,
            sums[2] + change * (x[a] - x[b]),
        )
        losses = loss(*after)
        at = losses.argmin()
        if losses[at] >= best - _PROGRESS / len(y):
            stalled += 1
            continue
        best, stalled, sums = losses[at], 0, (after[0][at], after[1][at], after[2][at])
        pair, swapped = [a[at], b[at]], [b[at], a[at]]
        y[pair], order[pair] = y[swapped], order[swapped]
    return order
