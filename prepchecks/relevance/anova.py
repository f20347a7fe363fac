"""ANOVA and chi-square scores. Their bars are quantiles of the distribution under shuffling."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its submodules load on first use

from prepchecks.relevance.variables import Score, Variable, cross_table
from prepchecks.stats.moments import Deviations, PairMoments, dots
from prepchecks.tables.base import Array, Column
from prepchecks.tables.blocks import Block

_FEW_LEVELS = 10  # up to here, a product with each level's indicator beats bincount
_NEGATIVE = "chi2 needs categories or counts, and it has negative values; try anova"


class _Groups(NamedTuple):
    """Numbers in groups: the share of their variation that lies between the groups."""

    share: float = 0.0
    n: int = 0
    groups: int = 0
    squares_over_mean: float = 0.0


def _by_level(values: Array, totals: Array, groups: Variable) -> Array:
    """The sums within each group, with a row for each row of values."""
    if groups.levels > _FEW_LEVELS:
        return np.array([np.bincount(groups.values, row, groups.levels) for row in values])
    sums = [dots(values, indicator[None]) for indicator in groups.indicators[1:]]
    return np.column_stack([totals - sum(sums), *sums])


def _grouped(numbers: Array, groups: Variable, block: Block | None = None) -> list[_Groups]:
    """Each row of float64 numbers, in these groups."""
    valid = np.isfinite(numbers)
    moments, centred, units = Deviations.of(numbers, valid, block)
    n, _, offsets, norms = np.array(moments).T
    sizes = groups.sizes if n.min() == valid.shape[1] else _by_level(valid.astype(float), n, groups)
    means = offsets * units
    sums = _by_level(centred, n * means, groups) - sizes * means[:, None]
    sums /= (norms * units)[:, None]
    shares = (sums * sums / np.maximum(sizes, 1)).sum(axis=1).tolist()
    filled = np.count_nonzero(np.broadcast_to(sizes, sums.shape), axis=1).tolist()
    return [
        _Groups(min(share, 1.0), m.n, count, m.norm * (m.norm / m.mean) if m.mean else 0.0)
        if m.norm
        else _Groups()
        for m, share, count in zip(moments, shares, filled, strict=True)
    ]


def _chi_square(a: Variable, b: Variable) -> tuple[float, int]:
    expected = np.outer(a.sizes, b.sizes) / len(a.values)
    statistic = float((np.square(cross_table(a, b) - expected) / expected).sum())
    return statistic, (a.levels - 1) * (b.levels - 1)


def _f_score(share: float, explained: int, residual: int, alpha: float | None) -> Score:
    if explained < 1 or residual < 1:
        return Score(0.0)
    value = share / (1 - share) * residual / explained if share < 1 - 1e-14 else math.inf
    return Score(
        value, float(scipy.special.fdtri(explained, residual, 1 - alpha)) if alpha else 0.0
    )


def _between_groups(found: _Groups, alpha: float | None) -> Score:
    return _f_score(found.share, found.groups - 1, found.n - found.groups, alpha)


def anova(columns: Sequence[Column], y: Variable, alpha: float | None) -> Sequence[Score]:
    """The F statistic of columns of one dtype, each over the rows that have a value.

    It is that of a regression for two numeric variables, and Pillai's for two categorical ones,
    which for a flag equals that of its 0s and 1s.
    """
    if not columns[0].kind.numeric:
        return [_anova_of_levels(Variable.of(column), y, alpha) for column in columns]
    numbers = (block := Block(columns)).floats()
    if y.levels:
        return [_between_groups(found, alpha) for found in _grouped(numbers, y, block)]
    pairs = PairMoments.of_rows(numbers, np.broadcast_to(y.values, numbers.shape))
    return [_f_score(pair.r**2, 1, pair.x.n - 2, alpha) for pair in pairs]


def _anova_of_levels(x: Variable, y: Variable, alpha: float | None) -> Score:
    if not y.levels:
        return _between_groups(_grouped(y.values[None], x)[0], alpha)
    statistic, freedom = _chi_square(x, y)
    n, rank = len(x.values), min(x.levels, y.levels) - 1
    residual = rank * (n - max(x.levels, y.levels))
    return _f_score(statistic / (n * max(rank, 1)), freedom, residual, alpha)


def chi2(columns: Sequence[Column], y: Variable, alpha: float | None) -> Sequence[Score | str]:
    """The contingency statistic for categories; for numbers scikit-learn's, which takes counts."""
    if not columns[0].kind.numeric:
        tests = (_chi_square(Variable.of(column), y) for column in columns)
        return [
            Score(x, float(scipy.special.chdtri(free, alpha)) if alpha and free else 0.0)
            for x, free in tests
        ]
    numbers = (block := Block(columns)).floats()
    negatives = np.fmin.reduce(numbers, axis=1) < 0
    return [
        _NEGATIVE if negative else _chi2_of_counts(found, alpha)
        for negative, found in zip(negatives, _grouped(numbers, y, block), strict=True)
    ]


def _chi2_of_counts(found: _Groups, alpha: float | None) -> Score:
    """It is the sum of squares between the classes over the mean, so F gives its bar."""
    explained, residual = found.groups - 1, found.n - found.groups
    bar = _f_score(0, explained, residual, alpha).bar * explained
    share = bar / (bar + residual) if bar else 1.0
    return Score(found.share * found.squares_over_mean, share * found.squares_over_mean)
