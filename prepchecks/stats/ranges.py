"""Bounds on a column: rounding them to a dtype, and finding the values outside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind, Mask
from prepchecks.engines.blocks import Block, count_each, per_column
from prepchecks.engines.tables import Part
from prepchecks.stats.base import BlockStatistic

EXAMPLES = 3


def _inward_integer(bound: float | Fraction, up: bool) -> int:
    if isinstance(bound, float) and abs(bound - round(bound)) < 1e-9:
        return round(bound)  # rounding noise must not push out a value that is on the bound
    return math.ceil(bound) if up else math.floor(bound)


def _inward_float(bound: float | Fraction, dtype: np.dtype[Any], up: bool) -> float:
    nearest = dtype.type(bound)
    if float(nearest) < bound if up else float(nearest) > bound:
        nearest = np.nextafter(nearest, dtype.type(np.inf if up else -np.inf))
    return float(nearest)


def _limits(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.kind == "f":
        return float(np.finfo(dtype).min), float(np.finfo(dtype).max)
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


def round_inward(low: Any, high: Any, dtype: np.dtype[Any]) -> tuple[float, float]:
    """The widest finite range of `dtype` within the bounds; low is above high if there is none."""
    least, most = _limits(dtype)
    if low > most or high < least:
        return 1, 0
    low, high = max(low, least), min(high, most)
    if dtype.kind == "f":
        return _inward_float(low, dtype, up=True), _inward_float(high, dtype, up=False)
    return _inward_integer(low, up=True), _inward_integer(high, up=False)


def outside_mask(column: Column, low: float, high: float, values: Array | None = None) -> Mask:
    """Which values lie outside. A missing one never does; an infinity always does."""
    values = column.numbers() if values is None else values
    low, high = round_inward(low, high, values.dtype)
    outside: Mask = values < low
    outside |= values > high
    return outside if column.kind is Kind.FLOAT else outside & ~column.missing()


class Outliers(NamedTuple):
    """What lies outside a column's bounds.

    Attributes:
        least: The smallest finite value, or +inf if there is none.
        most: The largest finite value, or -inf.
        examples: The first few outliers, as (row label, value).
    """

    n_rows: int = 0
    n: int = 0
    least: float = math.inf
    most: float = -math.inf
    examples: tuple[tuple[Any, Any], ...] = ()
    infinite: bool = False
    located: bool = False


def extremes(values: Array) -> tuple[float, float]:
    """The smallest and the largest finite value, as `Outliers` has them."""
    finite = values[np.isfinite(values)]
    return (finite.min().item(), finite.max().item()) if len(finite) else (math.inf, -math.inf)


def _first_few(outside: Mask, values: Array) -> Iterator[tuple[tuple[int, float], ...]]:
    """The row and value of each column's first outliers, which it clears from `outside`.

    A column with too few outliers gets filler at the end, for the caller to cut off.
    """
    columns, found = np.arange(len(values)), []
    for _ in range(EXAMPLES):
        rows = outside.argmax(axis=1)
        outside[columns, rows] = False
        found.append(zip(rows.tolist(), values[columns, rows].tolist(), strict=True))
    return zip(*found, strict=True)


@dataclass(frozen=True)
class Outside(BlockStatistic[Outliers, Outliers]):
    """The `Outliers` of a numeric column."""

    low: Any
    high: Any

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[Outside], columns: Sequence[Column]
    ) -> list[Outliers]:
        block = Block(columns)
        values, n_rows = block.values, len(columns[0])
        if not n_rows:
            return [Outliers()] * len(columns)
        low, high = zip(
            *(round_inward(s.low, s.high, values.dtype) for s in statistics), strict=True
        )
        outside = values < per_column(low, values.dtype)
        outside |= values > per_column(high, values.dtype)
        if block.gaps is not None:
            outside &= ~block.gaps
        counts, examples = count_each(outside), _first_few(outside, values)
        least, most = (extreme.reduce(values, axis=1).tolist() for extreme in (np.fmin, np.fmax))
        found = []
        for at, (n, first, *ends) in enumerate(zip(counts, examples, least, most, strict=True)):
            infinite = math.isinf(ends[0]) or math.isinf(ends[1])
            if infinite or math.isnan(ends[0]) or block.gaps is not None:
                ends[:] = extremes(columns[at].present())
            found.append(Outliers(n_rows, n, ends[0], ends[1], first[:n], infinite))
        return found

    def merge(self, first: Outliers, second: Outliers) -> Outliers:
        later = second.examples
        if not second.located:
            later = tuple((first.n_rows + row, value) for row, value in later)
        return Outliers(
            first.n_rows + second.n_rows,
            first.n + second.n,
            min(first.least, second.least),
            max(first.most, second.most),
            (first.examples + later)[:EXAMPLES],
            first.infinite or second.infinite,
            first.located,
        )

    def locate(self, summary: Outliers, part: Part) -> Outliers:
        examples = tuple((part.row_label(row), value) for row, value in summary.examples)
        return Outliers(*summary[:4], examples, summary.infinite, located=True)
