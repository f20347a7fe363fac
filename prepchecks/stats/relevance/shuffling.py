"""How much of a target a shuffled column explains, without shuffling it.

The share explained is Pillai's trace: r² for two numeric variables, η² for numbers in groups, and
chi-square over n for two categorical ones. The F and chi-square distributions describe it only for
light tails and well-filled cells. Its first three moments over all shuffles are known exactly for
any data, and a gamma distribution with those moments gives the quantile (Kazi-Aoual and others
1995).

With A and B the matrices that project onto the two centred variables, the trace is the sum of
A[i, j] * B[i, j]. Its k-th power is a sum over 2k row numbers, whose mean over all shuffles
depends only on which of those row numbers are equal.
"""

import math
from collections import Counter
from functools import cache

import numpy as np
import scipy  # its submodules load on first use

from prepchecks.engines.base import Array
from prepchecks.stats.moments import dots

Pattern = tuple[int, ...]
"""For each of some row numbers, which distinct row it is: (0, 0, 1) says that two are equal."""


def shape_of_numbers(centred: Array, n: Array | int) -> Array:
    """The shape of each row of numbers about their mean, with 0 for gaps and `n` values.

    A shape holds the rows, the rank, and the sums of A[i, i]², A[i, i]³, A[i, j]³ and
    A[i, i] * A[i, j] * A[j, j]. Sixth powers of the numbers have to be within range.
    """
    squares = np.square(centred, dtype=float)
    total, cubes = squares.sum(axis=1), squares * centred
    total[total == 0] = 1
    skew = cubes.sum(axis=1) ** 2 / total**3
    sums = dots(squares, squares) / total**2, dots(cubes, cubes) / total**3, skew, skew
    return np.array(np.broadcast_arrays(n, 1, *sums))


def shape_of_groups(sizes: Array) -> Array:
    """The shape of a categorical variable, for each row of group sizes."""
    sizes = np.atleast_2d(sizes).astype(float)
    n, rank = sizes.sum(axis=1).clip(1), np.count_nonzero(sizes, axis=1) - 1
    leverage = 1 / sizes.clip(1) - 1 / n[:, None]
    squares, cubes = sizes * leverage**2, sizes * leverage**3
    skew = (sizes * cubes).sum(axis=1) - (n**2 - np.square(sizes).sum(axis=1)) / n**3
    second = squares.sum(axis=1)
    return np.array([n, rank, second, cubes.sum(axis=1), skew, second - rank**2 / n])


@cache
def _patterns(length: int) -> list[Pattern]:
    if length == 1:
        return [(0,)]
    return [(*start, row) for start in _patterns(length - 1) for row in range(max(start) + 2)]


def _powers(pattern: Pattern) -> list[int] | None:
    """The sum over rows that are at least this equal, as powers of the five parts of a shape."""
    uses = Counter(pattern)
    if 1 in uses.values():  # the rows of A sum to 0
        return None
    busy = [row for row, count in uses.items() if count > 2]
    factors = list(zip(pattern[::2], pattern[1::2], strict=True))
    # A row that occurs twice drops out, as A @ A is A. A ring of such rows leaves the rank.
    rings = 0
    for row in uses.keys() - busy:
        ends = [end for factor in factors if row in factor for end in factor if end != row]
        factors = [factor for factor in factors if row not in factor]
        if ends:
            factors.append((ends[0], ends[1]))
        else:
            rings += 1
    powers = [rings, 0, 0, 0, 0]
    if len(busy) == 1:
        powers[len(factors) - 1] = 1
    elif busy:
        powers[4 if any(a == b for a, b in factors) else 3] = 1
    return powers


@cache
def _expansion(order: int) -> tuple[Array, Array, Array]:
    """Products of a shape's parts, their weights in each pattern's sum, and its distinct rows.

    The sum over rows that are equal in just that way follows by inclusion and exclusion.
    """
    patterns = _patterns(2 * order)
    powers = {pattern: tuple(found) for pattern in patterns if (found := _powers(pattern))}
    products = sorted(set(powers.values()))
    weights = np.zeros((len(patterns), len(products)))
    for at, pattern in enumerate(patterns):
        for merger in _patterns(max(pattern) + 1):
            if merged := powers.get(tuple(merger[row] for row in pattern)):
                weights[at, products.index(merged)] += math.prod(
                    (-1) ** (size - 1) * math.factorial(size - 1)
                    for size in Counter(merger).values()
                )
    return np.array(products), weights, np.max(patterns, axis=1)


def moment(x: Array, y: Array, order: int) -> Array:
    """The mean over all shuffles of the trace to this power, for shapes on the same rows."""
    products, weights, last_row = _expansion(order)
    first, second = (weights @ (shape[1:] ** products[..., None]).prod(axis=1) for shape in (x, y))
    ways = (x[0] - np.arange(2 * order)[:, None]).clip(0).cumprod(axis=0)
    shares = np.divide(1, ways, out=np.zeros_like(ways), where=ways > 0)
    return np.asarray((first * second * shares[last_row]).sum(axis=0))


def shuffled_trace(x: Array, y: Array, alpha: float) -> Array:
    """The trace that a share `alpha` of all shuffles exceed."""
    mean, second, third = (moment(x, y, order) for order in (1, 2, 3))
    spread = np.sqrt(np.maximum(second - mean**2, (1e-6 * mean) ** 2)).clip(1e-100)
    skew = ((third - 3 * mean * second + 2 * mean**3) / spread**3).clip(0.01, 1e6)
    size = 4 / skew**2
    return np.asarray(mean + spread * skew / 2 * (scipy.special.gammainccinv(size, alpha) - size))
