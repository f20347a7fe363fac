"""ANOVA and chi-square scores, with the thresholds that shuffled columns reach."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Mask
from prepchecks.engines.blocks import Block, per_column
from prepchecks.stats.moments import Deviations, PairMoments, dots, zero_unless
from prepchecks.stats.relevance.shuffling import shape_of_groups, shape_of_numbers, shuffled_trace
from prepchecks.stats.relevance.variables import Score, Variable, cross_table

_FEW_LEVELS = 10  # up to here, a product with each level's indicator beats bincount
_NEGATIVE = "chi2 needs categories or counts, and it has negative values; try anova"
_TOO_FEW = "its values are too few, or all in one class, for this method; try mutual_info"


class _Explained(NamedTuple):
    """Pillai's trace of two variables, with what turns it into a score.

    Attributes:
        shuffled: The trace that shuffled copies reach.
        ranks: The degrees of freedom of each variable; 0 for a constant.
        unit: The chi-square statistic for a trace of 1.
    """

    trace: float = 0.0
    shuffled: float = 0.0
    n: int = 0
    ranks: tuple[int, int] = (0, 0)
    unit: float = 0.0

    def f_score(self) -> Score | str:
        if not self.ranks[0]:
            return Score(0.0)
        low, high = sorted(self.ranks)
        if not low or (residual := self.n - high - 1) < 1:
            return _TOO_FEW
        value, threshold = (
            share / (1 - share) * residual / high if share < 1 - 1e-14 else math.inf
            for share in (self.trace / low, min(self.shuffled / low, 1 - 1e-12))
        )
        return Score(value, threshold)

    def chi2_score(self) -> Score | str:
        if self.ranks[0] and not self.ranks[1]:
            return _TOO_FEW
        return Score(self.trace * self.unit, self.shuffled * self.unit)


def _by_level(values: Array, totals: Array, groups: Variable) -> Array:
    """The sums within each group, with a row for each row of values."""
    if groups.levels > _FEW_LEVELS:
        return np.array([np.bincount(groups.values, row, groups.levels) for row in values])
    sums = [dots(values, indicator[None]) for indicator in groups.indicators[1:]]
    return np.column_stack([totals - sum(sums), *sums])


def _shape(deviations: Deviations, valid: Mask) -> Array:
    """The shape of each row of numbers. This overwrites the deviations."""
    moments, centred, units = deviations
    centred -= per_column([m.offset * unit for m, unit in zip(moments, units, strict=True)])
    centred *= per_column(
        [1 / (m.norm * unit or 1) for m, unit in zip(moments, units, strict=True)]
    )
    counts = np.array([m.n for m in moments])
    if counts.min() < valid.shape[1]:
        zero_unless(centred, valid)
    return shape_of_numbers(centred, counts)


def _grouped(
    numbers: Array, groups: Variable, alpha: float | None, block: Block | None = None
) -> list[_Explained]:
    """How much these groups explain of each row of float64 numbers."""
    valid = np.isfinite(numbers)
    moments, centred, units = deviations = Deviations.of(numbers, valid, block)
    n, _, offsets, norms = np.array(moments).T
    sizes = groups.sizes if n.min() == valid.shape[1] else _by_level(valid.astype(float), n, groups)
    means = offsets * units
    sums = _by_level(centred, n * means, groups) - sizes * means[:, None]
    sums /= (norms * units)[:, None]
    shares = (sums * sums / np.maximum(sizes, 1)).sum(axis=1).tolist()
    filled = np.count_nonzero(np.broadcast_to(sizes, sums.shape), axis=1).tolist()
    thresholds = np.zeros(len(n))
    if alpha:
        thresholds = shuffled_trace(_shape(deviations, valid), shape_of_groups(sizes), alpha)
    return [
        _Explained(
            min(share, 1.0), threshold, m.n, (1, count - 1), m.norm * (m.norm / (m.mean or 1))
        )
        if m.norm
        else _Explained()
        for m, share, threshold, count in zip(
            moments, shares, thresholds.tolist(), filled, strict=True
        )
    ]


def _regressed(numbers: Array, y: Variable, alpha: float | None) -> list[_Explained]:
    """How much each row of float64 numbers explains of a numeric target."""
    targets = np.broadcast_to(y.values, numbers.shape)
    thresholds = np.zeros(len(numbers))
    if alpha:
        valid = np.isfinite(numbers)
        rows = slice(1 if valid.all() else None)  # complete columns share the target's shape
        sides = (numbers, valid), (targets[rows], valid[rows])
        ours, theirs = (_shape(Deviations.of(values, mask), mask) for values, mask in sides)
        thresholds = shuffled_trace(ours, theirs, alpha)
    return [
        _Explained(pair.r**2, threshold, pair.x.n, (int(pair.x.norm > 0), int(pair.y.norm > 0)))
        for pair, threshold in zip(
            PairMoments.of_rows(numbers, targets), thresholds.tolist(), strict=True
        )
    ]


def _of_levels(x: Variable, y: Variable, alpha: float | None) -> _Explained:
    """A categorical column against either kind of target."""
    if x.levels < 2:
        return _Explained()
    if not y.levels:
        return _grouped(y.values[None], x, alpha)[0]
    n = len(x.values)
    expected = np.outer(x.sizes, y.sizes) / n
    trace = float((np.square(cross_table(x, y) - expected) / expected).sum()) / n
    shapes = shape_of_groups(x.sizes), shape_of_groups(y.sizes)
    threshold = shuffled_trace(*shapes, alpha).item() if alpha else 0.0
    return _Explained(trace, threshold, n, (x.levels - 1, y.levels - 1), n)


def anova(columns: Sequence[Column], y: Variable, alpha: float | None) -> Sequence[Score | str]:
    """The F statistic of columns of one dtype, each over the rows that have a value.

    It is that of a regression for two numeric variables, and Pillai's for two categorical ones,
    which for a flag equals that of its 0s and 1s.
    """
    if not columns[0].kind.numeric:
        return [_of_levels(Variable.of(column), y, alpha).f_score() for column in columns]
    numbers = (block := Block(columns)).floats()
    found = _grouped(numbers, y, alpha, block) if y.levels else _regressed(numbers, y, alpha)
    return [one.f_score() for one in found]


def chi2(columns: Sequence[Column], y: Variable, alpha: float | None) -> Sequence[Score | str]:
    """The contingency statistic for categories; for numbers scikit-learn's, which takes counts.

    That is the sum of squares between the classes over the mean.
    """
    if not columns[0].kind.numeric:
        return [_of_levels(Variable.of(column), y, alpha).chi2_score() for column in columns]
    numbers = (block := Block(columns)).floats()
    negatives = np.fmin.reduce(numbers, axis=1) < 0
    return [
        _NEGATIVE if negative else found.chi2_score()
        for negative, found in zip(negatives, _grouped(numbers, y, alpha, block), strict=True)
    ]
