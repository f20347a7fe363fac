"""Which pairs of columns are correlated beyond a limit: the search that all methods share.

Cheap bounds settle most pairs. Whatever they leave open is computed exactly, so a bound can
change the time taken and never the answer.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Mask
from prepchecks.engines.tables import Table
from prepchecks.labels import Label
from prepchecks.parallel import each
from prepchecks.stats.pair_sums import Scaled, Sums, pair_sums, strips, tiles

MAX_COLUMNS = 30_000
Pair = tuple[int, int]

_OPEN, _BELOW, _ABOVE, _LEFT_OUT, _UNDEFINED = range(5)
_ON_THE_LIMIT = 1e-12  # rounding must not fail a pair that is exactly on the limit


class Verdicts(NamedTuple):
    """The pairs that are surely not above the limit, surely above it, and surely without an r."""

    below: Mask
    above: Mask
    undefined: Mask | None = None


class PairSearch(ABC):
    """The verdict on every pair of some numeric columns, none of them constant.

    Args:
        labels: The columns; pairs refer to them by position.
        limit: The highest |r| that passes.
        overlap: The fewest shared rows on which a pair is judged.
        focus: Only the pairs that include one of the first `focus` columns are judged.
    """

    def __init__(self, labels: Sequence[Label], limit: float, overlap: int, focus: int) -> None:
        self.labels = list(labels)
        self.limit = limit + _ON_THE_LIMIT
        self.overlap = overlap
        self.focus = focus
        self.sampled_rows: int | None = None
        self._known: dict[Pair, float] = {}
        self._state = np.full((len(labels), len(labels)), _OPEN, dtype=np.int8)
        self._state[focus:, focus:] = _BELOW
        np.fill_diagonal(self._state, _BELOW)

    @abstractmethod
    def _exact(self, pairs: Sequence[Pair]) -> list[tuple[int, float]]:
        """Each pair's shared rows and its r, which is NaN where it is undefined."""

    def conflicts(self, places: Array) -> Mask:
        """For these columns, the symmetric matrix of the pairs above the limit."""
        found = np.zeros((len(places), len(places)), dtype=bool)
        for at, row in self._rows_reaching(_ABOVE, places):
            found[at, row == _ABOVE] = True
        return found

    def left_out(self, places: Array) -> Array:
        """For each of these columns, its pairs with too few shared rows."""
        return self._count(places, _LEFT_OUT, _LEFT_OUT)

    def unmeasured(self, places: Array) -> Array:
        """For each of these columns, its pairs that are left out or have no r on their rows."""
        return self._count(places, _LEFT_OUT, _UNDEFINED)

    def correlations(self, pairs: Sequence[Pair]) -> list[float]:
        """The exact r of these pairs, rounded so that the order of summing has no effect."""
        keys = [(min(pair), max(pair)) for pair in pairs]
        self._compute([key for key in dict.fromkeys(keys) if key not in self._known])
        return [round(max(-1.0, min(self._known[key], 1.0)), 12) for key in keys]

    def _rows_reaching(self, least: int, places: Array) -> Iterator[tuple[int, Array]]:
        """The verdicts among these columns, for each column that may have one of `least` or more.

        With the most columns the matrix takes 900 MB, so it is never copied whole.
        """
        for at in (self._state.max(axis=1)[places] >= least).nonzero()[0].tolist():
            yield at, self._state[places[at]].take(places)

    def _count(self, places: Array, least: int, most: int) -> Array:
        counts = np.zeros(len(places), dtype=np.int64)
        for at, row in self._rows_reaching(least, places):
            counts[at] = np.count_nonzero((row >= least) & (row <= most))
        return counts

    def _open_counts(self) -> Array:
        return np.array([len(row) - np.count_nonzero(row) for row in self._state], dtype=np.int64)

    def _open_pairs(self, most: float = math.inf) -> list[Pair]:
        """The open pairs, or those of the columns that have at most `most` of them."""
        counts = self._open_counts()
        chosen = counts <= most
        return [
            (min(a, b), max(a, b))
            for a in (chosen & (counts > 0)).nonzero()[0].tolist()
            for b in (self._state[a] == _OPEN).nonzero()[0].tolist()
            if a < b or not chosen[b]
        ]

    def _settle(self, pair: Pair, above: bool) -> None:
        self._state[pair] = self._state[pair[::-1]] = _ABOVE if above else _BELOW

    def _keep_open(self, tiles: Iterable[tuple[Array, Array, Mask]]) -> None:
        """Pass every pair but those marked in these tiles, each with its left and right columns."""
        self._state.fill(_BELOW)
        for left, right, marked in tiles:
            rows, columns = np.divmod(np.flatnonzero(marked), len(right))
            a, b = left[rows], right[columns]
            self._state[a, b] = self._state[b, a] = _OPEN
        np.fill_diagonal(self._state, _BELOW)

    def _compute(self, pairs: Sequence[Pair]) -> None:
        for pair, (n, r) in zip(pairs, self._exact(pairs) if pairs else (), strict=True):
            self._known[pair] = 0.0 if math.isnan(r) else r
            self._settle(pair, abs(r) > self.limit)
            if n < self.overlap:
                self._state[pair] = self._state[pair[::-1]] = _LEFT_OUT
            elif math.isnan(r):
                self._state[pair] = self._state[pair[::-1]] = _UNDEFINED

    def _screen(
        self,
        table: Table,
        columns: Sequence[Scaled],
        decide: Callable[[Sums, Array, Array], Verdicts],
        dtype: type[np.floating[Any]],
        step: int = 1,
        only: Array | None = None,
    ) -> None:
        """Settle the open pairs that `decide` is sure of, from sums over every `step`-th row.

        With `only`, which is a few of the columns, just their pairs are looked at.
        """
        places = self._open_counts().nonzero()[0]
        for left, right in tiles(places, places[places < self.focus] if only is None else only):
            others = None if left is right else [columns[at] for at in right]
            sums = pair_sums(table, [columns[at] for at in left], others, dtype, step)()
            self._judge_tile(decide, sums, left, right, all_rows=step == 1)

    def _judge_tile(
        self,
        decide: Callable[[Sums, Array, Array], Verdicts],
        sums: Sums,
        left: Array,
        right: Array,
        *,
        all_rows: bool,
    ) -> None:
        state = self._state.take(left, axis=0).take(right, axis=1)
        pieces = strips(*state.shape)
        judge = partial(self._judge_strip, decide, sums, state, left, right, all_rows)
        each(judge, pieces, rows=state.size // len(pieces))
        if left is right:  # rounding may settle a pair from one side only
            state = np.maximum(state, state.T)
        self._state[np.ix_(left, right)] = state
        if left is not right:
            self._state[np.ix_(right, left)] = state.T

    def _judge_strip(
        self,
        decide: Callable[[Sums, Array, Array], Verdicts],
        sums: Sums,
        state: Array,
        left: Array,
        right: Array,
        all_rows: bool,
        strip: slice,
    ) -> None:
        sums = sums.rows(strip)
        below, above, undefined = decide(sums, left[strip], right)
        enough = sums.n >= self.overlap
        verdict = (below & enough).view(np.int8) + (above & ~below & enough) * np.int8(_ABOVE)
        if undefined is not None:
            verdict[undefined & enough] = _UNDEFINED
        if all_rows:
            verdict += ~enough * np.int8(_LEFT_OUT)
        state[strip] += verdict * (state[strip] == _OPEN)
