"""Several numeric columns as one matrix.

One NumPy call then serves them all. On short columns the calls cost more than the arithmetic, and
on mid-sized ones they are too brief for threads to gain.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from prepchecks.engines.base import CHUNK_ROWS, Array, Column, Mask
from prepchecks.parallel import each

_THREADED_CELLS = 1 << 23  # on less, threads lose more to the GIL and to BLAS than they gain


def count_each(mask: Mask) -> list[int]:
    """How many cells are set in each row."""
    return [int(np.count_nonzero(row)) for row in mask]


def per_column(numbers: Sequence[Any], dtype: Any = None) -> Array:
    """A number for each column, shaped to meet a block's values."""
    return np.array(numbers, dtype=dtype)[:, None]


class Block:
    """Numeric columns of one dtype and length. Each method may use up `values`.

    Attributes:
        values: A row for each column, as `Column.numbers` gives it.
        gaps: Where integers are missing, or `None` if none is. Floats have NaN.
        spare: `values` if it may be overwritten, else `None`; for NumPy's `out=`.
    """

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns, first = columns, columns[0]
        self.spare: Array | None = None
        if len(columns) == 1:
            self.values: Array = np.ascontiguousarray(first.numbers())[None]
        else:
            self.values = self.spare = np.empty((len(columns), len(first)), first.dtype)
            for row, column in zip(self.values, columns, strict=True):
                column.read_into(row)
        self.has_floats = self.values.dtype.kind == "f"
        self.gaps: Mask | None = None
        if not self.has_floats and any(column.n_missing() for column in columns):
            self.gaps = np.array([column.missing() for column in columns])

    def n_present(self) -> list[int]:
        """Each column's number of values."""
        size, n_rows = self.values.shape
        gaps = np.isnan(self.values) if self.has_floats else self.gaps
        return [n_rows] * size if gaps is None else [n_rows - n for n in count_each(gaps)]

    def floats(self) -> Array:
        """The values as float64, with NaN for every gap."""
        values = self.values.astype(np.float64, copy=False)
        if self.gaps is not None:
            values[self.gaps] = np.nan
        if values is not self.values:
            self.spare = values
        return values

    def gaps_last(self) -> Array:
        """A copy to reorder, in which a gap is NaN or the largest integer."""
        values = self.values.copy() if self.spare is None else self.values
        if self.gaps is not None:
            np.putmask(values, self.gaps, np.iinfo(values.dtype).max)
        return values

    def in_order(self) -> tuple[Array, list[int]]:
        """Each column sorted, and the number of its values, which come before its gaps."""
        present, values = self.n_present(), self.gaps_last()
        if not self.has_floats and values.dtype != np.int32 and values.size:
            narrow = (
                values.itemsize < 4 or -(2**31) <= int(values.min()) <= int(values.max()) < 2**31
            )
            values = values.astype(np.int32) if narrow else values  # these sort fastest
        values.sort(axis=1)
        return values, present


def floats_of(columns: Sequence[Column]) -> Array:
    """`Block.floats`, for numeric columns of any dtypes."""
    if all(column.dtype == columns[0].dtype for column in columns):
        return Block(columns).floats()
    return np.array([column.floats() for column in columns])


def in_blocks[R](
    work: Callable[[list[int]], Sequence[R]],
    columns: Sequence[Column],
    n_rows: int,
    weight: float = 1,
) -> list[R]:
    """A result for each column, from calling `work` on the places of a few of one dtype at a time.

    Args:
        work: Gives a result for each of the places.
        columns: Of any kinds; those that are not numeric all count as one dtype.
        n_rows: The rows of each that `work` reads.
        weight: Its cost for each cell, against that of a count.
    """
    places: dict[np.dtype[Any], list[int]] = {}
    for at, column in enumerate(columns):
        places.setdefault(column.dtype, []).append(at)
    groups = []
    for alike in places.values():
        count = min(-(-len(alike) * n_rows // CHUNK_ROWS) or 1, len(alike))
        count += count % 2 * (1 < count < len(alike))  # even, so that two threads end together
        groups += [
            alike[len(alike) * at // count : len(alike) * (at + 1) // count] for at in range(count)
        ]
    cells = len(columns) * n_rows
    threaded = n_rows > CHUNK_ROWS or cells * weight >= _THREADED_CELLS
    found = each(work, groups, rows=cells // len(groups) if threaded else 0)
    results: list[Any] = [None] * len(columns)
    for group, members in zip(groups, found, strict=True):
        for at, result in zip(group, members, strict=True):
            results[at] = result
    return results
