"""Bounds on decimals and on times, whose values floats cannot tell apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prepchecks.engines.base import Column, Kind, Mask
from prepchecks.engines.decimals import as_decimal, scale_of
from prepchecks.engines.times import Clock, Ticks, clock_of, nanoseconds
from prepchecks.stats.base import Statistic
from prepchecks.stats.ranges import EXAMPLES, Outliers, Outside, extremes

EXACT = frozenset({Kind.DECIMAL, Kind.TIME})
"""The kinds that this module compares with their bounds."""


def position(bound: Any) -> Any:
    """A bound as a number to compare: a time in nanoseconds, and a number as it is."""
    return bound if clock_of(bound) is None else nanoseconds(bound)


def clock_between(low: Any, high: Any) -> Clock | None:
    """The clock of two bounds, of which one may be open; `None` for numbers."""
    return clock_of(low) or clock_of(high)


def ticks_within(low: Any, high: Any, ticks: Ticks) -> tuple[Any, Any]:
    """Two bounds on times as counts of ticks, rounded inward. An open side stays infinite."""
    return (
        -(-nanoseconds(low) // ticks.tick) if clock_of(low) else low,
        nanoseconds(high) // ticks.tick if clock_of(high) else high,
    )


def beyond(column: Column, low: Any, high: Any) -> tuple[Mask, Mask]:
    """Which decimals or times lie below the bounds, and which above. An infinity always does."""
    if column.kind is Kind.DECIMAL:
        return _decimals_beyond(column, low, -1), _decimals_beyond(column, high, 1)
    present = ~column.missing()
    if not present.any() or (ticks := column.stored().ticks()) is None:
        return np.zeros_like(present), np.zeros_like(present)
    first, last = ticks_within(low, high, ticks)
    return (ticks.counts < first) & present, (ticks.counts > last) & present


def _decimals_beyond(column: Column, bound: Any, side: int) -> Mask:
    values, nearest = column.numbers(), float(bound)
    if math.isinf(nearest):
        return np.asarray(values == nearest)
    found = values > nearest if side > 0 else values < nearest
    # Rounding keeps the order, so only the values that round to the bound are in doubt.
    if len(ties := (values == nearest).nonzero()[0]):
        codes, distinct = column.take(ties).codes()
        exact = as_decimal(bound)
        found[ties] = np.array([as_decimal(v).compare(exact) == side for v in distinct])[codes]
    return found


@dataclass(frozen=True)
class OutsideExactly(Outside):
    """The `Outliers` of decimals or of times. The extremes of times are in nanoseconds."""

    @classmethod
    def summarise_all(
        cls, statistics: Sequence[Outside], columns: Sequence[Column]
    ) -> list[Outliers]:
        return [_outliers(c, s.low, s.high) for s, c in zip(statistics, columns, strict=True)]


def _outliers(column: Column, low: Any, high: Any) -> Outliers:
    present = ~column.missing()
    if not present.any():
        return Outliers(len(column))
    rows = np.logical_or(*beyond(column, low, high)).nonzero()[0]
    codes, values = column.take(rows[:EXAMPLES]).codes()
    examples = tuple((int(row), values[code]) for row, code in zip(rows, codes, strict=False))
    ticks = column.stored().ticks() if column.kind is Kind.TIME else None
    if ticks is None:
        numbers = column.present()
        infinite = bool(np.isinf(numbers).any())
        return Outliers(len(column), len(rows), *extremes(numbers), examples, infinite)
    least, most = (int(end(ticks.counts[present])) * ticks.tick for end in (np.min, np.max))
    return Outliers(len(column), len(rows), least, most, examples)


@dataclass(frozen=True)
class Scale(Statistic[int, int]):
    """The scale of a decimal column's dtype or, for Python objects, their largest scale."""

    def summarise(self, column: Column) -> int:
        stored = column.stored()
        if stored.scale is not None:
            return stored.scale
        return max(map(scale_of, stored.objects()), default=0)

    def merge(self, first: int, second: int) -> int:
        return max(first, second)


@dataclass(frozen=True)
class Clocks(Statistic[frozenset[Clock | None], Clock | None]):
    """The clock of a column of times; `None` for periods, or for a mixture of clocks."""

    def summarise(self, column: Column) -> frozenset[Clock | None]:
        if column.missing().all():
            return frozenset()
        ticks = column.stored().ticks()
        return frozenset({None if ticks is None else ticks.clock})

    def merge(
        self, first: frozenset[Clock | None], second: frozenset[Clock | None]
    ) -> frozenset[Clock | None]:
        return first | second

    def finish(self, summary: frozenset[Clock | None]) -> Clock | None:
        return next(iter(summary)) if len(summary) == 1 else None
