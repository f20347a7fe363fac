"""Pearson correlation, pairwise-complete and exact on any number of partitions."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from prepchecks.engines.base import CHUNK_ROWS, Array
from prepchecks.engines.blocks import floats_of
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.parallel import each
from prepchecks.stats.base import measure
from prepchecks.stats.moments import ColumnMoments, Moments, PairMoments
from prepchecks.stats.pair_search import Pair, PairSearch, Verdicts
from prepchecks.stats.pair_sums import Scaled, Spread, Sums, pair_sums
from prepchecks.stats.unrelated_pairs import doubtful_pairs, proved_below

# Rough costs in nanoseconds, which only choose between equally exact routes.
_PAIR_CALL, _PAIR_ROW = 20_000, 6.0
_COLUMN_CALL, _COLUMN_ROW, _PRODUCT_ROW = 10_000, 4.0, 0.035
_SMALL_CELLS = 1 << 18
GUESSING_ROWS, _GUESSING_MARGIN, _GUESSING_OVERLAP = 2500, 0.05, 30


class PearsonSearch(PairSearch):
    """Screens on a share of the rows, then on all in float32, then in float64.

    A `survey` of a partitioned table usually settles every pair, with no pass of the search's own.
    """

    def __init__(
        self,
        table: Table,
        n_rows: int,
        moments: Mapping[Label, Moments],
        limit: float,
        overlap: int,
        focus: int,
        survey: PairSurvey | None = None,
    ) -> None:
        super().__init__(list(moments), limit, overlap, focus)
        self._table = table
        self._surveyed = survey.exact() if survey else {}
        columns = [Scaled(label, m.centre, 1 / m.norm) for label, m in moments.items()]
        # A spread at the very ends of the float range cannot be scaled; such pairs stay open.
        self._scalable = np.array([1e-290 < m.norm < 1e290 for m in moments.values()])
        small = n_rows * len(columns) < _SMALL_CELLS
        filled = [m.n / n_rows for m in moments.values()]
        dtypes: list[Any] = [np.float64] if small else [np.float32, np.float64]
        step = 1 if small else self._early_step(filled)
        if not table.partitioned:
            if not small and 2 * (1 - limit) < max(filled):  # else some rows can prove nothing
                centred = [c._replace(centre=moments[c.label].mean) for c in columns]
                self._clear_unrelated(table.gather(self.labels, None), centred, np.array(filled))
                self._screen_uncleared(columns)
        elif survey and (sums := survey.sums_of(moments)):
            places = np.arange(len(columns))
            decide = partial(self._decide, survey.dtype)
            self._judge_tile(decide, sums, places, places, all_rows=True)
            dtypes = [np.float64] if survey.dtype is np.float32 else []
        elif step > 1:
            self._screen(table, columns, self._rule_out, np.float32, step)
            self._screen_uncleared(columns)
        else:
            self._screen(table, columns, partial(self._decide, dtypes[0]), dtypes.pop(0))
        place = {label: at for at, label in enumerate(self.labels)}
        known = (
            sorted((place[a], place[b])) for a, b in self._surveyed if a in place and b in place
        )
        self._compute([(a, b) for a, b in known if a < focus])
        for dtype in dtypes:
            if self._worth_screening(n_rows):
                self._screen(table, columns, partial(self._decide, dtype), dtype)
        self._compute(self._open_pairs())

    def _early_step(self, filled: Sequence[float]) -> int:
        """The widest row step at which `_rule_out` should still settle unrelated pairs."""
        sparse = sorted(filled)[len(filled) // 10]
        return int(min(sparse / (1.2 * max(1 - self.limit, 0.01)), 32))

    def _pairs_per_column(self, n_rows: int, columns: int) -> float:
        """How many exact pairs cost as much as one column in a screen of this many columns."""
        products = _COLUMN_CALL + n_rows * (_COLUMN_ROW + _PRODUCT_ROW * min(columns, self.focus))
        return products / (_PAIR_CALL + n_rows * _PAIR_ROW)

    def _worth_screening(self, n_rows: int) -> bool:
        """Whether matrix products cost less than computing the open pairs one by one."""
        counts = self._open_counts()
        columns, pairs = int(np.count_nonzero(counts)), int(counts.sum()) // 2
        if self._table.partitioned and pairs <= 2 * columns:  # not worth reading everything again
            return False
        return pairs > columns * self._pairs_per_column(n_rows, columns)

    def _clear_unrelated(self, part: Part, columns: Sequence[Scaled], filled: Array) -> None:
        tiles = doubtful_pairs(part, columns, filled, self.focus, self.limit, self.overlap)
        self._keep_open((a, b, doubtful | ~self._trusted(a, b)) for a, b, doubtful in tiles)
        # A column with a few open pairs costs less on its own than in the next screen.
        few = self._pairs_per_column(part.n_rows, int(np.count_nonzero(self._open_counts())))
        self._compute(self._open_pairs(most=few))

    def _screen_uncleared(self, columns: Sequence[Scaled]) -> None:
        """Some rows cannot clear a nearly empty column. Its pairs alone then need all rows."""
        counts = self._open_counts()
        uncleared, n_open = (counts > len(columns) / 16).nonzero()[0], np.count_nonzero(counts)
        if 4 * len(uncleared) < n_open < counts[uncleared].sum():
            decide = partial(self._decide, np.float32)
            self._screen(self._table, columns, decide, np.float32, only=uncleared)

    def _rule_out(self, sums: Sums, left: Array, right: Array) -> Verdicts:
        below = proved_below(sums, self.limit)
        return Verdicts(below & self._trusted(left, right), np.zeros_like(below))

    def _decide(self, dtype: Any, sums: Sums, left: Array, right: Array) -> Verdicts:
        low, high = Spread.of(sums, dtype).correlation_range()
        trusted, undefined = self._trusted(left, right), None
        if dtype is np.float64:  # a column is constant on the shared rows, as rare flags are
            undefined = ((sums.xx == 0) | (sums.yy == 0)) & trusted
        return Verdicts((high < self.limit) & trusted, (low > self.limit) & trusted, undefined)

    def _trusted(self, left: Array, right: Array) -> Array:
        return np.asarray(self._scalable[left, None] & self._scalable[right])

    def _exact(self, pairs: Sequence[Pair]) -> list[tuple[int, float]]:
        named = [(self.labels[a], self.labels[b]) for a, b in pairs]
        surveyed = [self._surveyed.get(pair) or self._surveyed.get(pair[::-1]) for pair in named]
        rest = [pair for pair, known in zip(named, surveyed, strict=True) if known is None]
        computed = iter(_exact_later(self._table, rest)())
        merged = [known or next(computed) for known in surveyed]
        return [(x.n, r if x.norm and y.norm else np.nan) for x, y, r in merged]


class PairSurvey:
    """Asks the next pass for the sums of all pairs, and the exact r of those that may be too high.

    A sample tells which those are, and scales the columns, so the pass need not wait for another.
    """

    def __init__(self, table: Table, sample: Part, limit: float) -> None:
        found = measure(MemoryTable(sample), dict.fromkeys(sample.columns, ColumnMoments()))
        grown = math.sqrt(table.n_rows / sample.n_rows)
        self.columns = {
            label: Scaled(label, m.centre, 1 / (m.norm * grown or max(abs(m.centre), 1)))
            for label, m in found.items()
        }
        self.dtype: Any = np.float64 if table.n_rows * len(found) < _SMALL_CELLS else np.float32
        self._sums = pair_sums(table, list(self.columns.values()), None, self.dtype)
        self._likely = _likely_pairs(sample, {c: m for c, m in found.items() if m.norm}, limit)
        self._exact = _exact_later(table, self._likely)

    def exact(self) -> dict[tuple[Label, Label], PairMoments]:
        """The moments of the pairs that came near the limit in the sample."""
        return dict(zip(self._likely, self._exact(), strict=True))

    def sums_of(self, moments: Mapping[Label, Moments]) -> Sums | None:
        """The sums of these columns; `None` if the sample scaled one so badly that it overflows."""
        for label, found in moments.items():
            _, centre, scale = self.columns[label]
            if not (1e-6 < found.norm * scale < 1e6 and abs(found.mean - centre) * scale < 1e6):
                return None
        place = {label: at for at, label in enumerate(self.columns)}
        chosen = np.ix_(*[[place[label] for label in moments]] * 2)
        return Sums(*(matrix[chosen] for matrix in self._sums()))


def _likely_pairs(
    sample: Part, moments: Mapping[Label, Moments], limit: float
) -> list[tuple[Label, Label]]:
    """The pairs of columns that come near the limit in a sample; none if there are very many."""
    labels, near = list(moments), limit - _GUESSING_MARGIN
    if len(labels) < 2:
        return []
    table = MemoryTable(sample)
    search = PearsonSearch(table, sample.n_rows, moments, near, _GUESSING_OVERLAP, len(labels))
    conflicts = search.conflicts(np.arange(len(labels)))
    if np.count_nonzero(conflicts) > 8 * len(labels):
        return []
    return [(labels[a], labels[b]) for a, b in np.argwhere(conflicts).tolist() if a < b]


def _exact_later(
    table: Table, pairs: Sequence[tuple[Label, Label]]
) -> Callable[[], list[PairMoments]]:
    labels = {label for pair in pairs for label in pair}
    return table.reduce_later(partial(_summarise, pairs), _merge, labels) if pairs else list


def _summarise(pairs: Sequence[tuple[Label, Label]], part: Part) -> list[PairMoments]:
    def several(some: Sequence[tuple[Label, Label]]) -> list[PairMoments]:
        sides = (
            zip(*(part.columns[pair[side]].chunks() for pair in some), strict=True)
            for side in (0, 1)
        )
        chunks = zip(*sides, strict=True)
        return reduce(_merge, (PairMoments.of_rows(floats_of(x), floats_of(y)) for x, y in chunks))

    size = max(1, CHUNK_ROWS // (2 * part.n_rows + 1))
    batches = [pairs[at : at + size] for at in range(0, len(pairs), size)]
    return [found for batch in each(several, batches, rows=size * part.n_rows) for found in batch]


def _merge(first: list[PairMoments], second: list[PairMoments]) -> list[PairMoments]:
    return [a.merge(b) for a, b in zip(first, second, strict=True)]
