"""Means, spreads and the exact Pearson correlation of one pair, over finite values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Mask
from prepchecks.engines.blocks import Block, count_each, per_column
from prepchecks.stats.base import BlockStatistic

_SHRINK = 2.0**-600  # exact, and brings the squares of the largest floats into range
_DOT_ROWS = 4096


class Moments(NamedTuple):
    """A column's count, mean and spread.

    Attributes:
        centre: A typical value. Sums are taken about it, so a large offset costs no precision.
        offset: The mean's distance from the centre.
        norm: The root of the sum of squares about the mean; exactly 0 for a constant.
    """

    n: int = 0
    centre: float = 0.0
    offset: float = 0.0
    norm: float = 0.0

    @property
    def mean(self) -> float:
        """The mean."""
        return self.centre + self.offset

    @property
    def std(self) -> float:
        """The sample standard deviation."""
        return self.norm / math.sqrt(self.n - 1) if self.n > 1 else 0.0


def zero_unless(values: Array, keep: Mask) -> None:
    """Zero the other cells in place. Multiplying the bits clears NaN and has no branches."""
    bits = values.view(f"i{values.itemsize}")
    np.multiply(bits, keep, out=bits)


def dots(a: Array, b: Array) -> Array:
    """The dot product of each pair of rows.

    The pieces are too short for BLAS to use threads, whose number could change the last bit.
    """
    size, whole = len(a), a.shape[1] - a.shape[1] % _DOT_ROWS if a.shape[1] > _DOT_ROWS else 0
    rest: Array = (a[:, None, whole:] @ b[:, whole:, None]).ravel()
    if not whole:
        return rest
    left, right = (x[:, :whole].reshape(len(x), -1, _DOT_ROWS) for x in (a, b))
    return np.asarray((left[:, :, None] @ right[..., None]).reshape(size, -1).sum(axis=1) + rest)


def _typical(values: Array, valid: Mask, n: int) -> float:
    step = max(1, n // 16)
    sample = values[::step][valid[::step]]
    sample.sort()
    return float(sample.item(len(sample) // 2) if len(sample) else values.item(valid.argmax()))


class Deviations(NamedTuple):
    """Each value minus its column's centre, or 0 where it is not valid.

    A column whose squares would overflow or underflow is multiplied by its factor in `units`.
    """

    moments: list[Moments]
    values: Array
    units: list[float]

    @classmethod
    def of(cls, values: Array, valid: Mask, block: Block | None = None) -> Deviations:
        """From a float64 matrix with a row for each column. It may overwrite their `block`."""
        counts = count_each(valid)
        rows = zip(values, valid, counts, strict=True)
        centres = [_typical(row, good, n) if n else 0.0 for row, good, n in rows]
        centred = np.subtract(values, per_column(centres), out=block.spare if block else None)
        if min(counts) < values.shape[1]:
            zero_unless(centred, valid)
        squares, units = dots(centred, centred).tolist(), [1.0] * len(values)
        for at, row in enumerate(centred):
            if not 1e-250 < squares[at] < 1e250 and row.any():
                units[at] = unit = _SHRINK if squares[at] > 1 else 1 / _SHRINK
                original = block.columns[at].floats() if block else values[at]
                row[:] = np.where(valid[at], original * unit - centres[at] * unit, 0.0)
                squares[at] = dots(row[None], row[None]).item()
        sums = zip(counts, centres, centred.sum(axis=1).tolist(), squares, units, strict=True)
        return cls([_moments(*found) for found in sums], centred, units)


def _moments(n: int, centre: float, total: float, squares: float, unit: float) -> Moments:
    if not n:
        return Moments()
    norm = math.sqrt(max(squares - total * total / n, 0.0))
    return Moments(n, centre, total / n / unit, norm / unit)


def _shift(first: Moments, second: Moments) -> float:
    """The distance between two means, weighted as it enters their joint sum of squares."""
    distance = (second.centre - first.centre) + (second.offset - first.offset)
    return distance * math.sqrt(first.n * second.n / (first.n + second.n))


def _merge(first: Moments, second: Moments) -> Moments:
    if not first.n or not second.n:
        return first if first.n else second
    n, shift = first.n + second.n, _shift(first, second)
    offset = first.offset + shift * math.sqrt(second.n / (first.n * n))
    return Moments(n, first.centre, offset, math.hypot(first.norm, second.norm, shift))


@dataclass(frozen=True)
class ColumnMoments(BlockStatistic[Moments, Moments]):
    """The `Moments` of a numeric column."""

    weight = 2

    @classmethod
    def summarise_all(cls, statistics: Sequence[Any], columns: Sequence[Column]) -> list[Moments]:
        block = Block(columns)
        values = block.floats()
        return Deviations.of(values, np.isfinite(values), block).moments

    def merge(self, first: Moments, second: Moments) -> Moments:
        return _merge(first, second)


class PairMoments(NamedTuple):
    """Two columns over the rows that they share. `r` is 0 where it is undefined."""

    x: Moments = Moments()
    y: Moments = Moments()
    r: float = 0.0

    @classmethod
    def of(cls, x: Array, y: Array) -> PairMoments:
        """Summarise two float64 arrays."""
        return cls.of_rows(x[None], y[None])[0]

    @classmethod
    def of_rows(cls, x: Array, y: Array) -> list[PairMoments]:
        """Summarise each pair of rows of two float64 matrices."""
        valid = np.isfinite(x) & np.isfinite(y)
        dx, dy = Deviations.of(x, valid), Deviations.of(y, valid)
        products, found = dots(dx.values, dy.values).tolist(), []
        for a, b, x_unit, y_unit, product in zip(
            dx.moments, dy.moments, dx.units, dy.units, products, strict=True
        ):
            product -= a.n * (a.offset * x_unit) * (b.offset * y_unit)
            r = product / (a.norm * x_unit) / (b.norm * y_unit) if a.norm and b.norm else 0.0
            found.append(cls(a, b, r))
        return found

    def merge(self, other: PairMoments) -> PairMoments:
        """The summary of both sets of rows."""
        if not self.x.n or not other.x.n:
            return self if self.x.n else other
        x, y = _merge(self.x, other.x), _merge(self.y, other.y)
        if not x.norm or not y.norm:
            return PairMoments(x, y)
        r = _shift(self.x, other.x) / x.norm * (_shift(self.y, other.y) / y.norm)
        r += sum(part.r * (part.x.norm / x.norm) * (part.y.norm / y.norm) for part in (self, other))
        return PairMoments(x, y, r)
