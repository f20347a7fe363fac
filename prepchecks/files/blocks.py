"""Columns in blocks of rows, which wait on disk if the table is too large for memory.

A table in memory is a single block, so small and large files are read by the same code.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from prepchecks.engines.spool import Spool
from prepchecks.parallel import thread_count

type Cells = pa.ChunkedArray
type Fetch = Callable[[], Cells]
type Keep = Callable[[Cells], Fetch]
"""Puts a block away, and returns the function that fetches it."""

BLOCK_BYTES = 16 * 2**20
_AHEAD = 2


def in_memory[T](block: T) -> Callable[[], T]:
    """Keep a block where it is."""
    return lambda: block


def joined(blocks: Iterable[Sequence[Cells]]) -> list[Cells]:
    """Whole columns, from the columns of each block of rows."""
    return [
        pa.chunked_array([chunk for cells in column for chunk in cells.chunks], column[0].type)
        for column in zip(*blocks, strict=True)
    ]


def on_disk(spool: Spool, cells: Cells) -> Fetch:
    """Keep a block in a spool. Only this process can reach that, so it is safe to unpickle."""
    buffers: list[pickle.PickleBuffer] = []  # apart from the pickle, they need no copy either way
    outline = pickle.dumps(cells, protocol=5, buffer_callback=buffers.append)
    fetches = [spool.add(buffer.raw()) for buffer in buffers]
    return lambda: pickle.loads(outline, buffers=[fetch() for fetch in fetches])


def worked_ahead[T, R](work: Callable[[T], R], blocks: Iterable[T]) -> Iterator[R]:
    """The result for each block in turn, while threads work on the next ones."""
    with ThreadPoolExecutor(min(thread_count(), _AHEAD)) as pool:
        yield from pool.map(work, blocks, buffersize=_AHEAD)


@dataclass(frozen=True)
class Blocks[T]:
    """One column, as the functions that fetch each of its blocks."""

    parts: Sequence[Callable[[], T]]

    def __iter__(self) -> Iterator[T]:
        return (fetch() for fetch in self.parts)

    def map[R](self, change: Callable[[T], R]) -> Blocks[R]:
        """The changed column. Unless there is only one, a block is changed each time it is read."""
        parts = [partial(lambda fetch: change(fetch()), fetch) for fetch in self.parts]
        return Blocks([cache(parts[0])] if len(parts) == 1 else parts)


@dataclass(frozen=True)
class Grid:
    """Columns of text, with the number of rows in each of their blocks."""

    columns: Sequence[Blocks[Cells]]
    sizes: Sequence[int]

    @classmethod
    def of(cls, tables: Iterable[pa.Table], keep: Keep) -> Grid:
        """These blocks of rows. If one has fewer columns than another, it has gaps for the rest."""
        if keep is in_memory and (tables := list(tables)):  # every later step pays for each block
            tables = [pa.concat_tables(tables, promote_options="default")]
        kept = [(list(map(keep, table.columns)), table.num_rows) for table in tables]
        width = max((len(row) for row, _ in kept), default=0)
        rows = [row + [partial(repeated, None, size)] * (width - len(row)) for row, size in kept]
        return cls(list(map(Blocks, zip(*rows, strict=True))), [size for _, size in kept])

    @classmethod
    def stacked(cls, grids: Sequence[Grid], *, as_one_block: bool) -> Grid:
        """The rows of grids with the same columns."""
        sizes = [size for grid in grids for size in grid.sizes]
        columns = [
            Blocks([part for column in same for part in column.parts])
            for same in zip(*(grid.columns for grid in grids), strict=True)
        ]
        if not as_one_block:
            return cls(columns, sizes)
        whole = [Blocks([in_memory(cells)]) for cells in joined(zip(*columns, strict=True))]
        return cls(whole, [sum(sizes)])

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return sum(self.sizes)

    @property
    def starts(self) -> list[int]:
        """The position of each block's first row."""
        return [0, *accumulate(self.sizes)][:-1]

    def row(self, position: int) -> list[str]:
        """The cells of one row, with empty text for a gap."""
        at = int(np.searchsorted(self.starts, position, "right")) - 1
        within = position - self.starts[at]
        return [column.parts[at]()[within].as_py() or "" for column in self.columns]

    def select(self, places: Iterable[int]) -> Grid:
        """The grid of these columns."""
        return Grid([self.columns[at] for at in places], self.sizes)

    def without(self, positions: NDArray[np.intp]) -> Grid:
        """The grid without the rows at these ascending positions."""
        groups = np.split(positions, positions.searchsorted(self.starts[1:]))
        gone = [group - start for group, start in zip(groups, self.starts, strict=True)]
        columns = [
            Blocks([partial(_without, *pair) for pair in zip(column.parts, gone, strict=True)])
            for column in self.columns
        ]
        return Grid(columns, [n - len(rows) for n, rows in zip(self.sizes, gone, strict=True)])


def repeated(cell: str | None, size: int) -> Cells:
    """A block of text that holds one cell throughout."""
    return pa.chunked_array([pa.repeat(pa.scalar(cell, pa.string()), size)])


def _without(fetch: Fetch, rows: NDArray[np.intp]) -> Cells:
    cells = fetch()
    if not len(rows) or rows[-1] == len(rows) - 1:  # the first rows, which need no copy
        return cells[len(rows) :]
    return cells.take(np.delete(np.arange(len(cells)), rows))
