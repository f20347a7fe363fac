"""How well one column predicts the target on rows that it has not seen.

Each row is held out in turn. It is predicted from the other rows with the same value or, if its
number is unique, from the nearest ones. A label that occurs once predicts nothing, so neither
does an id.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prepchecks.relevance.variables import Variable
from prepchecks.stats.chance import generator
from prepchecks.stats.moments import PairMoments
from prepchecks.tables.base import Array, Column, Kind
from prepchecks.tables.blocks import count_each

_ROWS = 2000
_LEAST_PER_CLASS = 20


class Prediction(NamedTuple):
    """Balanced accuracy or R² of ranks, and roughly how likely noise is to do as well."""

    score: float
    chance: float = 0.0


def choose_rows(y: Variable, seed: int) -> Array:
    """A few thousand rows in order, with as many from a rare class as from a common one."""
    rng = generator(seed)
    if not y.levels:
        return np.sort(rng.choice(len(y.values), min(len(y.values), _ROWS), replace=False))
    each_class = max(_ROWS // y.levels, _LEAST_PER_CLASS)
    order = np.argsort(y.values.astype(np.int16), kind="stable")
    members = np.split(order, y.sizes.cumsum()[:-1])
    chosen = [rng.choice(rows, min(len(rows), each_class), replace=False) for rows in members]
    return np.sort(np.concatenate([rows for rows in chosen if len(rows) > 1] or [order[:0]]))


def counts_rows(column: Column, n_rows: int, y: Variable) -> bool:
    """Whether a column is an id that was handed out in turn, in a table of `n_rows`.

    Where rows were collected class by class such an id predicts, also once they are shuffled.
    """
    if column.kind not in (Kind.INTEGER, Kind.FLOAT):
        return False
    values = column.floats()
    if any(value % 1 > 0 for value in values[:8].tolist()):  # as most measurements show at once
        return False
    present = values[np.isfinite(values)]
    if len(present) < 0.9 * len(values) or (present != present.round()).any():
        return False
    if np.ptp(present) < 2 * n_rows and len(np.unique(present)) == len(present):
        return bool(y.levels) or abs(PairMoments.of(values, y.values).r) < 1 - 1e-9
    steps = np.diff(present)
    return bool(y.levels and ((steps > 0).all() or (steps < 0).all()))


def _sortable(column: Column) -> Array:
    """A number for each row; infinity for a gap among numbers or times."""
    if _has_order(column):
        return np.asarray(np.fmin(Variable.of(column).values.clip(-1e300, 1e300), np.inf))
    return column.codes()[0]


def _has_order(column: Column) -> bool:
    return column.kind.numeric or column.kind is Kind.TIME


class _Cells:
    """The cells of several columns, numbered through. A cell is one value, or a column's gaps.

    Attributes:
        rows: For each column, its rows by ascending value.
        of_row: The cell of each of those.
        sizes: The rows in each cell.
        column: The column of each cell.
        near: Whether a cell has neighbours. If so, `below` and `above` are those.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        numbers = np.array([_sortable(column) for column in columns], dtype=np.float64)
        self.rows = numbers.argsort(axis=1)
        numbers.sort(axis=1)
        opens = np.ones(numbers.shape, dtype=bool)
        np.not_equal(numbers[:, 1:], numbers[:, :-1], out=opens[:, 1:])
        starts = np.flatnonzero(opens)
        self.values, self.sizes = numbers.take(starts), np.diff(starts, append=opens.size)
        at, counts = np.arange(len(starts)), np.array(count_each(opens))
        self.of_row, self.column = at.repeat(self.sizes), np.arange(len(columns)).repeat(counts)
        ordered = np.array(list(map(_has_order, columns))) & (counts > 2)
        self.near = ordered.repeat(counts)
        self.below, self.above = at - self.near, at + self.near
        ends = counts.cumsum()[ordered]
        self.below[ends - counts[ordered]] += 2
        self.above[ends - 1] -= 2
        self.above[ends[np.isinf(self.values[ends - 1])] - 2] -= 2  # gaps are nobody's neighbour

    def nearest(self) -> Array:
        """The nearer of each cell's neighbours."""
        down, up = (np.abs(self.values - self.values[side]) for side in (self.below, self.above))
        return np.asarray(self.above + (down <= up) * (self.below - self.above))


def predict_classes(columns: Sequence[Column], y: Variable) -> list[Prediction]:
    """Balanced accuracy: every class weighs the same, however rare."""
    cells, size = _Cells(columns), len(columns)
    labels = y.values.take(cells.rows).ravel()
    single = cells.sizes == 1
    winner = labels[cells.sizes.cumsum() - 1]
    shared = np.flatnonzero(~single[cells.of_row])
    pairs, counts = np.unique(cells.of_row[shared] * y.levels + labels[shared], return_counts=True)
    cell, label = np.divmod(pairs, y.levels)
    guessed = single & cells.near
    hits = np.zeros(size * y.levels)
    if len(pairs):
        opens = np.diff(cell, prepend=-1) > 0
        starts, group = np.flatnonzero(opens), opens.cumsum() - 1
        weights = counts / y.sizes[label]
        best = np.maximum.reduceat(weights, starts)[group]
        leads = weights == best
        alone = leads & (np.add.reduceat(leads, starts)[group] == 1)
        rival = np.where(alone, np.maximum.reduceat(weights * ~leads, starts)[group], best)
        right = (counts - 1) / (y.sizes[label] - 1) > rival
        hits += np.bincount(cells.column[cell] * y.levels + label, counts * right, len(hits))
        winner[cell[starts]] = np.maximum.reduceat(np.where(alone, label, -1), starts)
    guessed &= winner[cells.nearest()] == winner
    hits += np.bincount(cells.column * y.levels + winner * guessed, guessed, len(hits))
    recall = hits.reshape(size, y.levels) / y.sizes
    # Noise passes if the few rows outside the largest class happen to fall next to each other.
    n, largest = len(y.values), int(y.sizes.argmax())
    has_single = np.bincount(cells.column, single) > 0
    room = np.minimum(1 - recall[:, largest] + (1 + has_single) / n, 1.0)
    chance = room ** (n - y.sizes[largest] - has_single)
    return list(map(Prediction, recall.mean(axis=1).tolist(), chance.tolist(), strict=True))


def predict_ranks(columns: Sequence[Column], ranks: Array) -> list[Prediction]:
    """R² of a numeric target's ranks, which are given about their mean."""
    cells = _Cells(columns)
    actual = ranks.take(cells.rows).ravel()
    sums = np.bincount(cells.of_row, actual)
    means, others = sums / cells.sizes, cells.sizes[cells.of_row] - 1
    between = (means[cells.below] + means[cells.above]) / 2 * cells.near
    guesses = np.where(others, (sums[cells.of_row] - actual) / others, between[cells.of_row])
    errors = np.square(actual - guesses).reshape(len(columns), -1).sum(axis=1)
    return [Prediction(max(0.0, 1 - share)) for share in (errors / np.square(ranks).sum()).tolist()]
