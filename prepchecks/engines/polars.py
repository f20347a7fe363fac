"""The Polars adapter."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from prepchecks.engines import arrow, arrow_values
from prepchecks.engines.base import Array, Column, Kind, Mask, Rows, Stored
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.engines.times import Ticks
from prepchecks.errors import require
from prepchecks.labels import Label
from prepchecks.parallel import each

pyarrow = require("pyarrow", extra="polars", feature="working on a Polars frame")

_NUMBERS: dict[Any, np.dtype[Any]] = {
    getattr(pl, name): np.dtype(name.lower())
    for name in (
        *("Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64"),
        *("Float16", "Float32", "Float64"),
    )
} | {pl.Boolean: np.dtype(np.uint8)}
_TEXTUAL: dict[Any, Kind] = {
    pl.String: Kind.TEXT,
    pl.Null: Kind.TEXT,
    pl.Categorical: Kind.CATEGORY,
    pl.Enum: Kind.CATEGORY,
}
_OBJECT = np.dtype(object)


@cache
def _type(base: Any) -> tuple[Kind, np.dtype[Any]]:
    """The kind of a dtype without its parameters, and the dtype of its numbers."""
    if base in _NUMBERS:
        kind = (
            Kind.FLOAT if base.is_float() else Kind.INTEGER if base.is_integer() else Kind.BOOLEAN
        )
        return kind, _NUMBERS[base]
    if base == pl.Decimal:
        return Kind.DECIMAL, np.dtype(np.float64)
    if base.is_nested() or base == pl.Object:
        return Kind.NESTED, _OBJECT
    return (Kind.TIME if base.is_temporal() else _TEXTUAL.get(base, Kind.OTHER)), _OBJECT


def series_to_pandas(series: pl.Series) -> pd.Series[Any]:
    """Integers and booleans with nulls keep their kind, as pandas' nullable dtypes."""
    dtype = series.dtype
    if series.has_nulls() and (dtype.is_integer() or dtype == pl.Boolean):
        name = "boolean" if dtype == pl.Boolean else str(dtype)
        return series.to_pandas(use_pyarrow_extension_array=True).astype(name)  # type: ignore[call-overload, no-any-return]
    return series.to_pandas(date_as_object=True)


def _from_pandas(series: pd.Series[Any]) -> pl.Series:
    """Decimals get the full precision, and not one that depends on the partition's values."""
    made = pl.from_pandas(series)
    dtype = made.dtype
    return made.cast(pl.Decimal(38, dtype.scale)) if isinstance(dtype, pl.Decimal) else made


class PolarsColumn(Stored):
    """A Polars series."""

    _array: Any = None

    def __init__(self, series: pl.Series, pool: BufferPool | None = None) -> None:
        self.series, self._pool = series, pool
        self._kind, self._dtype = _type(type(series.dtype))

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def engine_dtype(self) -> Any:
        return self.series.dtype

    def __len__(self) -> int:
        return len(self.series)

    @property
    def in_place(self) -> bool:
        return self.kind is not Kind.DECIMAL and arrow.in_place(self._arrow(), self.dtype)

    @property
    def scale(self) -> int | None:
        return getattr(self.series.dtype, "scale", None)

    def missing(self) -> Mask:
        if self.kind.numeric and self.kind is not Kind.DECIMAL:
            return arrow.missing(self._arrow(), self.dtype)
        return np.asarray(self.series.is_null().to_arrow().to_numpy(zero_copy_only=False))

    def n_missing(self) -> int:
        if self.kind is Kind.FLOAT:
            return int(np.count_nonzero(self.missing()))
        return self.series.null_count()

    def _arrow(self) -> Any:
        """Each call on a series goes through Polars' query engine, which is slow for one column."""
        if self._array is None:
            array = self.series.to_arrow()
            self._array = array.cast("uint8") if self.kind is Kind.BOOLEAN else array
        return self._array

    def numbers(self) -> Array:
        if self.kind is Kind.DECIMAL:
            return arrow_values.nearest_floats(self._arrow())
        return arrow.numbers(self._arrow(), self.dtype)

    def read_into(self, out: Array) -> None:
        if self.kind is Kind.DECIMAL:
            super().read_into(out)
        else:
            arrow.numbers(self._arrow(), self.dtype, out)

    def cells(self) -> Array:
        if self.kind is Kind.DECIMAL:
            return self.numbers()
        return arrow.cells(self._arrow(), self.dtype)

    def room(self) -> Array:
        return self._pool.empty(len(self), self.dtype) if self._pool else super().room()

    def codes(self) -> tuple[Array, list[Any]]:
        if self.kind is Kind.FLOAT:
            return PandasColumn(self.numbers()).codes()
        wide = self.kind is Kind.OTHER and self.series.dtype.is_integer()  # 128 bits
        textual = wide or self.kind in (Kind.TEXT, Kind.CATEGORY)
        series = self.series.cast(pl.String) if textual else self.series
        codes, values = arrow_values.codes(series.rechunk().to_arrow())
        return codes, list(map(int, values)) if wide else values

    def objects(self) -> list[Any]:
        return self.series.to_list()

    def ticks(self) -> Ticks | None:
        return arrow_values.ticks(self._arrow()) if self.kind is Kind.TIME else None

    def fill(self, where: Mask, cells: Sequence[Any] | Array) -> Stored:
        if not where.any():
            return self
        series = self.series.cast(pl.String) if self.kind is Kind.CATEGORY else self.series
        array = arrow_values.filled(series.to_arrow(), where, cells)
        return PolarsColumn(pl.Series(series.name, array).cast(self.series.dtype))

    def with_categories(self, values: Sequence[Any]) -> Stored:
        dtype = self.series.dtype
        if not isinstance(dtype, pl.Enum):
            return self
        wider = pl.Enum(list(dict.fromkeys([*dtype.categories, *values])))
        return PolarsColumn(self.series.cast(pl.String).cast(wider))

    def take(self, rows: Rows) -> PolarsColumn:
        return PolarsColumn(self.series[rows], self._pool)

    def moved(self, values: Array, changed: Callable[[], Mask]) -> Stored:
        series = pl.Series(self.series.name, arrow.of_cells(values, arrow.validity(self._arrow())))
        return PolarsColumn(series.cast(pl.Boolean) if self.kind is Kind.BOOLEAN else series)

    def blank(self, where: Mask) -> Stored:
        if not where.any():
            return self
        kept = pl.when(pl.Series(~where)).then(self.series)
        return PolarsColumn(pl.select(kept).to_series())

    def of_numbers(self, values: Array, gaps: Mask) -> Stored:
        array = arrow.of_cells(values, pyarrow.array(~gaps).buffers()[1])
        return PolarsColumn(pl.Series(self.series.name, array))

    def joined(self, pieces: Sequence[PolarsColumn], like: Column) -> Stored:
        frames = [piece.series.to_frame(self.series.name) for piece in pieces]
        return PolarsColumn(pl.concat(frames, how="vertical_relaxed", rechunk=True).to_series())

    def to_frame(self) -> pl.DataFrame:
        return self.series.to_frame()

    def to_pandas(self) -> pd.Series[Any]:
        return series_to_pandas(self.series)

    def of_series(self, series: Any) -> Stored:
        return PolarsColumn(series if isinstance(series, pl.Series) else _from_pandas(series))


@dataclass(frozen=True)
class _Source:
    frame: pl.DataFrame
    lazy: bool
    start: int

    def row_label(self, position: int) -> Any:
        return self.start + position

    def unique_labels(self, rows: Rows) -> list[Stored]:
        return []

    def allowing_gaps(self, labels: Collection[Label]) -> Self:
        return self

    def new_column(self, series: Any) -> Stored:
        return PolarsColumn(_from_pandas(series))

    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        def series(item: tuple[Label, Column]) -> pl.Series:
            stored = item[1].stored()
            assert isinstance(stored, PolarsColumn)
            return (
                stored.series
                if stored.series.name == item[0]
                else stored.series.alias(str(item[0]))
            )

        n_rows = self.frame.height if rows is None else len(rows)
        return self._as_given(pl.DataFrame(each(series, list(columns.items()), rows=n_rows)))

    def extract(self, rows: NDArray[np.intp], label: str, texts: list[str]) -> Any:
        picked = self.frame[rows] if len(rows) else self.frame.clear()
        return self._as_given(picked.hstack([pl.Series(label, texts, dtype=pl.String)]))

    def native(self) -> Any:
        return self.frame

    def to_pandas(self) -> pd.DataFrame:
        columns = {series.name: series_to_pandas(series) for series in self.frame}
        frame = pd.DataFrame(columns, copy=False)
        frame.index += self.start
        return frame

    def as_given(self, edited: Any, original: Any) -> Any:
        if isinstance(edited, pl.DataFrame | pl.LazyFrame):
            return self._as_given(edited.lazy().collect())
        rows = original.index.get_indexer(edited.index)
        comparable = original.take(rows) if (rows >= 0).all() else pd.DataFrame()
        columns = [self._restored(edited[name], comparable.get(name), rows) for name in edited]
        return self._as_given(pl.DataFrame(columns))

    def _restored(self, edited: pd.Series[Any], original: Any, rows: Array) -> pl.Series:
        """The edited column in Polars, with the Enum, decimal scale or NaN that pandas lost."""
        name = str(edited.name)
        if original is None or original.dtype != edited.dtype:
            return pl.from_pandas(edited).alias(name)
        if edited.equals(original):
            return self.frame[name].gather(rows)
        series, dtype = pl.from_pandas(edited), self.frame.schema[name]
        alike = edited.dtype == "category" or (dtype.is_decimal() and series.dtype.is_decimal())
        return series.cast(dtype) if alike else series

    def _as_given(self, frame: pl.DataFrame) -> Any:
        return frame.lazy() if self.lazy else frame


def open_polars(frame: pl.DataFrame, start: int = 0, *, lazy: bool = False) -> Part:
    """A frame as a partition, whose rows are numbered from `start`. `lazy` is for its exports."""
    # With separate memory for each, a result does not keep alive the arrays that were only read.
    read, written = (BufferPool(frame.height * frame.width) for _ in range(2))
    columns: dict[Label, Column] = {
        s.name: decoded_once(PolarsColumn(s, written), read) for s in frame
    }
    return Part(_Source(frame, lazy, start), columns, frame.height)
