"""A small summary of a column's values, from which new ones can be drawn that look like them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN
from typing import Any

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.decimals import at_scale
from prepchecks.engines.times import DAY, SECOND, clock_of, nanoseconds, time_at

# A value that fewer rows have is a cell of someone's data, and is not stored.
_LEAST_COMMON = 3
_MOST_NUMBERS, _MOST_TEXTS, _MOST_QUANTILES = 200, 1000, 101
# Drawing only from common texts marks each rare one as observed, so those have to be few.
_LEAST_COVERED = 0.8
_LEAST_TAIL = 0.002
_MOSTLY = 0.9
_MOST_DIGITS = 10
_TICKS = (DAY, 3600 * SECOND, 60 * SECOND, SECOND, 10**6, 10**3, 1)


@dataclass(frozen=True)
class Distribution:
    """A column's common values with their counts, and quantiles of its other numbers or times.

    Attributes:
        n_other: How many values the quantiles stand for.
        quantiles: Those values at evenly spaced shares. They stop short of the extremes.
        digits: The digits after the point that such a number is rounded to, if any.
        tick: The nanoseconds that such a time is rounded to.
    """

    values: tuple[Any, ...]
    counts: tuple[int, ...]
    n_other: int = 0
    quantiles: tuple[Any, ...] = ()
    digits: int | None = None
    tick: int | None = None

    def __post_init__(self) -> None:
        sizes = (*self.counts, self.n_other)
        whole = all(type(size) is int and size >= 0 for size in sizes)
        if not (whole and any(sizes)) or len(self.values) != len(self.counts):
            raise ValueError("a distribution needs a count for each value")
        if self.n_other and not self.quantiles:
            raise ValueError("a distribution needs quantiles for its other values")

    def draw(self, shares: Array, kind: Kind) -> Array:
        """For each number from 0 to below 1, a value as a Python object, for a column of `kind`."""
        ranks, ends = shares * (sum(self.counts) + self.n_other), np.cumsum([0, *self.counts])
        at = ends.searchsorted(ranks, "right") - 1
        drawn: Array = np.fromiter([*self.values, None], dtype=object)[at]
        if (other := at == len(self.values)).any():
            drawn[other] = self._between((ranks[other] - ends[-1]) / self.n_other, kind)
        return drawn

    def _between(self, shares: Array, kind: Kind) -> Sequence[Any]:
        places = np.linspace(0, 1, len(self.quantiles))
        if (tick := self.tick) and (clock := clock_of(self.quantiles[0])):
            counts = np.interp(shares, places, [nanoseconds(q) / tick for q in self.quantiles])
            return [time_at(round(count) * tick, clock) for count in counts.tolist()]
        numbers = np.interp(shares, places, np.array(self.quantiles, dtype=float))
        if self.digits is None:
            return list(numbers.tolist())
        rounded = (numbers.round(self.digits) + 0.0).tolist()
        if kind is Kind.DECIMAL:
            return [at_scale(number, max(self.digits, 0), ROUND_HALF_EVEN) for number in rounded]
        return list(map(int, rounded) if self.digits <= 0 and kind is Kind.INTEGER else rounded)


def distribution_of(column: Column) -> Distribution | None:
    """The summary of a column; `None` if its values are too few or too varied to draw from."""
    if column.kind is Kind.NESTED:
        return None
    usable = np.isfinite(column.floats()) if column.kind.numeric else ~column.missing()
    column = column.take(usable.nonzero()[0]).stored()
    codes, values = column.codes()
    counts = np.bincount(codes, minlength=len(values))
    ticks = column.ticks() if column.kind is Kind.TIME else None
    ordered = ticks is not None or (column.kind.numeric and column.kind is not Kind.BOOLEAN)
    common = np.argsort(-counts, kind="stable")[: _MOST_NUMBERS if ordered else _MOST_TEXTS]
    common = common[counts[common] >= _LEAST_COMMON]
    listed = [values[at] for at in common.tolist()]
    if ticks:  # the same on every engine, whatever class it has for times
        listed = [time_at(nanoseconds(value), ticks.clock) for value in listed]
    known = tuple(listed), tuple(counts[common].tolist())
    other = (~np.isin(codes, common)).nonzero()[0]
    if not ordered or len(other) < _LEAST_COMMON:
        covered = len(common) and len(other) <= (1 - _LEAST_COVERED) * len(codes)
        return Distribution(*known) if covered or (ordered and len(common)) else None
    if ticks:
        times = ticks.counts[other].astype(object) * ticks.tick
        tick = next(tick for tick in _TICKS if np.mean(times % tick == 0) >= _MOSTLY)
        quantiles = [time_at(round(q) * tick, ticks.clock) for q in _quantiles(times // tick)]
        return Distribution(*known, len(other), tuple(quantiles), tick=tick)
    numbers = column.floats()[other]
    digits = _digits(numbers, column.dtype if column.kind is Kind.FLOAT else np.dtype(float))
    return Distribution(*known, len(other), tuple(_quantiles(numbers)), digits)


def _quantiles(values: Array) -> list[float]:
    """Evenly spaced quantiles, of which none depends on the least or the greatest value."""
    tail = min(max(1.5 / (len(values) - 1), _LEAST_TAIL), 0.5)
    shares = np.linspace(tail, 1 - tail, min(max(len(values) // 4, 2), _MOST_QUANTILES))
    return list(np.quantile(values.astype(float), shares).tolist())


def _digits(numbers: Array, dtype: np.dtype[Any]) -> int | None:
    """The fewest digits after the point that most of the numbers have; -2 stands for hundreds."""
    with np.errstate(all="ignore"):
        for digits in range(-_MOST_DIGITS, _MOST_DIGITS + 1):
            if np.mean(numbers.round(digits).astype(dtype) == numbers) >= _MOSTLY:
                return digits
    return None
