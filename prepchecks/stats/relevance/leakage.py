"""How well one column predicts the target on rows that it has not seen.

Each row is held out in turn. It is predicted from the other rows with the same value or, if its
number is unique, from the nearest ones. A label that occurs once predicts nothing, so neither
does an id.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.blocks import count_each
from prepchecks.stats.moments import PairMoments
from prepchecks.stats.random_numbers import generator
from prepchecks.stats.relevance.variables import Variable

_ROWS = 2000
_LEAST_PER_CLASS = 20
LEAST_ROWS = 10


class Prediction(NamedTuple):
    """Balanced accuracy or R² of ranks, and roughly how likely noise is to do as well."""

    score: float
    p_value: float = 0.0


class Mark(NamedTuple):
    """A value, given by a row that has it, which may tell the class `level` from all others."""

    row: int
    level: int


def choose_rows(y: Variable, seed: int) -> Array:
    """A few thousand rows in order, with as many from a rare class as from a common one."""
    rng = generator(seed)
    if not y.levels:
        return np.sort(rng.choice(len(y.values), min(len(y.values), _ROWS), replace=False))
    each_class = max(_ROWS // y.levels, _LEAST_PER_CLASS)
    order = np.argsort(y.values.astype(np.int16), kind="stable")
    members = np.split(order, y.sizes.cumsum()[:-1])
    chosen = [rng.choice(rows, min(len(rows), each_class), replace=False) for rows in members]
    return np.sort(np.concatenate(chosen))


def is_running_number(column: Column, n_rows: int, y: Variable) -> bool:
    """Whether a column is a running number, in a table of `n_rows`.

    Its values are whole and never repeat, and most follow in even steps or fill their range.
    Where rows were collected class by class such an id predicts, also once they are shuffled.
    It does not count if it is the target in other units, or its ranks in an unsorted table.
    """
    if column.kind not in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL):
        return False
    values = column.floats()
    rows = np.isfinite(values)
    present = values[rows]
    if len(present) < 0.9 * len(values) or (present % 1).any() or abs(present).max() > 2**53:
        return False
    order = present.argsort()
    steps = np.diff(present[order]).astype(np.int64)
    if not steps.all():
        return False
    steps //= np.gcd.reduce(steps)
    if steps.sum() >= 2 * n_rows and np.median(steps) > 1:
        return False
    if y.levels:
        return True
    is_rank = _monotonic(y.values[rows][order]) and not _monotonic(present)
    return not is_rank and abs(PairMoments.of(values, y.values).r) < 1 - 1e-9


def _monotonic(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _sortable(column: Column) -> Array:
    """A number for each row; infinity where it is missing."""
    if _has_order(column):
        return np.asarray(np.fmin(Variable.of(column).values.clip(-1e300, 1e300), np.inf))
    codes = column.codes()[0]
    return np.where(codes < 0, np.inf, codes)


def _has_order(column: Column) -> bool:
    return column.kind.numeric or column.kind is Kind.TIME


class ValueGroups:
    """The rows of several columns, grouped by value. A column's missing values form one group.

    The groups are numbered from the first column's lowest value to the last column's highest.

    Attributes:
        rows: For each column, its rows by ascending value.
        of_row: The group of each of those.
        sizes: The rows in each group.
        column: The column of each group.
        near: Whether a group has neighbours. If so, `below` and `above` are those.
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
        self.above[ends[np.isinf(self.values[ends - 1])] - 2] -= 2  # missing is no neighbour

    def nearest(self) -> Array:
        """The nearer of each group's neighbours."""
        down, up = (np.abs(self.values - self.values[side]) for side in (self.below, self.above))
        return np.asarray(self.above + (down <= up) * (self.below - self.above))


def predict_classes(groups: ValueGroups, y: Variable) -> list[Prediction]:
    """Balanced accuracy: every class weighs the same, however rare."""
    size = len(groups.rows)
    labels = y.values.take(groups.rows).ravel()
    single = groups.sizes == 1
    winner = labels[groups.sizes.cumsum() - 1]
    shared = np.flatnonzero(~single[groups.of_row])
    pairs, counts = np.unique(groups.of_row[shared] * y.levels + labels[shared], return_counts=True)
    group, label = np.divmod(pairs, y.levels)
    guessed = single & groups.near
    hits = np.zeros(size * y.levels)
    if len(pairs):
        opens = np.diff(group, prepend=-1) > 0
        starts, run = np.flatnonzero(opens), opens.cumsum() - 1
        weights = counts / y.sizes[label]
        best = np.maximum.reduceat(weights, starts)[run]
        leads = weights == best
        alone = leads & (np.add.reduceat(leads, starts)[run] == 1)
        rival = np.where(alone, np.maximum.reduceat(weights * ~leads, starts)[run], best)
        right = (counts - 1) / (y.sizes[label] - 1) > rival
        hits += np.bincount(groups.column[group] * y.levels + label, counts * right, len(hits))
        winner[group[starts]] = np.maximum.reduceat(np.where(alone, label, -1), starts)
    guessed &= winner[groups.nearest()] == winner
    hits += np.bincount(groups.column * y.levels + winner * guessed, guessed, len(hits))
    recall = hits.reshape(size, y.levels) / y.sizes
    # Noise passes if the few rows outside the largest class happen to fall next to each other.
    n, largest = len(y.values), int(y.sizes.argmax())
    has_single = np.bincount(groups.column, single) > 0
    room = np.minimum(1 - recall[:, largest] + (1 + has_single) / n, 1.0)
    p_value = room ** (n - y.sizes[largest] - has_single)
    return list(map(Prediction, recall.mean(axis=1).tolist(), p_value.tolist(), strict=True))


def predict_ranks(groups: ValueGroups, ranks: Array) -> list[Prediction]:
    """R² of a numeric target's ranks, which are given about their mean."""
    actual = ranks.take(groups.rows).ravel()
    sums = np.bincount(groups.of_row, actual)
    means, others = sums / groups.sizes, groups.sizes[groups.of_row] - 1
    between = (means[groups.below] + means[groups.above]) / 2 * groups.near
    guesses = np.where(others, (sums[groups.of_row] - actual) / others, between[groups.of_row])
    errors = np.square(actual - guesses).reshape(groups.rows.shape).sum(axis=1)
    return [Prediction(max(0.0, 1 - share)) for share in (errors / np.square(ranks).sum()).tolist()]


def separation(hits: Array, sizes: Array) -> Array:
    """The balanced accuracy with which having some trait, or lacking it, tells each class.

    Classes run along the last axis: `hits` of their `sizes` rows have the trait.
    """
    others, other_hits = (a.sum(axis=-1, keepdims=True) - a for a in (sizes, hits))
    return np.asarray((1 + np.abs(hits / sizes.clip(1) - other_hits / others.clip(1))) / 2)


def find_marks(groups: ValueGroups, y: Variable, limit: float) -> list[list[Mark]]:
    """For each column, the values that one class alone has or alone lacks.

    A threshold is no such mark: honest measurements often set one class apart from the rest. Nor
    is a number other than 0 that one class has, such as the tax rate of one district among many.
    """
    marks: list[list[Mark]] = [[] for _ in groups.rows]
    gaps = np.isinf(groups.values)
    common = (groups.sizes >= LEAST_ROWS) & ~gaps
    if y.levels < 3 or not common.any():
        return marks
    counted = np.flatnonzero(common | gaps)
    places = np.full(len(gaps), len(counted))
    places[counted] = np.arange(len(counted))
    pairs = places[groups.of_row] * y.levels + y.values.take(groups.rows).ravel()
    table = np.bincount(pairs, minlength=(len(counted) + 1) * y.levels).reshape(-1, y.levels)
    filled = np.tile(y.sizes, (len(marks), 1))
    filled[groups.column[gaps]] -= table[places[gaps]]
    owners, last = groups.column[common], groups.sizes.cumsum()[common] - 1
    sizes = filled[owners]
    others, all_others = sizes.sum(axis=1, keepdims=True) - sizes, len(y.values) - y.sizes
    enough = (np.minimum(sizes, others) >= LEAST_ROWS) & (2 * sizes >= y.sizes)
    enough &= 2 * others >= all_others
    hits = table[places[common]]
    lacks_it = hits * sizes.sum(axis=1, keepdims=True) < sizes * hits.sum(axis=1, keepdims=True)
    is_label = (groups.values[common] == 0) | ~groups.near[common]
    telling = enough & (lacks_it | is_label[:, None]) & (separation(hits, sizes) > limit)
    for at, level in np.argwhere(telling):
        marks[owners[at]].append(Mark(int(groups.rows.flat[last[at]]), int(level)))
    return marks


def count_marks(column: Column, rows: Sequence[int], y: Variable) -> tuple[list[Array], Array]:
    """By class: how many rows have the value of each of these rows, and how many have any."""
    numbers = _sortable(column)
    hits = [np.bincount(y.values[numbers == numbers[row]], minlength=y.levels) for row in rows]
    return hits, np.bincount(y.values[np.isfinite(numbers)], minlength=y.levels)
