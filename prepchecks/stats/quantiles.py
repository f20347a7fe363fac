"""Exact linear quantiles of the finite values.

A whole column needs only a selection. A partitioned one takes two passes: merged sketches
bracket each rank, then the few values inside each bracket are gathered and selected from.
"""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column
from prepchecks.engines.blocks import Block, count_each, per_column
from prepchecks.engines.tables import Table
from prepchecks.labels import Label
from prepchecks.stats.base import BlockStatistic, Measure

Quantile = float | Fraction  # a fraction for integers too large for a float to tell apart
_SORT_ROWS = 8192
_SKETCH_POINTS, _LEAST_STRIDE = 1024, 32


class _Copies(NamedTuple):
    """Private copies to reorder. Once a row is sorted, its `n` finite values start at `skip`."""

    values: Array
    skip: list[int]
    n: list[int]

    @classmethod
    def of(cls, statistics: Sequence[Any], columns: Sequence[Column]) -> _Copies:
        block = Block(columns)
        spare: Array | None
        if statistics[0].around is not None:
            centres = per_column([statistic.around for statistic in statistics])
            values = spare = np.subtract(block.floats(), centres, out=block.spare)
            np.abs(values, out=values)
        elif block.has_floats:
            values, spare = block.values, block.spare
        else:
            return cls(block.gaps_last(), [0] * len(columns), block.n_present())
        # NaN becomes +inf: NumPy selects twice as fast without NaN, and filtering is slower still.
        values = np.fmin(values, np.inf, out=spare)
        skip, below = count_each(values == -np.inf), count_each(values < np.inf)
        return cls(values, skip, list(map(operator.sub, below, skip, strict=True)))


def _select(values: Array, ranks: Sequence[int]) -> dict[int, Any]:
    """The values at these ascending ranks. Reorders `values`."""
    found, done = {}, 0
    for rank in ranks:  # NumPy's fast selection takes one rank at a time
        rest = values[done:]
        if rank == done:
            found[rank] = rest.min().item()
        else:
            rest.partition(rank - done)
            found[rank], done = values.item(rank), rank + 1
    return found


def _position(share: float, n: int) -> tuple[int, int, float]:
    """The two ranks around a quantile, and its weight on the second."""
    position = share * (n - 1)
    if math.isclose(position, round(position), rel_tol=1e-15):  # 0.07 * 100 is not 7.0
        position = round(position)
    below = math.floor(position)
    return below, math.ceil(position), position - below


def _between(low: float, high: float, weight: float) -> Quantile:
    if isinstance(low, int) and max(abs(low), abs(high)) > 2**52:
        return low + (int(high) - low) * Fraction(weight)
    if math.isinf(high - low):
        return low * (1 - weight) + high * weight
    # NumPy's own two forms, so that the last bit agrees.
    return low + (high - low) * weight if weight < 0.5 else high - (high - low) * (1 - weight)


@dataclass(frozen=True)
class _InMemory(BlockStatistic[list[Quantile], list[Quantile]]):
    """The quantiles of a column that is in memory."""

    shares: tuple[float, ...]
    around: float | None
    chunked, weight = False, 4

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[_InMemory], columns: Sequence[Column]
    ) -> list[list[Quantile]]:
        copies, found = _Copies.of(statistics, columns), []
        if short := copies.values.shape[1] <= _SORT_ROWS:
            copies.values.sort(axis=1)
        for values, skip, n in zip(*copies, strict=True):
            positions = [_position(share, n) for share in statistics[0].shares if n]
            at: Any = values.item
            if not short:
                at = _select(values, sorted({skip + r for p in positions for r in p[:2]})).get
            found.append([_between(at(skip + a), at(skip + b), w) for a, b, w in positions])
        return found

    def merge(self, first: list[Quantile], second: list[Quantile]) -> list[Quantile]:
        raise NotImplementedError  # partitions are sketched and bracketed instead


class _Sketch(NamedTuple):
    """Some of the values, in any order.

    Each value of the column is counted once in `ending`, at a point that is not below it, and once
    in `starting`, at a point that is not above it. So two sketches merge by being put together.
    """

    points: Array
    ending: Array
    starting: Array

    @classmethod
    def of(cls, points: Array, up_to: Array, under: Array, n: int) -> _Sketch:
        """From ascending points; at least `up_to` values are <= each, and at most `under` are <."""
        ending, starting = up_to.copy(), n - under
        ending[1:] -= up_to[:-1]
        starting[:-1] = under[1:] - under[:-1]
        return cls(points, ending, starting)

    def ranked(self) -> tuple[Array, Array, Array, int]:
        """The reverse of `of`."""
        order = self.points.argsort()
        starting, up_to = self.starting[order], self.ending[order].cumsum()
        return self.points[order], up_to, starting.cumsum() - starting, int(starting.sum())

    def thinned(self) -> _Sketch:
        if len(self.points) <= _SKETCH_POINTS:
            return self
        points, up_to, under, n = self.ranked()
        keep = np.zeros(len(points), dtype=bool)
        keep[up_to.searchsorted(np.linspace(0, n, _SKETCH_POINTS))] = keep[-1] = True
        return self.of(points[keep], up_to[keep], under[keep], n)


def _together(sketches: Iterable[_Sketch]) -> _Sketch:
    return _Sketch(*map(np.concatenate, zip(*sketches, strict=True)))


type _Levels = dict[int, _Sketch]
"""Sketches by how often they have been thinned. Each thinning loses a little, so only two of one
level are joined, as in a balanced tree."""


@dataclass(frozen=True)
class Sketched(BlockStatistic[_Levels, "_Bracketed"]):
    """The first pass over partitions, which finds two values that enclose each quantile."""

    shares: tuple[float, ...]
    around: float | None
    chunked = False

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[Sketched], columns: Sequence[Column]
    ) -> list[_Levels]:
        copies, found = _Copies.of(statistics, columns), []
        copies.values.sort(axis=1)
        for values, skip, n in zip(*copies, strict=True):
            stride = max(n // (_SKETCH_POINTS - 2) + 1, _LEAST_STRIDE)
            ranks = np.arange(0, n and n + stride - 1, stride)
            ranks[-1:] = n - 1
            found.append({0: _Sketch.of(values[skip + ranks], ranks + 1, ranks, n)})
        return found

    def merge(self, first: _Levels, second: _Levels) -> _Levels:
        merged = dict(first)
        for level, sketch in second.items():
            while level in merged:
                sketch, level = _together([merged.pop(level), sketch]).thinned(), level + 1
            merged[level] = sketch
        return merged

    def finish(self, summary: _Levels) -> _Bracketed:
        points, up_to, under, n = _together(summary.values()).ranked()
        positions = tuple(_position(share, n) for share in self.shares if n)
        brackets = tuple(
            (
                points.item(under.searchsorted(a, "right") - 1),
                points.item(up_to.searchsorted(b + 1)),
            )
            for a, b, _ in positions
        )
        return _Bracketed(positions, brackets, self.around)


def _exactly(numbers: Sequence[Any], dtype: np.dtype[Any]) -> Array:
    """The numbers in this dtype, if it holds them. NumPy's own choice rounds large integers."""
    with suppress(OverflowError):
        if (held := per_column(numbers, dtype)).ravel().tolist() == list(numbers):
            return held
    return per_column(numbers)


_Inside = list[tuple[int, list[Array]]]  # for each bracket: values up to its start, and within it


@dataclass(frozen=True)
class _Bracketed(BlockStatistic[_Inside, list[Quantile]]):
    """The second pass, which gathers the values in each bracket and selects the quantile."""

    positions: tuple[tuple[int, int, float], ...]
    brackets: tuple[tuple[Any, Any], ...]
    around: float | None
    chunked = False

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[_Bracketed], columns: Sequence[Column]
    ) -> list[_Inside]:
        values, skip, _ = _Copies.of(statistics, columns)
        found: list[_Inside] = [[] for _ in columns]
        for brackets in zip(*(statistic.brackets for statistic in statistics), strict=True):
            low, high = (_exactly(side, values.dtype) for side in zip(*brackets, strict=True))
            before = values <= low
            inside = (values < high) > before
            within, start = values[inside], 0
            for at, (n, size) in enumerate(
                zip(count_each(before), count_each(inside), strict=True)
            ):
                found[at].append((n - skip[at], [within[start : start + size]]))
                start += size
        return found

    def merge(self, first: _Inside, second: _Inside) -> _Inside:
        return [(a[0] + b[0], a[1] + b[1]) for a, b in zip(first, second, strict=True)]

    def finish(self, summary: _Inside) -> list[Quantile]:
        results = []
        for (*ranks, weight), (low, high), (before, pieces) in zip(
            self.positions, self.brackets, summary, strict=True
        ):
            inside, places = np.concatenate(pieces), [rank - before for rank in ranks]
            found = _select(inside, sorted({at for at in places if 0 <= at < len(inside)}))
            a, b = (found.get(at, low if at < 0 else high) for at in places)
            results.append(_between(a, b, weight))
        return results


def quantiles(
    table: Table, measure: Measure, shares: tuple[float, ...], around: Mapping[Label, float | None]
) -> dict[Label, list[Quantile]]:
    """Each column's quantiles; none for a column with no finite value.

    Args:
        table: The table.
        measure: Measures it.
        shares: The quantiles, from 0 to 1.
        around: The columns. Where one has a number, its absolute distances from that are used.
    """
    if not table.partitioned:
        return measure({label: _InMemory(shares, at) for label, at in around.items()})
    sketched = measure({label: Sketched(shares, at) for label, at in around.items()})
    found = measure(second_pass(sketched))
    return {label: found.get(label, []) for label in around}


def second_pass(sketched: Mapping[Label, _Bracketed]) -> dict[Label, _Bracketed]:
    """What is left to measure, from the results of `Sketched`."""
    return {label: one for label, one in sketched.items() if one.positions}
