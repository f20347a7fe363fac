"""Arrow columns as a pandas frame for the rules."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
from pandera.errors import ParserError

from prepchecks.engines.base import Kind
from prepchecks.engines.pandas import UNLABELLED
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.files.expected import Expected
from prepchecks.parallel import each


def as_frame(columns: Sequence[pa.ChunkedArray], expected: Sequence[Expected]) -> pd.DataFrame:
    """The frame, with rows numbered from 1 as messages count them."""
    index = pd.RangeIndex(1, len(columns[0]) + 1)
    pairs = list(zip(columns, expected, strict=True))

    arrays = each(lambda pair: _declared(_array(*pair), pair[1]), pairs, rows=len(index))
    frame = pd.DataFrame(dict(enumerate(arrays)), index=index, copy=False)
    frame.attrs[UNLABELLED] = True
    frame.columns = pd.Index([known.label for known in expected], dtype=object, tupleize_cols=False)
    return frame


def widened(column: pa.ChunkedArray, known: Expected) -> pa.ChunkedArray:
    """Floats where they are expected, or the caps of a column of integers would be whole too."""
    is_narrow = pa.types.is_integer(column.type) or pa.types.is_null(column.type)
    return (
        column.cast(pa.float64(), safe=False) if known.kind is Kind.FLOAT and is_narrow else column
    )


def as_declared(column: pa.ChunkedArray, known: Expected) -> Any:
    """The pandas array of the column in the schema's dtype; `None` if it does not fit that."""
    array = _array(column, known)
    converted = _declared(array, known)
    return None if converted is array else converted


def _array(column: pa.ChunkedArray, known: Expected) -> Any:
    column = widened(column, known)
    kind = column.type
    if pa.types.is_nested(kind):
        return pd.arrays.ArrowExtensionArray(column)
    if column.null_count and pa.types.is_boolean(kind):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype()).array
    if column.null_count and pa.types.is_integer(kind):  # floats would round large integers
        values = column.fill_null(0).to_numpy()
        return pd.arrays.IntegerArray(values, column.is_null().to_numpy())
    is_number = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    return column.to_numpy() if is_number else column.to_pandas().array


def _declared(array: Any, known: Expected) -> Any:
    """Files do not tell int32 from Int64, or text from a category: the schema's word stands."""
    if known.dtype is None:
        return array
    series = pd.Series(array)
    if known.kind not in (PandasColumn.of(series).kind, Kind.CATEGORY) and series.notna().any():
        return array
    with suppress(ParserError, TypeError, ValueError):
        converted = known.dtype.try_coerce(series)
        same_gaps = converted.isna().equals(series.isna())
        if same_gaps and (known.kind is not Kind.INTEGER or (converted == series).all()):
            return converted.array
    return array
