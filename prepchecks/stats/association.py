"""Whether a column with many missing values says anything at all about the target."""

from typing import Literal

import numpy as np
lazy from scipy import special

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.stats.relevance.variables import Variable

_LEVEL = 0.02  # for each of three tests, so that about one column of noise in twenty is kept
_TARGET_BINS, _VALUE_BINS = 4, 6
_EDGE_SAMPLE = 512


def target_groups(y: Variable) -> Array:
    """Each row's class, or for a numeric target its quartile."""
    return y.values if y.levels else _binned(y.values, _TARGET_BINS)


def what_informs(column: Column, groups: Array) -> Literal["gaps", "values"] | None:
    """Whether where the column is missing, or else what it holds, depends on the target's groups.

    A weak trend is best seen in the groups' mean bins, and any other shape in the whole table.
    """
    rows = (~column.missing()).nonzero()[0]
    sizes = np.bincount(groups)
    theirs = groups[rows]
    filled = np.bincount(theirs, minlength=len(sizes))
    if _independence(np.array([filled, sizes - filled])) < _LEVEL:
        return "gaps"
    if not len(rows):
        return None
    if column.kind is Kind.NESTED:
        return "values"  # they cannot be tested, so nothing shows that they are useless
    bins, ordered = _levels(column.take(rows))
    cells = (int(bins.max()) + 1) * len(sizes)
    table = np.bincount(bins * len(sizes) + theirs, minlength=cells).reshape(-1, len(sizes))
    chance = min(_independence(table), _trend(table) if ordered else 1)
    return "values" if chance < _LEVEL else None


def _levels(column: Column) -> tuple[Array, bool]:
    """Each value's bin or category, and whether those have an order. Rare categories are one."""
    if column.kind.numeric:
        return _binned(column.floats(), _VALUE_BINS), True
    if column.kind is Kind.TIME and (ticks := column.stored().ticks()):
        return _binned(ticks.counts, _VALUE_BINS), True
    codes = column.codes()[0]
    common = np.bincount(codes) >= 5
    return (common.cumsum() * common)[codes], False


def _binned(values: Array, n_bins: int) -> Array:
    """Bins of about equal size. Each edge has a bin of its own, so a rare flag is not lost."""
    some = np.sort(values[:: max(1, len(values) // _EDGE_SAMPLE)])
    edges, counts = np.unique(some[len(some) * np.arange(1, n_bins) // n_bins], return_counts=True)
    bins = np.zeros(len(values), dtype=np.uint8)
    for edge, count in zip(edges, counts, strict=True):
        bins += values > edge
        if count > 1:
            bins += values >= edge
    return bins.astype(np.intp)


def _without_empty_lines(table: Array) -> Array:
    return np.asarray(table[table.any(axis=1)][:, table.any(axis=0)])


def _independence(table: Array) -> float:
    """The p-value of Pearson's chi-square test."""
    table = _without_empty_lines(table)
    if min(table.shape) < 2:
        return 1
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(special.chdtrc(freedom, ((table - expected) ** 2 / expected).sum()))


def _trend(table: Array) -> float:
    """The p-value of the Kruskal-Wallis test, with the rows of the table as tied values."""
    table = _without_empty_lines(table)
    if min(table.shape) < 2:
        return 1
    ties, n = table.sum(axis=1), table.sum()
    ranks = ties.cumsum() - ties / 2 - n / 2
    between = ((ranks @ table) ** 2 / table.sum(axis=0)).sum()
    return float(special.chdtrc(table.shape[1] - 1, (n - 1) * between / (ties @ ranks**2)))
