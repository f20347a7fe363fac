"""Spearman's and Kendall's correlation, pairwise-complete, on rows held in memory.

Each column is sorted once. Its ranks within any subset of rows then follow from counting.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import kendalltau

from prepchecks.engines.base import Array, Column
from prepchecks.engines.float_tables import table_of
from prepchecks.engines.tables import Part
from prepchecks.parallel import each
from prepchecks.stats.moments import dots
from prepchecks.stats.pair_search import Pair, PairSearch, Verdicts
from prepchecks.stats.pair_sums import Scaled, Spread, Sums

_BINS = 48


class _Ranked(NamedTuple):
    """Each row's place among the distinct finite values, from 1; 0 if missing or infinite."""

    codes: Array
    n: int

    @classmethod
    def of(cls, column: Column) -> _Ranked:
        values = column.floats()
        rows = np.isfinite(values).nonzero()[0]
        codes = np.zeros(len(values), dtype=np.int32)
        codes[rows] = np.unique(values[rows], return_inverse=True)[1] + 1
        return cls(codes, len(rows))

    def shares(self) -> Array:
        """Mid-ranks as a share of the column's values; NaN where missing."""
        return _midranks(self.codes) / max(self.n, 1)


def _midranks(codes: Array) -> Array:
    counts = np.bincount(codes, minlength=1)
    counts[0] = 0
    ranks = np.cumsum(counts) - counts / 2
    ranks[0] = np.nan
    return np.asarray(ranks.take(codes))


class _RankSearch(PairSearch):
    def __init__(self, part: Part, limit: float, overlap: int, focus: int) -> None:
        super().__init__(list(part.columns), limit, overlap, focus)
        self._n_rows = part.n_rows
        self._ranked = each(_Ranked.of, list(part.columns.values()), rows=part.n_rows)
        self._narrow()
        self._compute(self._open_pairs())

    @abstractmethod
    def _narrow(self) -> None:
        """Settle the pairs that a cheap bound can."""

    @abstractmethod
    def _coefficient(self, x: Array, y: Array) -> float:
        """The correlation of two columns' codes on their shared rows."""

    def _exact(self, pairs: Sequence[Pair]) -> list[tuple[int, float]]:
        def one(pair: Pair) -> tuple[int, float]:
            x, y = (self._ranked[at].codes for at in pair)
            shared = (np.minimum(x, y) > 0).nonzero()[0]
            r = self._coefficient(x[shared], y[shared]) if len(shared) > 1 else math.nan
            return len(shared), r

        return each(one, pairs, rows=self._n_rows)


class SpearmanSearch(_RankSearch):
    """Screens on each column's own ranks, allowing for how far a partner's gaps can move them."""

    def _narrow(self) -> None:
        shares = each(_Ranked.shares, self._ranked, rows=self._n_rows)
        self._sizes = np.array([max(column.n, 1) for column in self._ranked], dtype=float)
        columns = [Scaled(at, 0.5) for at in range(len(shares))]
        self._screen(table_of(shares, self._n_rows), columns, self._decide, np.float64)

    def _decide(self, sums: Sums, left: Array, right: Array) -> Verdicts:
        """Correlation is the cosine of an angle, and re-ranking turns each column only so far.

        Removing k rows lowers each rank by 0 to k, so on n rows the centred ranks move by at
        most k/2 · √n.
        """
        spread = Spread.of(sums, np.float64)
        low, high = spread.correlation_range()
        turn = np.zeros_like(low)
        for sizes, squares in (
            (self._sizes[left, None], spread.x - spread.x_error),
            (self._sizes[right], spread.y - spread.y_error),
        ):
            moved = (1 - sums.n / sizes) / 2 * np.sqrt(sums.n / squares)
            turn += np.where(moved < 1, np.arcsin(moved), np.pi)
        angle = math.acos(min(self.limit, 1.0))
        below = np.arccos(np.minimum(high, 1)) - turn > angle + 1e-9
        return Verdicts(below, np.arccos(np.minimum(low, 1)) + turn < angle - 1e-9)

    def _coefficient(self, x: Array, y: Array) -> float:
        # Ranks have a known mean and no gaps, so `PairMoments` would do needless work.
        a, b = (_midranks(codes)[None] - len(codes) / 2 for codes in (x, y))
        squares = dots(a, a).item() * dots(b, b).item()
        return dots(a, b).item() / math.sqrt(squares) if squares else math.nan


class KendallSearch(_RankSearch):
    """Screens on coarse tables: rows in different bins of both columns have a known order."""

    def _narrow(self) -> None:
        def binned(column: _Ranked) -> Array:
            return np.asarray(np.nan_to_num(column.shares() * _BINS + 1), dtype=np.int16)

        self._bins = each(binned, self._ranked, rows=self._n_rows)
        if self.limit > 0.75:  # a split at the median cannot prove that |tau| is below 0.75
            halves = (np.where(b > 0, b > _BINS // 2, np.nan).astype("f4") for b in self._bins)
            columns = [Scaled(at) for at in range(len(self._bins))]
            self._screen(table_of(halves, self._n_rows), columns, self._decide, np.float32)
        pairs = self._open_pairs()
        for pair, above in zip(pairs, each(self._coarse, pairs, rows=self._n_rows), strict=True):
            if above is not None:
                self._settle(pair, above)

    def _decide(self, sums: Sums, left: Array, right: Array) -> Verdicts:
        n, x, y, both = (np.asarray(a, dtype=float) for a in (sums.n, sums.x, sums.y, sums.xy))
        return self._verdicts(n, both * (n - x - y + both), (x - both) * (y - both))

    def _verdicts(self, n: Array, concordant: Array, discordant: Array) -> Verdicts:
        """From lower bounds on both kinds of row pair. Ties cannot take tau-b past these."""
        total = n * (n - 1) / 2
        high = 1 - 2 * np.minimum(concordant, discordant) / total
        low = 2 * np.maximum(concordant, discordant) / total - 1
        return Verdicts(high < self.limit - 1e-9, low > self.limit + 1e-9)

    def _coarse(self, pair: Pair) -> bool | None:
        size = _BINS + 1
        cells = self._bins[pair[0]] * size + self._bins[pair[1]]
        table = np.bincount(cells, minlength=size * size).reshape(size, size)[1:, 1:]
        earlier = table.cumsum(axis=0)[:-1].cumsum(axis=1)
        concordant = (table[1:, 1:] * earlier[:, :-1]).sum(dtype=float)
        discordant = (table[1:] * (earlier[:, -1:] - earlier)).sum(dtype=float)
        n = table.sum(dtype=float)
        below, above, _ = self._verdicts(n, concordant, discordant)
        return bool(above) if n >= self.overlap and (below or above) else None

    def _coefficient(self, x: Array, y: Array) -> float:
        if x.min() == x.max() or y.min() == y.max():
            return math.nan
        return float(kendalltau(x, y, method="asymptotic").statistic) if len(x) > 2 else math.nan
