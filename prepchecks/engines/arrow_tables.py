"""The Arrow adapter: a `pyarrow.Table` as a partition, and a partition as such a table."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from numpy.typing import NDArray

from prepchecks.engines import arrow, arrow_values
from prepchecks.engines.base import Array, Column, Kind, Mask, Rows, Stored
from prepchecks.engines.buffers import BufferPool
from prepchecks.engines.cached_reads import decoded_once
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, require_distinct
from prepchecks.parallel import each

PANDAS_DTYPE = b"prepchecks.dtype"
"""The key in a field's metadata that names its dtype in pandas: Arrow has one int64, pandas two."""


class ArrowColumn(PandasColumn):
    """An Arrow array. pandas' wrapper reads and edits it, and every edit leaves it in Arrow."""

    @classmethod
    def of_array(cls, array: Any) -> ArrowColumn:
        """The array in one piece, so that its numbers can be read in place."""
        if isinstance(array, pyarrow.ChunkedArray) and array.num_chunks != 1:
            array = pyarrow.table([array], names=["cells"]).combine_chunks()["cells"]
        return cls(pd.arrays.ArrowExtensionArray(array))

    @classmethod
    def of(cls, series: pd.Series[Any]) -> PandasColumn:
        return cls.of_array(_from_pandas(series))

    def of_numbers(self, values: Array, gaps: Mask) -> Stored:
        return self.of_array(arrow.of_cells(values, pyarrow.array(~gaps).buffers()[1]))

    def to_frame(self) -> Any:
        return pyarrow.table([self._arrow()], names=["cells"])

    def objects(self) -> list[Any]:
        return list(self._arrow().to_pylist())

    def joined(self, pieces: Sequence[PandasColumn], like: Column) -> Stored:
        tables = [piece.to_frame() for piece in pieces]
        return self.of_array(pyarrow.concat_tables(tables, promote_options="permissive")["cells"])

    def to_pandas(self) -> pd.Series[Any]:
        """In pandas' usual dtypes. Integers and booleans with nulls get its nullable ones."""
        array = self._arrow()
        if array.null_count and self.kind in (Kind.INTEGER, Kind.BOOLEAN):
            nullable = pd.array(np.zeros(0, bool if self.kind is Kind.BOOLEAN else self.dtype))
            return pd.Series(nullable.dtype.__from_arrow__(array))  # type: ignore[attr-defined]
        series: pd.Series[Any] = array.to_pandas()
        return series


def _from_pandas(series: pd.Series[Any]) -> Any:
    """Arrow picks the narrowest type for the values, which would differ between partitions."""
    array = pyarrow.array(series, from_pandas=True)
    if pyarrow.types.is_decimal128(array.type):
        return array.cast(pyarrow.decimal128(38, array.type.scale))
    if pyarrow.types.is_dictionary(array.type):
        wide = pyarrow.dictionary(pyarrow.int32(), array.type.value_type, array.type.ordered)
        return array.cast(wide)
    return array


def _array_of(column: Column) -> Any:
    stored: Any = column.stored()
    held: Any = stored if isinstance(stored, ArrowColumn) else ArrowColumn.of(stored.to_pandas())
    return held.array.__arrow_array__()


@dataclass(frozen=True)
class _Source:
    table: Any
    start: int
    give_back: Callable[[Any], Any] | None

    def row_label(self, position: int) -> Any:
        return self.start + position

    def unique_labels(self, rows: Rows) -> list[Stored]:
        return []

    def new_column(self, series: Any) -> Stored:
        return ArrowColumn.of(series)

    def allowing_gaps(self, labels: Collection[Label]) -> _Source:
        schema = self.table.schema
        fields = [field.with_nullable(True) if field.name in labels else field for field in schema]
        loosened = pyarrow.schema(fields, schema.metadata)
        return replace(self, table=pyarrow.Table.from_arrays(self.table.columns, schema=loosened))

    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        n_rows = self.table.num_rows if rows is None else len(rows)
        arrays = each(_array_of, list(columns.values()), rows=n_rows)
        return self._table_of(dict(zip(map(str, columns), arrays, strict=True)))

    def extract(self, rows: NDArray[np.intp], label: str, texts: list[str]) -> Any:
        columns = zip(self.table.column_names, self.table.columns, strict=True)
        arrays = {name: arrow_values.taken(array, rows) for name, array in columns}
        return self._table_of(arrays | {label: pyarrow.array(texts, pyarrow.string())})

    def native(self) -> Any:
        return self.table

    def to_pandas(self) -> pd.DataFrame:
        columns = {}
        for field, array in zip(self.table.schema, self.table.columns, strict=True):
            series = ArrowColumn.of_array(array).to_pandas()
            dtype = (field.metadata or {}).get(PANDAS_DTYPE)
            columns[field.name] = (
                series.astype(dtype.decode(), errors="ignore") if dtype else series
            )
        frame = pd.DataFrame(columns, copy=False)
        frame.index += self.start
        return frame

    def as_given(self, edited: Any, original: Any) -> Any:
        if not isinstance(edited, pd.DataFrame):
            table = edited if isinstance(edited, pyarrow.Table) else edited.to_pyarrow()
            return self._table_of(dict(zip(table.column_names, table.columns, strict=True)))
        rows = original.index.get_indexer(edited.index)
        comparable = original.take(rows) if (rows >= 0).all() else pd.DataFrame()
        return self._table_of(
            {str(name): self._restored(edited[name], comparable.get(name), rows) for name in edited}
        )

    def _restored(self, edited: pd.Series[Any], original: Any, rows: Array) -> Any:
        """The edited column in Arrow, with the type or the NaN that pandas lost."""
        if original is None or original.dtype != edited.dtype:
            return _from_pandas(edited)
        given = self.table[str(edited.name)]
        if edited.equals(original):
            return arrow_values.taken(given, rows)
        array = _from_pandas(edited)
        kinds = {arrow_values.kind_of(array.type), arrow_values.kind_of(given.type)}
        return array.cast(given.type) if len(kinds) == 1 and None not in kinds else array

    def _table_of(self, arrays: Mapping[str, Any]) -> Any:
        """A table with the source's metadata, and its field for each column of the same type."""
        given = {field.name: field for field in self.table.schema}
        kept = {
            name: given[name].with_nullable(given[name].nullable or array.null_count > 0)
            for name, array in arrays.items()
            if name in given and given[name].type == array.type
        }
        fields = [kept.get(name, pyarrow.field(name, array.type)) for name, array in arrays.items()]
        schema = pyarrow.schema(fields, _metadata(self.table.schema, arrays.keys() - kept))
        table = pyarrow.Table.from_arrays(list(arrays.values()), schema=schema)
        return self.give_back(table) if self.give_back else table


def _metadata(schema: Any, retyped: Collection[str]) -> Any:
    """The schema's metadata, less the dtypes to which `to_pandas` would take these columns back."""
    if not (retyped and (notes := schema.pandas_metadata)):
        return schema.metadata
    columns = [
        column | {"pandas_type": "object", "numpy_type": "object", "metadata": None}
        if column.get("field_name", column["name"]) in retyped
        else column
        for column in notes["columns"]
    ]
    return schema.metadata | {b"pandas": json.dumps(notes | {"columns": columns})}


def _without_null_categories(table: Any) -> Any:
    for at, field in enumerate(table.schema):
        chunks = table.column(at).chunks if pyarrow.types.is_dictionary(field.type) else []
        if any(chunk.dictionary.null_count for chunk in chunks):
            mended = [arrow_values.without_null_category(chunk) for chunk in chunks]
            table = table.set_column(at, field, pyarrow.chunked_array(mended))
    return table


def open_arrow(table: Any, start: int = 0, give_back: Callable[[Any], Any] | None = None) -> Part:
    """An Arrow table as a partition.

    Args:
        table: The table.
        start: The number of its first row.
        give_back: Turns an exported table into the kind of frame that the user gave.
    """
    require_distinct(table.column_names)
    table = _without_null_categories(table)
    pool = BufferPool(table.num_rows * table.num_columns)
    columns: dict[Label, Column] = {
        name: decoded_once(ArrowColumn.of_array(array), pool)
        for name, array in zip(table.column_names, table.columns, strict=True)
    }
    return Part(_Source(table, start, give_back), columns, table.num_rows)
