"""Writing a repair into the file's own cells, so that all other cells keep their spelling."""

from collections.abc import Iterable
from operator import ne
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.actions import CellAction
from prepchecks.engines.base import Kind, Mask
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.files.blocks import Cells
from prepchecks.files.cells import all_match, blanked, first_match
from prepchecks.files.scans import floats_among
from prepchecks.files.writing import as_text


def as_arrow(series: Any) -> Cells:
    """The values of a series or an array, with null for every gap."""
    values = pa.array(series, from_pandas=True)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def changed_cells(before: pd.Series[Any], after: pd.Series[Any], coerce: CellAction | None) -> Mask:
    """Where the value differs. Converting "7" to 7, or text to a date, changes none."""
    old, new = PandasColumn.of(before), PandasColumn.of(after)
    old_gaps, new_gaps = old.missing(), new.missing()
    differs: Any
    if old.kind is Kind.TEXT and new.kind in (Kind.INTEGER, Kind.FLOAT):
        numbers = floats_among(as_arrow(before).cast(pa.string()))
        differs = np.asarray(numbers) != new.floats()
    elif new.kind in (Kind.DECIMAL, Kind.TIME):  # floats would hide a change in the last digits
        filled = np.flatnonzero(~(old_gaps | new_gaps))
        was = coerce.edit(old.take(filled)).stored() if coerce else old.take(filled)
        differs = np.zeros(len(new), dtype=bool)
        differs[filled] = [*map(ne, was.objects(), new.take(filled).objects(), strict=True)]
    elif old.kind.numeric and new.kind.numeric:
        differs = old.numbers() != new.numbers()
    elif old.kind is new.kind is Kind.TEXT:
        texts = (as_arrow(series).cast(pa.large_string()) for series in (before, after))
        differs = pc.not_equal(*texts).fill_null(False).to_numpy()
    else:
        differs = False
    return np.asarray(np.where(old_gaps | new_gaps, old_gaps != new_gaps, differs))


def as_spelt(series: Any, decimal: str) -> Cells:
    """The values of a series or an array as text, with this decimal mark."""
    values = as_arrow(series)
    if decimal != "." and pa.types.is_floating(values.type):
        return pc.replace_substring(as_text(values), ".", decimal)
    return as_text(values)


def respelt(
    cells: Cells, changed: Mask | None, after: pd.Series[Any], padded: bool, decimal: str = "."
) -> Cells:
    """The text cells, with the changed ones spelt from their new values."""
    if changed is None or not changed.any():
        return cells
    spelt = as_spelt(after.array[changed], decimal).cast(cells.type)
    if padded:
        spelt = pc.binary_join_element_wise("", spelt, " ")
    new = pc.replace_with_mask(cells.combine_chunks(), changed, spelt.combine_chunks())
    return pa.chunked_array([new])


def is_padded(column: Iterable[Cells]) -> bool:
    """Whether the cells follow a space, as after ", ". A quoted cell has lost its own."""
    return all_match(column, r'^ |[,;|"\t\r\n]') and first_match(column, "^ ") is not None


def typed(cells: Cells, changed: Mask | None, after: pd.Series[Any], padded: bool) -> Cells:
    """A column of a text file for a format with types. Text keeps its spelling."""
    if PandasColumn.of(after).kind is not Kind.TEXT:
        return as_arrow(after)
    cells = respelt(cells, changed, after, padded)
    if padded:
        cells = pc.replace_substring_regex(cells, "^ ", "", max_replacements=1)
    return blanked(cells, pa.chunked_array([after.isna().to_numpy()]))


def retyped(column: Cells, before: pd.Series[Any], after: pd.Series[Any]) -> Cells:
    """A column of a Parquet file, in its own type unless the repair converted it."""
    old, new = PandasColumn.of(before), PandasColumn.of(after)
    values = as_arrow(after)
    converted = before.dtype != after.dtype if old.kind is Kind.TIME else old.dtype != new.dtype
    widened = new.kind is Kind.FLOAT and not pa.types.is_floating(column.type)
    if old.kind is not new.kind or converted or widened:
        return values
    changed = changed_cells(before, after, None)
    if not changed.any():
        return column
    if pa.types.is_dictionary(column.type) or pa.types.is_null(column.type):
        return values  # these types may not allow the new values
    return pc.if_else(changed, values.cast(column.type), column)
