"""Exact tests on counts, many at a time."""

import numpy as np
import scipy  # its submodules load on first use
from numpy.typing import ArrayLike

from prepchecks.engines.base import Array, Mask

_TERMS_AT_ONCE = 64


def _log_choose(n: Array, k: Array) -> Array:
    return np.asarray(
        scipy.special.gammaln(n + 1)
        - scipy.special.gammaln(k + 1)
        - scipy.special.gammaln(n - k + 1)
    )


def hypergeometric_tails(
    hits: ArrayLike, total: ArrayLike, marked: ArrayLike, drawn: ArrayLike
) -> tuple[Array, Array]:
    """P(X <= hits) and P(X >= hits), for `drawn` rows out of `total` of which some are `marked`.

    The tail that points away from the mean is summed term by term until it stops changing.
    SciPy's `hypergeom` agrees, and is too slow for thousands of columns.
    """
    arrays = np.broadcast_arrays(
        *(np.asarray(a, dtype=float) for a in (hits, total, marked, drawn))
    )
    k, n, m, d = (array.ravel() for array in arrays)
    point = np.exp(_log_choose(m, k) + _log_choose(n - m, d - k) - _log_choose(n, d))
    # The lower tail of the marked rows is the upper tail of the others.
    lower = k * n < m * d
    k, m = np.where(lower, d - k, k), np.where(lower, n - m, m)
    tail, term, live = np.ones(len(k)), np.ones(len(k)), np.arange(len(k))
    steps = np.arange(_TERMS_AT_ONCE)
    while len(live):
        at, size, mark, draw = k[live, None] + steps, n[live, None], m[live, None], d[live, None]
        ratios = np.maximum(mark - at, 0) * (draw - at)
        ratios /= (at + 1) * (size - mark - draw + at + 1)
        terms = term[live, None] * np.cumprod(ratios, axis=1)
        tail[live] += terms.sum(axis=1)
        term[live] = terms[:, -1]
        live = live[term[live] > 1e-17 * tail[live]]
        steps = steps + _TERMS_AT_ONCE
    away = np.minimum(point * tail, 1.0)
    back = np.minimum(1.0 - away + point, 1.0)
    shape = arrays[0].shape
    return np.where(lower, away, back).reshape(shape), np.where(lower, back, away).reshape(shape)


def class_p_values(gaps: Array, sizes: Array) -> Array:
    """A p-value for each column, from its counts of missing values in each class.

    Each class is tested against the rest, two-sided, with Bonferroni's correction.
    """
    tested = slice(1 if len(sizes) == 2 else None)  # with two classes both tests are the same
    smallest = _class_tails(gaps, sizes, tested).min(axis=1)
    return np.asarray(np.minimum(2 * len(sizes[tested]) * smallest, 1.0))


def most_uneven_class(gaps: Array, sizes: Array) -> int:
    """The place of the class that gives one column its p-value."""
    expected = sizes * (gaps.sum() / sizes.sum())
    # In a large table several tails underflow to zero, and the standardised excess then decides.
    excess = np.abs(gaps - expected) / np.sqrt(sizes * (1 - sizes / sizes.sum()))
    return int(np.lexsort((-excess, _class_tails(gaps[None], sizes, slice(None))[0]))[0])


def _class_tails(gaps: Array, sizes: Array, tested: slice) -> Array:
    """The smaller tail of each tested class against the rest."""
    at_most, at_least = hypergeometric_tails(
        gaps[:, tested], sizes.sum(), gaps.sum(axis=1, keepdims=True), sizes[tested]
    )
    return np.asarray(np.minimum(at_most, at_least))


def holm(p_values: Array, alpha: float) -> Mask:
    """Which tests are still significant after Holm's correction."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    significant = np.empty(len(order), dtype=bool)
    significant[order] = adjusted <= alpha
    return significant
