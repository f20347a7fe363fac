"""Mutual information in nats.

Categories and discrete numbers are counted. Continuous numbers use the nearest-neighbour
estimators that scikit-learn uses (Ross 2014; Kraskov and others 2004), with three neighbours. On
one dimension, sorting finds the neighbours without a tree.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import scipy  # its submodules load on first use

from prepchecks.engines.base import Array
from prepchecks.parallel import each
from prepchecks.stats.counts import discrete_limit
from prepchecks.stats.random_numbers import generator
from prepchecks.stats.relevance.variables import FALSE_KEEP, Score, Variable, cross_table

_NEIGHBOURS = 3
_FAR = 2**60


def _counted(x: Variable, y: Variable, alpha: float) -> Score:
    """From the table of counts, with the threshold of a G-test under Williams' correction."""
    n, freedom = len(x.values), (x.levels - 1) * (y.levels - 1)
    if not freedom:
        return Score(0.0)
    table = cross_table(x, y)
    seen = table > 0
    value = (table[seen] * np.log(table[seen] * n / np.outer(x.sizes, y.sizes)[seen])).sum() / n
    sparse = (n * (1 / x.sizes).sum() - 1) * (n * (1 / y.sizes).sum() - 1) / (6 * n * freedom)
    return Score(float(value), float(scipy.special.chdtri(freedom, alpha) * (1 + sparse) / (2 * n)))


def _as_counted(numbers: Variable) -> Variable:
    """Discrete numbers as categories."""
    most = max(2, discrete_limit(len(numbers.values)))
    if len(np.unique(numbers.values[:256])) > most:
        return numbers
    values, codes = np.unique(numbers.values, return_inverse=True)
    return Variable(codes, len(values)) if len(values) <= most else numbers


class _Estimator:
    def __init__(self, n_rows: int, seed: int) -> None:
        self.n_rows, self.seed = n_rows, seed

    @cached_property
    def _digammas(self) -> Array:
        return np.asarray(scipy.special.digamma(np.arange(self.n_rows + 2).clip(1)))

    @cached_property
    def _jitter(self) -> Array:
        return generator(self.seed).integers(0, 2**24, (2, self.n_rows))

    def _grid(self, values: Array, unit: float, axis: int) -> Array:
        """Whole numbers, so that distances are exact, with ties broken by a fixed jitter."""
        return np.asarray((values * unit).astype(np.int64) + self._jitter[axis, : len(values)])

    def _within(self, ordered: Array, points: Array, radius: Array) -> float:
        """The mean digamma of the number of values closer than the radius, the point included."""
        counts = ordered.searchsorted(points + radius) - ordered.searchsorted(
            points - radius, "right"
        )
        return float(self._digammas[counts.clip(1)].mean())

    def neighbours(self, x: Variable, y: Variable) -> float:
        """The estimate where at least one variable is continuous. It may be a little below 0."""
        if x.levels or y.levels:
            return self._mixed(*((y, x) if x.levels else (x, y)))
        return self._continuous(x.values, y.values)

    def _mixed(self, numbers: Variable, groups: Variable) -> float:
        rows = groups.sizes[groups.values] > 1
        if np.count_nonzero(groups.sizes > 1) < 2:
            return 0.0
        values, groups = _standardised(numbers.where(rows).values), groups.where(rows)
        points = self._grid(values, _FAR / 4 / (np.abs(values).max() or 1), 0)
        order = np.argsort(groups.values, kind="stable")
        members = [np.sort(part) for part in np.split(points[order], groups.sizes.cumsum()[:-1])]
        radius = np.concatenate([_neighbour_distance(part) for part in members])
        used = np.minimum(groups.sizes - 1, _NEIGHBOURS)
        terms = (self._digammas[used] - self._digammas[groups.sizes]) @ groups.sizes / len(points)
        crowding = self._within(np.sort(points), np.concatenate(members), radius)
        return float(self._digammas[len(points)] + terms - crowding)

    def _continuous(self, x: Array, y: Array) -> float:
        if len(x) <= _NEIGHBOURS:
            return 0.0
        x, y = _standardised(x), _standardised(y)
        unit = 2**50 / (max(np.abs(x).max(), np.abs(y).max()) or 1)  # exact as floats too
        grid = np.column_stack([self._grid(x, unit, 0), self._grid(y, unit, 1)])
        tree = scipy.spatial.KDTree(grid)
        grid = grid[tree.indices]  # queries in the tree's own order stay in cache
        distances, _ = tree.query(grid, [_NEIGHBOURS + 1], p=np.inf)
        radius = np.ravel(distances).astype(np.int64)
        crowding = sum(self._within(np.sort(axis), axis, radius) for axis in grid.T)
        return float(self._digammas[len(x)] + self._digammas[_NEIGHBOURS] - crowding)


def _standardised(values: Array) -> Array:
    """Centred, in standard deviations."""
    values = values / (np.abs(values).max() or 1)
    values -= values.mean()
    return np.asarray(values / (values.std() or 1))


def _neighbour_distance(ordered: Array) -> Array:
    """Each value's distance to its third neighbour, or in a tiny group its furthest."""
    k, n = min(_NEIGHBOURS, len(ordered) - 1), len(ordered)
    padded = np.concatenate([np.full(k, -2 * _FAR), ordered, np.full(k, 2 * _FAR)])
    reaches = [
        np.maximum(ordered - padded[at:][:n], padded[at + k :][:n] - ordered) for at in range(k + 1)
    ]
    return np.asarray(np.minimum.reduce(reaches))


def _terms(x: Variable, y: Variable) -> list[tuple[float, Variable, Variable]]:
    """Weighted pairs whose information adds up: whether a value is missing, then the values."""
    if x.levels:
        return [(1.0, x, y)]
    present = np.isfinite(x.values)
    terms = [] if present.all() else [(1.0, Variable.from_codes(present.astype(np.intp)), y)]
    if present.any():
        terms.append((float(present.mean()), _as_counted(x.where(present)), y.where(present)))
    return terms


def _in_bins(variable: Variable, bins: int) -> Variable:
    """Numbers as bins of equal counts, with one more for missing values."""
    if variable.levels:
        return variable
    present = np.isfinite(variable.values)
    ordered = np.sort(variable.values[present])
    edges = (
        np.unique(ordered[np.arange(1, bins) * len(ordered) // bins]) if len(ordered) else ordered
    )
    # A value that fills a bin or more by itself gets one of its own.
    tied = edges[
        ordered.searchsorted(edges, "right") - ordered.searchsorted(edges) >= len(ordered) / bins
    ]
    codes = edges.searchsorted(variable.values, "right") + tied.searchsorted(variable.values)
    return Variable.from_codes(np.where(present, codes + 1, 0))


def mutual_information(
    features: Sequence[Variable], y: Variable, seed: int, thresholds: bool
) -> list[Score]:
    """Each feature's information on the target. Its missing values count too.

    The neighbour estimate is too noisy to tell a weak signal from none, so the thresholds
    are for counts in bins. A few bins show a trend best, and more bins show any shape.
    """
    n_rows = len(y.values)
    estimator, alpha = _Estimator(n_rows, seed), FALSE_KEEP / len(features) / 2
    fine = int(np.clip(np.sqrt(n_rows / 10), 4, 24))
    targets = {bins: _in_bins(y, min(bins, 8)) for bins in (3, fine)} if thresholds else {}

    def score(x: Variable) -> Score:
        value = 0.0
        for weight, a, b in _terms(x, y):
            if a.levels and b.levels:
                value += weight * _counted(a, b, alpha).value
            elif a.levels != 1:
                value += weight * estimator.neighbours(a, b)
        if not thresholds:
            return Score(max(value, 0.0))
        tests = [_counted(_in_bins(x, bins), target, alpha) for bins, target in targets.items()]
        best = max(tests, key=lambda test: test.value / (test.threshold or 1))
        return Score(max(value, 0.0), best.threshold, best.value)

    return each(score, features, rows=n_rows)
