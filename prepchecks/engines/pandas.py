"""The pandas adapter: a frame as a partition, and a partition as a frame."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]

from prepchecks.engines.base import CHUNK_ROWS, Array, Column, Kind, Rows, Stored, View
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label, require_distinct
from prepchecks.parallel import each

UNLABELLED = "prepchecks_rows_have_no_labels"
"""A key of `attrs` for a frame whose index only numbers a file's rows, for messages."""

_UNNAMED = "series"
_FIRST_CELLS = 32
_HELD_AS_READ = (Kind.FLOAT, Kind.INTEGER)


def open_pandas(
    data: pd.DataFrame | pd.Series[Any],
    only: Collection[Label] | None = None,
    column: type[PandasColumn] = PandasColumn,
) -> Part:
    """A frame, or a series as a frame of one column, without a copy."""
    if isinstance(data, pd.Series):
        label = _UNNAMED if data.name is None else as_label(data.name)
        return Part(_SeriesSource(data), {label: PandasColumn.of(data)}, len(data))
    if not data.columns.is_unique:
        require_distinct(data.columns)
    # This method is private, but the public `items()` makes a Series of each column, which
    # takes most of a call's time on a short table.
    array_at: Any = data._get_column_array
    if only is not None and data.columns.nlevels == 1 and all(name in data for name in only):
        arrays = {label: array_at(data.columns.get_loc(label)) for label in only}
    else:
        arrays = {as_label(label): array_at(at) for at, label in enumerate(data.columns.tolist())}
    pool = BufferPool(len(data) * len(arrays))
    columns = {label: _readable(column(array), pool) for label, array in arrays.items()}
    return Part(_FrameSource(data), columns, len(data))


def rows_of(data: Any, rows: NDArray[np.intp]) -> Any:
    """A copy of some rows of a frame or a series."""
    try:
        return data.take(rows)
    except NotImplementedError:  # pandas cannot index every Arrow type
        return open_pandas(data).select(rows).export()


def _readable(column: PandasColumn, pool: BufferPool) -> Column:
    in_numpy = isinstance(column.array, np.ndarray)  # an object column's kind is costly to tell
    if in_numpy and not column.plain:
        in_numpy = Decimal not in map(type, column.array[:_FIRST_CELLS])
    return column if in_numpy else decoded_once(column, pool)


@dataclass(frozen=True)
class _Source:
    data: Any

    def row_label(self, position: int) -> Any:
        return as_label(self.data.index[position])

    def allowing_gaps(self, labels: Collection[Label]) -> Self:
        return self

    def unique_labels(self, rows: Rows) -> list[Stored]:
        index = self.data.index
        if UNLABELLED in self.data.attrs or not index.is_unique:
            return []
        levels = map(index[rows].get_level_values, range(index.nlevels))
        return [PandasColumn.of(level.to_series()) for level in levels]

    def new_column(self, series: Any) -> Stored:
        return PandasColumn.of(series)

    def native(self) -> Any:
        return self.data

    to_pandas = native

    def as_given(self, edited: Any, original: Any) -> Any:
        return edited

    def index(self, rows: NDArray[np.intp] | None) -> Any:
        return self.data.index.copy() if rows is None else self.data.index.take(rows)

    def extract(self, rows: NDArray[np.intp], label: str, texts: list[str]) -> Any:
        # pandas warns on adding to a frame of many blocks, which a copy joins.
        frame = pd.DataFrame(rows_of(self.data, rows)).copy()
        levels = frame.columns.nlevels
        name = label if levels == 1 else (label, *[""] * (levels - 1))
        frame.insert(frame.shape[1], name, pd.Index(texts, dtype="string"))
        return frame


class _SeriesSource(_Source):
    def new_column(self, series: Any) -> Stored:
        raise PrepchecksError("a series cannot take another column; pass a frame")

    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        (column,) = columns.values()
        array = _array(column)
        series = pd.Series(array, index=self.index(rows), dtype=array.dtype, copy=True)
        # pandas has no other way to pass on `attrs`, flags, the name and a subclass's metadata.
        return series.__finalize__(self.data)


class _FrameSource(_Source):
    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        index = self.index(rows)
        blocks = _blocks(list(columns.values()), len(index))
        # This is pandas' low-level function for libraries. The constructor would copy the blocks,
        # and guess new dtypes for object columns.
        frame = create_dataframe_from_blocks(blocks, index, self._header(columns))
        if type(self.data) is not pd.DataFrame:
            # pandas documents this private name as the way to make a frame of a user's subclass.
            frame = self.data._constructor(frame)
        return frame.__finalize__(self.data)

    def _header(self, labels: Collection[Label]) -> Any:
        """These labels as an index of the same kind as the frame's own."""
        header = self.data.columns
        kept = [at for at, label in enumerate(header.tolist()) if as_label(label) in labels]
        if len(kept) == len(labels):
            return header.take(kept)
        if header.nlevels == 1:
            dtype = object if header.dtype == object else None
            return pd.Index(list(labels), dtype=dtype, name=header.name, tupleize_cols=False)
        tuples = [c for c in labels if isinstance(c, tuple) and len(c) == header.nlevels]
        if len(tuples) < len(labels):
            raise PrepchecksError(
                f"the table's column labels have {header.nlevels} levels; "
                "name each added column by a tuple of that length"
            )
        return pd.MultiIndex.from_tuples(tuples, names=header.names)


def _array(column: Column) -> Any:
    stored = column.stored()
    assert isinstance(stored, PandasColumn)
    return stored.array


def _plain(column: Column) -> bool:
    """Whether `numbers()` is the column exactly as it will be stored, edits included."""
    while isinstance(column, View):
        if column.adds_gaps and column.kind is not Kind.FLOAT:
            return False
        column = column.base
    return isinstance(column, PandasColumn) and column.plain and column.kind in _HELD_AS_READ


def _blocks(columns: list[Column], n_rows: int) -> list[tuple[Any, Array]]:
    """One block for each NumPy dtype, written once: a frame of loose columns is slow to use."""
    others = [at for at, column in enumerate(columns) if not _plain(column)]
    settled: list[Any] = list(columns)
    blocks: list[tuple[Any, Array]] = []
    for at, array in zip(
        others, each(_array, [columns[at] for at in others], rows=n_rows), strict=True
    ):
        settled[at] = array if isinstance(array, np.ndarray) else None
        if settled[at] is None:
            two_dimensional = isinstance(array, pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray)
            two_dimensional |= isinstance(array.dtype, pd.PeriodDtype)
            copy = array.copy()
            blocks.append((copy.reshape(1, -1) if two_dimensional else copy, np.array([at])))
    places: dict[np.dtype[Any], list[int]] = {}
    for at, item in enumerate(settled):
        if item is not None:
            places.setdefault(item.dtype, []).append(at)
    jobs: list[tuple[Array, Any]] = []
    for dtype, members in places.items():
        block = np.empty((len(members), n_rows), dtype=dtype)
        blocks.append((block, np.array(members)))
        jobs += zip(block, [settled[at] for at in members], strict=True)
    each(_fill, jobs, rows=n_rows)
    return blocks


def _fill(job: tuple[Array, Any]) -> None:
    row, item = job
    if isinstance(item, np.ndarray):
        row[:] = item
    elif len(row) <= CHUNK_ROWS:
        item.read_into(row)
    else:
        for at, chunk in enumerate(item.chunks()):
            chunk.read_into(row[at * CHUNK_ROWS : (at + 1) * CHUNK_ROWS])
