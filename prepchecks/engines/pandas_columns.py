"""Reading and editing one pandas column, in NumPy, nullable, Arrow, sparse or object form."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines import arrow, arrow_values, times
from prepchecks.engines.base import Array, Column, Kind, Mask, Rows, Stored
from prepchecks.engines.pandas_types import ColumnType, type_of

_MASKED = (pd.arrays.FloatingArray, pd.arrays.IntegerArray)
_CODED_BY_ARROW = (Kind.DECIMAL, Kind.TEXT, Kind.CATEGORY, Kind.OTHER)


class PandasColumn(Stored):
    """A NumPy array or a pandas extension array."""

    def __init__(self, array: Any, known_type: ColumnType | None = None) -> None:
        self.array = array
        self._type = known_type
        self.declared = known_type is not None
        """Whether the type was given, and so need not be told from these rows alone."""
        # Plain numbers are read without pandas, which is most of the speed on wide tables.
        self.plain = isinstance(array, np.ndarray) and array.dtype.kind in "biuf"

    @classmethod
    def of(cls, series: pd.Series[Any]) -> PandasColumn:
        """The values of a series, not copied."""
        dtype = series.dtype
        in_numpy = isinstance(dtype, np.dtype) and dtype.kind not in "mM"
        return cls(series.to_numpy() if in_numpy else series.array)

    def _resolve(self) -> ColumnType:
        self._type = type_of(self.array)
        return self._type

    @property
    def kind(self) -> Kind:
        return (self._type or self._resolve())[0]

    @property
    def dtype(self) -> np.dtype[Any]:
        return (self._type or self._resolve())[1]

    @property
    def engine_dtype(self) -> Any:
        return self.array.dtype

    def __len__(self) -> int:
        return len(self.array)

    @property
    def in_place(self) -> bool:
        chunks = self._arrow_chunks()
        return self.plain or (len(chunks) == 1 and arrow.in_place(chunks[0], self.dtype))

    @property
    def scale(self) -> int | None:
        array = self._arrow()
        return None if array is None else getattr(array.type, "scale", None)

    def _arrow(self) -> Any:
        """The array of a column with an Arrow dtype; else `None`."""
        return self.array.__arrow_array__() if isinstance(self.array.dtype, pd.ArrowDtype) else None

    def _of_arrow(self, array: Any) -> PandasColumn:
        return type(self)(pd.arrays.ArrowExtensionArray(array), self._type)

    def _arrow_chunks(self) -> list[Any]:
        """The pieces of a column of Arrow integers or floats; none for any other."""
        dtype = self.array.dtype
        if isinstance(dtype, pd.ArrowDtype) and self.kind in (Kind.INTEGER, Kind.FLOAT):
            return list(self.array.__arrow_array__().chunks)
        return []

    def missing(self) -> Mask:
        array = self.array
        if self.plain:
            return np.isnan(array) if array.dtype.kind == "f" else np.zeros(len(array), dtype=bool)
        if isinstance(array, pd.arrays.FloatingArray):  # it can hold NaN beside null
            return np.asarray(np.isnan(self.cells()) | array.isna())
        if chunks := self._arrow_chunks():
            return np.concatenate([arrow.missing(chunk, self.dtype) for chunk in chunks])
        if isinstance(array.dtype, pd.ArrowDtype):
            return np.asarray(array.isna())
        return np.asarray(np.isnan(self.numbers()) if array.dtype.kind == "f" else pd.isna(array))

    def n_missing(self) -> int:
        if not self.plain:
            return int(np.count_nonzero(self.missing()))
        return int(np.count_nonzero(np.isnan(self.array))) if self.array.dtype.kind == "f" else 0

    def numbers(self) -> Array:
        if self.plain:
            values = np.asarray(self.array)
            return values.view(np.uint8) if values.dtype.kind == "b" else values
        dtype = self.dtype
        gap = np.nan if dtype.kind == "f" else 0
        if isinstance(self.array, np.ndarray | pd.arrays.SparseArray):
            values = np.asarray(self.array)
            return np.where(pd.isna(values), gap, values).astype(dtype)
        if isinstance(self.array, pd.arrays.FloatingArray):
            return arrow.with_nans(self.cells(), -self.array.isna().view(np.int8))
        if self.kind is Kind.BOOLEAN:
            return np.asarray(self.array.to_numpy(dtype=bool, na_value=False)).view(dtype)
        if self.kind is Kind.DECIMAL:
            return arrow_values.nearest_floats(self._arrow())
        if pieces := [arrow.numbers(chunk, dtype) for chunk in self._arrow_chunks()]:
            return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        return np.asarray(self.array.to_numpy(dtype=dtype, na_value=gap))

    def cells(self) -> Array:
        if isinstance(self.array, _MASKED):  # `_data` is private; `to_numpy` is ten times slower
            return np.asarray(self.array._data)  # type: ignore[union-attr]
        chunks = self._arrow_chunks()
        return arrow.cells(chunks[0], self.dtype) if len(chunks) == 1 else self.numbers()

    def codes(self) -> tuple[Array, list[Any]]:
        if self.kind in _CODED_BY_ARROW and (array := self._arrow()) is not None:
            return arrow_values.codes(array)
        floats = self.kind is Kind.FLOAT
        codes, values = pd.factorize(self.floats() if floats else self.array)
        if self.kind is Kind.TIME and isinstance(values, pd.arrays.ArrowExtensionArray):
            array = values.__arrow_array__()
            return codes, arrow_values.listed(
                array, lambda near: self._of_arrow(near).array.tolist()
            )
        return codes, values.tolist()

    def objects(self) -> list[Any]:
        return list(self.array)

    def ticks(self) -> times.Ticks | None:
        array: Any = self.array
        if isinstance(array, pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray):
            zoned = times.Clock.ZONED if getattr(array, "tz", None) else times.Clock.NAIVE
            clock = times.Clock.DURATION if array.dtype.kind == "m" else zoned
            return times.Ticks(self.array.asi8, times.NANOSECONDS[self.array.unit], clock)
        if self.kind is Kind.TIME and self._arrow() is not None:
            return arrow_values.ticks(self._arrow())
        return times.of_objects(*self.codes())

    def take(self, rows: Rows) -> PandasColumn:
        if not self.plain and self._needs_care():
            positions = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
            return self._of_arrow(arrow_values.taken(self._arrow(), positions))
        return type(self)(self.array[rows], self._type or self._resolve())

    def _needs_care(self) -> bool:
        """Whether it has an Arrow type that pandas cannot index or assign to."""
        array = self._arrow()
        return array is not None and arrow_values.is_unusual(array.type)

    def fill(self, where: Mask, cells: Sequence[Any] | Array) -> Stored:
        if not where.any():
            return self
        if (array := self._arrow()) is not None:
            return self._of_arrow(arrow_values.filled(array, where, cells))
        return self._with(where, cells)

    def with_categories(self, values: Sequence[Any]) -> Stored:
        array = self.array
        # Dask describes a column whose categories are unknown by an empty one without any.
        if not isinstance(array, pd.Categorical) or not (len(array) or len(array.categories)):
            return self
        new = [value for value in values if value not in array.categories]
        return type(self)(array.add_categories(new), self._type) if new else self

    def moved(self, values: Array, changed: Callable[[], Mask]) -> Stored:
        if isinstance(self.array, _MASKED):
            return type(self)(type(self.array)(values, self.array.isna()), self._type)
        if len(chunks := self._arrow_chunks()) == 1:
            return self._of_arrow(arrow.of_cells(values, arrow.validity(chunks[0])))
        if not (where := changed()).any():
            return self
        cells = values[where]
        return self._with(where, cells.astype(bool) if self.kind is Kind.BOOLEAN else cells)

    def blank(self, where: Mask) -> Stored:
        if not where.any():
            return self
        if self.plain and self.kind is not Kind.FLOAT:
            # NumPy's integers and booleans have no gap; floats would round large integers.
            return PandasColumn(pd.array(self.array))._with(where, None)
        if self._needs_care():
            return self._of_arrow(arrow_values.taken(self._arrow(), np.arange(len(self)), where))
        return self._with(where, np.nan if self.plain else None)

    def _with(self, where: Mask, cells: Any) -> PandasColumn:
        if isinstance(self.array, pd.arrays.SparseArray):  # these cannot be assigned to
            dense = PandasColumn(np.asarray(self.array))
            if cells is None:
                return PandasColumn(pd.arrays.SparseArray(np.where(where, np.nan, dense.array)))
            return PandasColumn(pd.array(dense._with(where, cells).array, dtype=self.array.dtype))
        array = self.array.copy()
        array[where] = cells
        # Without its placeholders, a column of mixed objects may be all numbers.
        return type(self)(array, None if self.kind is Kind.OTHER else self._type)

    def of_numbers(self, values: Array, gaps: Mask) -> Stored:
        if values.dtype.kind == "f":
            return PandasColumn(np.where(gaps, np.nan, values))
        return type(self)(pd.arrays.IntegerArray(values, gaps))

    def joined(self, pieces: Sequence[PandasColumn], like: Column) -> Stored:
        arrays, known = [piece.array for piece in pieces], (like.kind, like.dtype)
        if all(isinstance(a, np.ndarray) and a.dtype == arrays[0].dtype for a in arrays):
            return PandasColumn(np.concatenate(arrays), known)
        series = pd.concat([piece.to_pandas() for piece in pieces], ignore_index=True)
        return PandasColumn(PandasColumn.of(series).array, known)

    def to_frame(self) -> pd.DataFrame:
        return self.to_pandas().to_frame()

    def to_pandas(self) -> pd.Series[Any]:
        return pd.Series(self.array, dtype=self.array.dtype, copy=False)

    def of_series(self, series: Any) -> Stored:
        return self.of(series)


class PartitionColumn(PandasColumn):
    """A column of one partition among many, whose dtype must not depend on its own values."""

    one_of_many = True

    def blank(self, where: Mask) -> Stored:
        if self.plain and self.kind is not Kind.FLOAT:
            return PartitionColumn(pd.array(self.array)).blank(where)
        if self.kind is Kind.OTHER and isinstance(self.array, np.ndarray):
            # Blanks in any partition may leave values of one kind, so it has to be told again.
            return PartitionColumn(self._with(where, None).array)
        return super().blank(where)
