"""Counts of missing values, of distinct values and of the commonest values."""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.blocks import Block, count_each
from prepchecks.engines.tables import Table
from prepchecks.labels import Label
from prepchecks.stats.base import BlockStatistic, Measure, Statistic

_SMALL_TALLY, _HEAD_ROWS = 2048, 8192


@dataclass(frozen=True)
class MissingCount(Statistic[int, int]):
    """How many cells are missing."""

    chunked, weight = False, 0.25

    def summarise(self, column: Column) -> int:
        return column.n_missing()

    def merge(self, first: int, second: int) -> int:
        return first + second


class Tally(NamedTuple):
    """The distinct values and how often each occurs. Missing values are left out."""

    values: Array | list[Any]
    counts: Array


def tally(column: Column, most: int) -> Tally | int:
    """The tally of a column that is not numeric; past `most` distinct values, only their number."""
    codes, values = column.codes()
    if len(values) > most:
        return len(values)
    return Tally(values, np.bincount(codes + 1, minlength=len(values) + 1)[1:])


def tally_sorted(
    ordered: Array, present: Sequence[int], most: Sequence[int], dtype: np.dtype[Any]
) -> list[Tally | int]:
    """Tally each of the sorted columns that `Block.in_order` gives, as `tally` would.

    Sorting may have narrowed the values to int32. They get their `dtype` back, because NumPy would
    merge int32 with another partition's uint64 as floats.
    """
    starts = np.ones((len(ordered), ordered.shape[1] + 1), dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts[:, 1:-1])
    found: list[Tally | int] = []
    for at, (n, limit) in enumerate(zip(present, most, strict=True)):
        starts[at, n] = True
        distinct = int(np.count_nonzero(starts[at, :n]))
        if distinct > limit:
            found.append(distinct)
        else:
            edges = starts[at, : n + 1].nonzero()[0]
            found.append(Tally(ordered[at].take(edges[:-1]).astype(dtype), edges[1:] - edges[:-1]))
    return found


def _merge_sorted(values: Array, counts: Array, others: Array, more: Array) -> tuple[Array, Array]:
    """Two tallies of ascending numbers as one, without sorting them again."""
    if values.dtype != others.dtype or not len(values):
        values, at = np.unique(np.append(values, others), return_inverse=True)
        return values, np.bincount(at, np.append(counts, more)).astype(np.int64)
    at = values.searchsorted(others)
    known = values[np.minimum(at, len(values) - 1)] == others
    counts, places = counts.copy(), at[~known]
    counts[at[known]] += more[known]
    return np.insert(values, places, others[~known]), np.insert(counts, places, more[~known])


def _distinct_at_least(columns: Sequence[Column], enough: int | None) -> list[int]:
    """A lower bound on each column's number of distinct values.

    Given `enough`, it sorts only as many rows as should hold more values than that.
    """
    if not columns[0].kind.numeric:
        return [len(column.codes()[1]) for column in columns]
    block = Block(columns)
    values = block.floats().astype(np.float32)  # rounding can only merge values, and sorts faster
    if block.has_floats and enough is not None:
        size, present = values.shape[1], count_each(values == values)
        needed = [int((1.1 * enough + 32) * size / n) for n in present if n > enough]
        values = values[:, : max(needed, default=0)]
    values.sort(axis=1)
    return [steps + bool(steps) for steps in count_each(values[:, 1:] > values[:, :-1])]


@dataclass(frozen=True)
class _Tallied(BlockStatistic[Tally | int, Any]):
    """A tally or, past `most` distinct values, only a lower bound on their number."""

    most: int
    chunked = False
    exact_decimals: ClassVar[bool] = False
    """Whether to count decimals by their own digits, and not by their nearest floats."""

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[_Tallied], columns: Sequence[Column]
    ) -> list[Tally | int]:
        most = statistics[0].most
        found: list[Tally | int] = [0] * len(columns)
        unsure = list(range(len(columns)))
        # A continuous column has too many values in its first rows, so it needs no full sort.
        head = 2 * most + 32
        enough: int | None = most
        while unsure and 2 * head < len(columns[0]):
            heads = [columns[at].take(slice(head)) for at in unsure]
            for at, least in zip(unsure, _distinct_at_least(heads, enough), strict=True):
                found[at] = least
            unsure = [at for at in unsure if found[at] <= most]  # type: ignore[operator]
            head, enough = 32 * head, None
        if cls.exact_decimals and unsure:
            for at in (at for at in unsure if columns[at].kind is Kind.DECIMAL):
                found[at] = tally(columns[at], most)
            unsure = [at for at in unsure if columns[at].kind is not Kind.DECIMAL]
        rest = [columns[at] for at in unsure]
        if rest and rest[0].kind.numeric:
            exact = tally_sorted(*Block(rest).in_order(), [most] * len(rest), rest[0].dtype)
        else:
            exact = [tally(column, most) for column in rest]
        for at, result in zip(unsure, exact, strict=True):
            found[at] = result
        return found

    def merge(self, first: Tally | int, second: Tally | int) -> Tally | int:
        if isinstance(first, int) or isinstance(second, int):
            return max(part for part in (first, second) if isinstance(part, int))
        values: Array | list[Any]
        if isinstance(first.values, np.ndarray) and isinstance(second.values, np.ndarray):
            values, counts = _merge_sorted(first.values, first.counts, second.values, second.counts)
        else:
            total = Counter(dict(zip(first.values, first.counts.tolist(), strict=True)))
            total.update(dict(zip(second.values, second.counts.tolist(), strict=True)))
            values, counts = list(total), np.array(list(total.values()), dtype=np.int64)
        return len(values) if len(values) > self.most else Tally(values, counts)


@dataclass(frozen=True)
class ValueCounts(_Tallied):
    """The `Tally`, or `None` for a column with more than `most` distinct values."""

    def finish(self, summary: Tally | int) -> Tally | None:
        return None if isinstance(summary, int) else summary


class Frequencies(NamedTuple):
    """The number of distinct values and the two highest counts, without missing values.

    Unless `exact`, `distinct` is a lower bound and the counts are unknown.
    """

    distinct: int
    top: int = 0
    second: int = 0
    exact: bool = False


@dataclass(frozen=True)
class TopCounts(_Tallied):
    """`Frequencies`, exact for a column with at most `most` distinct values."""

    exact_decimals = True

    def finish(self, summary: Tally | int) -> Frequencies:
        if isinstance(summary, int):
            return Frequencies(summary)
        top, second = [*np.sort(summary.counts)[:-3:-1].tolist(), 0, 0][:2]
        return Frequencies(len(summary.counts), top, second, exact=True)


@dataclass(frozen=True)
class _TopCountsUnlessVaried(TopCounts):
    """It gives only a lower bound for a column whose first values hardly repeat."""

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[_Tallied], columns: Sequence[Column]
    ) -> list[Tally | int]:
        heads = [column.take(slice(_HEAD_ROWS)) for column in columns]
        distinct = _distinct_at_least(heads, None)
        found: list[Tally | int] = list(distinct)
        rest = [
            at
            for at, (head, n) in enumerate(zip(heads, distinct, strict=True))
            if n <= max(0.9 * (len(head) - head.n_missing()), _HEAD_ROWS / 32)
        ]
        tallies = super().summarise_all(statistics, [columns[at] for at in rest]) if rest else []
        for at, result in zip(rest, tallies, strict=True):
            found[at] = result
        return found


@dataclass(frozen=True)
class _DistinctAtLeast(Statistic[Array, int]):
    """Each value sets one of `bits` bits, so there are at least as many values as set bits.

    Only the first `share` of a partition's rows is read.
    """

    bits: int
    share: float
    chunked = False

    def summarise(self, column: Column) -> Array:
        seen, half = np.zeros(self.bits, dtype=bool), np.uint64(32)
        for keys in self._keys(column.take(slice(math.ceil(self.share * len(column))))):
            keys ^= keys >> half
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys >>= half
            keys *= np.uint64(self.bits)  # scaling the top half is faster than a remainder
            keys >>= half
            seen[keys.view(np.int64)] = True
        return np.packbits(seen)

    def _keys(self, column: Column) -> Iterator[Array]:
        if not column.kind.numeric:
            texts = (str(value).encode(errors="replace") for value in column.codes()[1])
            yield np.fromiter(map(zlib.crc32, texts), dtype=np.uint64)
            return
        for chunk in column.chunks():
            yield np.add(chunk.present(), 0.0, dtype=np.float64).view(np.uint64)

    def merge(self, first: Array, second: Array) -> Array:
        return np.asarray(first | second)

    def finish(self, summary: Array) -> int:
        return int(np.count_nonzero(np.unpackbits(summary)))


type _ByLabel = dict[Label, Statistic[Any, Any]]


class _FirstCounts(NamedTuple):
    """What `frequencies` measures first, which settles nearly every column."""

    exact: _ByLabel
    likely: _ByLabel
    bits: _ByLabel


def first_counts(
    table: Table, gaps: Callable[[], Mapping[Label, int]], labels: Sequence[Label], most: int
) -> _FirstCounts:
    """Tallies of measurements would gather a good part of a table in partitions.

    For those columns, a small set of bits shows that they have too many distinct values.
    """
    if not table.partitioned or most <= _SMALL_TALLY:
        return _FirstCounts(dict.fromkeys(labels, TopCounts(most)), {}, {})
    bits: _ByLabel = {}
    for label, n_missing in gaps().items():
        kind, n_values = table.columns[label].kind, table.n_rows - n_missing
        if (kind.numeric or kind is Kind.TEXT) and n_values > 2 * most:
            bits[label] = _DistinctAtLeast(2 * most, min(3 * most / n_values, 1))
    exact: _ByLabel = {label: TopCounts(most) for label in labels if label not in bits}
    return _FirstCounts(exact, dict.fromkeys(bits, _TopCountsUnlessVaried(most)), bits)


def frequencies(first: _FirstCounts, measure: Measure, most: int) -> dict[Label, Frequencies]:
    """Each column's `Frequencies`, exact if it has at most `most` distinct values."""
    found = measure(first.likely)
    unsure = [c for c, counts in found.items() if not counts.exact and counts.distinct <= most]
    for label, least in measure({c: first.bits[c] for c in unsure}).items():
        found[label] = Frequencies(least)
    unsure = [label for label in unsure if found[label].distinct <= most]
    return found | measure(first.exact) | measure(dict.fromkeys(unsure, TopCounts(most)))


DISCRETE_VALUES = 20


def discrete_limit(n_values: int) -> int:
    """The most distinct values of a discrete column: 20, and a fifth of its values."""
    return min(DISCRETE_VALUES, n_values // 5)
