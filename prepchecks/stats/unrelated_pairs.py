"""Proof, from some of a table's rows, that most pairs of columns are below a correlation limit.

The fuller two columns are, the fewer rows the proof needs. So columns are grouped by how full they
are, and each pair of groups multiplies only as many rows as it needs. The rows that are read change
how many pairs are cleared, and never whether a cleared pair is truly below the limit.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import batched, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Mask, Rows
from prepchecks.engines.blocks import count_each
from prepchecks.engines.tables import Part
from prepchecks.parallel import each_product
from prepchecks.stats.pair_sums import Scaled, Spread, Sums, read_scaled, strips
from prepchecks.stats.random_numbers import generator

_LEAST_GROUP, _LARGEST_GROUP = 32, 768
_FILL_WITHIN_GROUP = 0.1
_LARGEST_SHARE = 0.55  # beyond it, reading all rows costs little more and settles every pair
_LONGEST_RUN = 256
_TILES_AT_ONCE = 128
_MARGINS = (8, 30)  # of a first and a second try, in units of 1 / √(shared rows)
_BLOCK_ROWS = 2048  # fewer than `Spread` allows for, so that the factors stay in cache
_MOST_LOSS = 0.35  # of the spread, which bounds on the means may cost; they halve the products
_RETRIED_SHARE = 0.05  # with more, matrix products on all rows cost less than pair after pair


def proved_below(sums: Sums, limit: float) -> Mask:
    """The pairs that sums over some rows, in float32, prove to be below the limit on all rows.

    Standardised over their shared rows, two columns lie at a squared distance of 2(1 - |r|),
    and some rows can only show part of that. The columns here are scaled by their whole
    spread, so standardising would stretch them by a, b >= 1. The distance seen is then
    a²·xx + b²·yy - 2ab·xy >= a²(xx - xy) + b²(yy - xy), which is least at a = b = 1 as long
    as neither bracket is negative.
    """
    spread = Spread.of(sums, np.float32)
    shared = spread.xy + spread.xy_error
    x, y = spread.x - spread.x_error - shared, spread.y - spread.y_error - shared
    return np.asarray((np.minimum(x, y) >= 0) & (x + y > 2 * (1 - limit) + 1e-5))


def doubtful_pairs(
    part: Part, columns: Sequence[Scaled], filled: Array, focus: int, limit: float, overlap: int
) -> Iterator[tuple[Array, Array, Mask]]:
    """Groups of columns, two at a time, with their pairs that are not proved to pass.

    Args:
        part: The whole table.
        columns: Each scaled by its whole spread, and best centred on its mean.
        filled: The share of each column's rows that hold a finite value.
        focus: Only the pairs that include one of the first `focus` columns are looked at.
        limit: The highest |r| that passes.
        overlap: The fewest shared rows on which a pair is judged.
    """
    places = np.arange(len(columns))
    groups = _by_fill(places[:focus], filled) + _by_fill(places[focus:], filled)
    # A few emptier columns do not set the rows for their whole group; later screens take them.
    fills = [float(filled[group[len(group) // 10]]) for group in groups]
    tiles = [
        (a, b)
        for a, b in combinations_with_replacement(range(len(groups)), 2)
        if groups[a][0] < focus
    ]
    needed = {(a, b): _rows_needed(fills[a], fills[b], limit, part.n_rows) for a, b in tiles}
    tries = {tile: n for tile, n in needed.items() if n.first <= _LARGEST_SHARE * part.n_rows}
    most = {
        at: max(max(n.first, n.second) for tile, n in tries.items() if at in tile)
        for at in set().union(*tries)
    }
    rows = _scattered_rows(part.n_rows, max(most.values(), default=0))
    samples = {
        at: _Sample(*read_scaled(part, [columns[c] for c in groups[at]], rows[:n], np.float32))
        for at, n in most.items()
    }

    def passes(sums: Sums) -> Mask:
        return proved_below(sums, limit) & (sums.n >= overlap)

    def of_tile(tile: tuple[int, int]) -> tuple[Array, Array, Mask]:
        a, b = tile
        doubtful = np.ones((len(groups[a]), len(groups[b])), dtype=bool)
        if tile in tries:
            _clear(doubtful, samples[a], samples[b], passes, tries[tile])
        return groups[a], groups[b], doubtful

    cost = {(a, b): len(groups[a]) * len(groups[b]) * needed[a, b].first for a, b in tiles}
    tiles.sort(key=lambda tile: -cost[tile])  # so that the threads end together
    for batch in batched(tiles, _TILES_AT_ONCE, strict=False):
        yield from each_product(of_tile, batch, products=sum(cost[tile] for tile in batch))


def _by_fill(places: Array, filled: Array) -> list[Array]:
    """Groups of columns that are about as full as each other, the emptiest first."""
    places = places[np.argsort(filled[places], kind="stable")]
    fills, starts = filled[places].tolist(), [0]
    for at, fill in enumerate(fills):
        size, least = at - starts[-1], fills[starts[-1]]
        differs = fill > least + _FILL_WITHIN_GROUP or least < fill == 1
        if size == _LARGEST_GROUP or (differs and min(size, len(fills) - at) >= _LEAST_GROUP):
            starts.append(at)
    return np.split(places, starts[1:]) if fills else []


class _Tries(NamedTuple):
    """The rows of the first and the second try, and whether the first uses `_bounded_sums`."""

    first: int
    second: int
    bounded: bool


def _rows_needed(x_fill: float, y_fill: float, limit: float, n_rows: int) -> _Tries:
    """The rows on which `proved_below` should clear most unrelated pairs, and nearly all.

    On a share s of the rows, x shows about s·y_fill of its spread where y has a value, and y shows
    s·x_fill. A margin covers chance, which matters more the fewer rows the two have in common.
    Bounded sums show less of the spread, so they get more rows.
    """
    rows = n_rows * 2 * max(1 - limit, 0.02) / (x_fill + y_fill)
    chance = 1 / math.sqrt(rows * x_fill * y_fill)
    first, second = (rows * (1.02 + k * chance) for k in _MARGINS)
    gaps = 2 - x_fill - y_fill
    loss = gaps**2 / ((1 - gaps) * (2 - gaps)) if gaps < 1 else 1
    bounded = loss < _MOST_LOSS and first / (1 - loss) <= _LARGEST_SHARE * n_rows
    first /= 1 - loss * bounded
    return _Tries(min(math.ceil(first), n_rows), min(math.ceil(second), n_rows), bounded)


def _scattered_rows(n_rows: int, count: int) -> Array:
    """Distinct rows, of which any first few come from all over the table. Runs are read faster."""
    run = max(1, min(n_rows // 1000, _LONGEST_RUN))
    starts = generator(0).permutation(-(-n_rows // run))[: count // run + 2] * run
    rows = (starts[:, None] + np.arange(run)).ravel()
    return np.asarray(rows[rows < n_rows][:count])


class _Sample(NamedTuple):
    """Some rows of a group: scaled values with 0 where missing, and where they are not missing."""

    values: Array
    valid: Mask

    def factors(self, columns: Rows, rows: slice) -> tuple[Array, Array, Array]:
        """The values, their squares and their masks. Complete columns need only one mask."""
        values, valid = self.values[columns, rows], self.valid[columns, rows]
        return values, np.square(values), (valid[:1] if valid.all() else valid).astype(np.float32)

    def totals(self, n_rows: int) -> tuple[Array, Array, Array]:
        """Each column's gaps, the size of its sum, and its squares with room for all rounding."""
        values = self.values[:, :n_rows]
        gaps = n_rows - np.array(count_each(self.valid[:, :n_rows]))
        squares = np.einsum("ij,ij->i", values, values, dtype=np.float64)
        return gaps, np.abs(values.sum(axis=1, dtype=np.float64)), 1.001 * squares + 1e-30


def _clear(
    doubtful: Mask,
    left: _Sample,
    right: _Sample,
    passes: Callable[[Sums], Mask],
    tries: _Tries,
) -> None:
    """Try every pair on the `first` rows, and then the few that are left on the `second` rows."""
    first, second, bounded = tries
    if bounded:
        sums = _bounded_sums(left, right, first)
    else:
        sums = _in_blocks(partial(_every_pair, left, right), first)
    for strip in strips(*doubtful.shape):
        doubtful[strip] = ~passes(sums.rows(strip))
    if left is right:
        doubtful[:] = np.triu(doubtful, 1)
    if np.count_nonzero(doubtful) <= _RETRIED_SHARE * doubtful.size:
        a, b = np.divmod(np.flatnonzero(doubtful), doubtful.shape[1])
        for some in strips(len(a), min(second, _BLOCK_ROWS)):
            sums = _in_blocks(partial(_these_pairs, left, right, a[some], b[some]), second)
            doubtful[a[some], b[some]] = ~passes(sums)


def _blocks(n_rows: int) -> list[slice]:
    return [slice(at, min(at + _BLOCK_ROWS, n_rows)) for at in range(0, n_rows, _BLOCK_ROWS)]


def _in_blocks(sums_of: Callable[[slice], Sums], n_rows: int) -> Sums:
    return reduce(Sums.merge, map(sums_of, _blocks(n_rows)))


def _bounded_sums(left: _Sample, right: _Sample, n_rows: int) -> Sums:
    """Three sums from products, and the other three at their worst for `proved_below`.

    The sum of x over the shared rows differs from its whole sum by the values in y's k gaps. By
    Cauchy and Schwarz, that is at most the root of k times their squares, which are known.
    """
    xx = yy = xy = np.zeros((len(left.values), len(right.values)))
    for rows in _blocks(n_rows):
        x, x_squares, has_x = left.factors(slice(None), rows)
        y, y_squares, has_y = (
            (x, x_squares, has_x) if left is right else right.factors(slice(None), rows)
        )
        xx, xy = xx + x_squares @ has_y.T, xy + x @ y.T
        yy = xx.T if left is right else yy + has_x @ y_squares.T
    (x_gaps, x_sum, x_all), (y_gaps, y_sum, y_all) = left.totals(n_rows), right.totals(n_rows)
    return Sums(
        n_rows - np.add.outer(x_gaps, y_gaps),
        x_sum[:, None] + np.sqrt(y_gaps * (x_all[:, None] - xx)),
        y_sum + np.sqrt(x_gaps[:, None] * (y_all - yy)),
        xx,
        yy,
        -np.abs(xy),
    )


def _every_pair(left: _Sample, right: _Sample, rows: slice) -> Sums:
    x, xx, has_x = left.factors(slice(None), rows)
    if left is right:
        sums, squares = x @ has_x.T, xx @ has_x.T
        found = [has_x @ has_x.T, sums, sums.T, squares, squares.T, x @ x.T]
    else:
        y, yy, has_y = right.factors(slice(None), rows)
        found = [has_x @ has_y.T, x @ has_y.T, has_x @ y.T, xx @ has_y.T, has_x @ yy.T, x @ y.T]
    return Sums(*np.broadcast_arrays(*found))


def _these_pairs(left: _Sample, right: _Sample, a: Array, b: Array, rows: slice) -> Sums:
    (x, xx, has_x), (y, yy, has_y) = left.factors(a, rows), right.factors(b, rows)
    terms = [(has_x, has_y), (x, has_y), (has_x, y), (xx, has_y), (has_x, yy), (x, y)]
    return Sums(*(np.vecdot(*term) for term in terms))
