"""Pairwise-complete sums for many columns at once, from matrix products, with error bounds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Mask
from prepchecks.engines.blocks import floats_of, per_column
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.parallel import each
from prepchecks.stats.moments import zero_unless

TILE_COLUMNS = 2560
_BLOCK_CELLS = 1 << 24
_BLOCK_ROWS = 1 << 13  # rows in one product; its rounding error grows with this
_GATHER_ROWS = 1 << 16
_READ_CELLS = 1 << 17
_STRIP_CELLS = 1 << 16
# Beside one huge value, the other values' squares would underflow and the column would seem
# constant. So each deviation grows by this much, which is far below the error in `Spread`.
_LEAST_DEVIATION = 1e-150


class Scaled(NamedTuple):
    """A column as it enters the products: (value - centre) * scale."""

    label: Label
    centre: float = 0.0
    scale: float = 1.0


class Sums(NamedTuple):
    """For each pair of a left (x) and a right (y) column, sums over the rows that both have."""

    n: Array
    x: Array
    y: Array
    xx: Array
    yy: Array
    xy: Array

    def merge(self, other: Sums) -> Sums:
        """The sums over both sets of rows."""
        return Sums(*(np.add(a, b, dtype=np.float64) for a, b in zip(self, other, strict=True)))

    def rows(self, rows: slice) -> Sums:
        """The sums of some of the left columns."""
        return Sums(*(matrix[rows] for matrix in self))


class Spread(NamedTuple):
    """Centred sums of squares and the absolute co-moment, each with a bound on its error."""

    x: Array
    y: Array
    xy: Array
    x_error: Array
    y_error: Array
    xy_error: Array

    @classmethod
    def of(cls, sums: Sums, dtype: type[np.floating[Any]]) -> Spread:
        """Centre sums that were multiplied in `dtype`."""
        info = np.finfo(dtype)
        # The worst case of summing a block one by one, for each of the three terms in a moment.
        error = 2 * (_BLOCK_ROWS + 64) * float(info.eps)
        floor = float(info.tiny) ** 0.4  # below it, products of two moments could underflow
        n = np.maximum(sums.n, 1)
        x_mean = sums.x / n
        x_error, y_error = error * sums.xx + floor, error * sums.yy + floor
        return cls(
            sums.xx - x_mean * sums.x,
            sums.yy - sums.y * sums.y / n,
            np.abs(sums.xy - x_mean * sums.y),
            x_error,
            y_error,
            np.sqrt(x_error * y_error),
        )

    def correlation_range(self) -> tuple[Array, Array]:
        """Bounds on |r|: 0 and infinity where a column may be constant on the shared rows."""
        least = np.maximum(self.x - self.x_error, 0) * np.maximum(self.y - self.y_error, 0)
        most = (self.x + self.x_error) * (self.y + self.y_error)
        low = (self.xy - self.xy_error) / np.sqrt(most) * (least > 0)
        return low, (self.xy + self.xy_error) / np.sqrt(least)


def _groups(places: Array) -> list[Array]:
    return np.array_split(places, -(-len(places) // TILE_COLUMNS)) if len(places) else []


def tiles(places: Array, focused: Array) -> list[tuple[Array, Array]]:
    """Tiles of bounded size that cover every pair of `places` with a member in `focused`.

    A tile on the diagonal holds the same array twice.
    """
    groups = _groups(places)
    if 4 * len(focused) < len(places):
        return [(left, right) for left in _groups(focused) for right in groups]
    return [(left, right) for at, left in enumerate(groups) for right in groups[at:]]


def strips(n_left: int, n_right: int) -> list[slice]:
    """The left columns of a tile, in strips whose arithmetic stays in cache."""
    size = max(1, _STRIP_CELLS // n_right)
    return [slice(at, at + size) for at in range(0, n_left, size)]


def pair_sums(
    table: Table,
    left: Sequence[Scaled],
    right: Sequence[Scaled] | None,
    dtype: type[np.floating[Any]],
    step: int = 1,
) -> Callable[[], Sums]:
    """A function that gives the sums over every `step`-th row, from the table's next pass.

    With no `right`, the left columns meet each other.
    """
    labels = [column.label for column in (*left, *(right or ()))]
    return table.reduce_later(partial(_summarise, left, right, dtype, step), Sums.merge, labels)


class _Block(NamedTuple):
    """Scaled values, with 0 where missing. Complete columns share the first mask, of all ones."""

    values: Array
    masks: Array
    mask_of: Array


def read_scaled(
    part: Part, columns: Sequence[Scaled], rows: range | Array, dtype: Any
) -> tuple[Array, Mask]:
    """A row of scaled values for each column, with 0 where they are not finite, and its mask."""
    values = np.empty((len(columns), len(rows)), dtype=dtype)
    valid = np.empty(values.shape, dtype=bool)
    taken = slice(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows

    def read(some: slice) -> None:
        labels, centres, scales = zip(*columns[some], strict=True)
        floats = floats_of([part.columns[label].take(taken) for label in labels])
        deviations = floats - per_column(centres)
        np.multiply(deviations, per_column(scales), out=values[some], casting="same_kind")
        if dtype is np.float64:
            values[some] += np.sign(deviations, out=deviations) * _LEAST_DEVIATION
        if not np.isfinite(values[some], out=valid[some]).all():
            zero_unless(values[some], valid[some])

    size = max(1, _READ_CELLS // max(len(rows), 1))
    each(read, [slice(at, at + size) for at in range(0, len(columns), size)], rows=size * len(rows))
    return values, valid


def _gather(part: Part, columns: Sequence[Scaled], rows: range, dtype: Any) -> _Block:
    values, valid = read_scaled(part, columns, rows, dtype)
    incomplete = ~valid.all(axis=1)
    masks = np.ones((1 + np.count_nonzero(incomplete), len(rows)), dtype=dtype)
    if incomplete.any():
        masks[1:] = valid[incomplete]
    return _Block(values, masks, np.cumsum(incomplete) * incomplete)


def _product(a: Array, b: Array) -> Array:
    total: Array = a[:, :_BLOCK_ROWS] @ b[:, :_BLOCK_ROWS].T
    for at in range(_BLOCK_ROWS, a.shape[1], _BLOCK_ROWS):
        rows = slice(at, at + _BLOCK_ROWS)
        total = np.add(total, a[:, rows] @ b[:, rows].T, dtype=np.float64)
    return total


def _masked(block: _Block, other: _Block) -> tuple[Array, Array]:
    """Sums and sums of squares over the other's rows. Squares the values in place."""
    sums = _product(block.values, other.masks).take(other.mask_of, axis=1)
    np.square(block.values, out=block.values)
    return sums, _product(block.values, other.masks).take(other.mask_of, axis=1)


def _summarise(
    left: Sequence[Scaled], right: Sequence[Scaled] | None, dtype: Any, step: int, part: Part
) -> Sums:
    rows = range(0, part.n_rows, step)
    size = min(_BLOCK_CELLS // (len(left) + len(right or ())), _GATHER_ROWS)
    total = None
    for start in range(0, max(len(rows), 1), size):
        a = _gather(part, left, rows[start : start + size], dtype)
        b = a if right is None else _gather(part, right, rows[start : start + size], dtype)
        n = _product(a.masks, b.masks).take(a.mask_of, axis=0).take(b.mask_of, axis=1)
        xy = _product(a.values, b.values)
        x, xx = _masked(a, b)
        y, yy = (x, xx) if right is None else _masked(b, a)
        sums = Sums(n, x, y.T, xx, yy.T, xy)
        total = sums if total is None else total.merge(sums)
    assert total is not None
    return total
