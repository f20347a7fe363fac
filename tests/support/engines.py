"""The same pandas frame on every engine, and back."""

from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from pandas.api.types import infer_dtype

from prepchecks.engines.record_batches import RecordBatches

dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False})


def _retyped(frame, dtype_for):
    """Each NumPy column of numbers in another dtype of the same kind."""
    frame = frame.copy()
    for at, (_, column) in enumerate(list(frame.items())):
        if isinstance(dtype := column.dtype, np.dtype) and dtype.kind in "biuf" and dtype != "f2":
            frame.isetitem(at, column.astype(dtype_for(dtype)))
    return frame


def _polars(frame):
    if not all(isinstance(label, str) for label in frame):
        pytest.skip("Polars takes only text as labels")
    if any(
        infer_dtype(getattr(c.dtype, "categories", ["text"])) == "integer" for _, c in frame.items()
    ):
        pytest.skip("Polars has only text as categories")
    try:
        return pl.from_pandas(frame.reset_index(drop=True))
    except pa.ArrowException, TypeError, ValueError:
        pytest.skip("Polars has no such dtype")


def in_partitions(frame, cuts):
    """A Dask frame that is cut at these rows."""
    edges = [0, *sorted(min(cut, len(frame)) for cut in cuts), len(frame)]
    parts = [dask.delayed(frame.iloc[a:b]) for a, b in pairwise(edges)]
    return dd.from_delayed(parts, meta=frame.iloc[:0], verify_meta=False)


def _dask(frame):
    return in_partitions(frame, [len(frame) // 3, len(frame) // 3, len(frame) - 1])


def arrow_table(frame):
    if not all(isinstance(label, str) for label in frame):
        pytest.skip("Arrow takes only text as labels")
    try:
        return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    except pa.ArrowException, TypeError, ValueError, OverflowError:
        pytest.skip("Arrow has no such type")


def as_they_come(pieces, most, lengths=()):
    """Each batch as a partition, where the engine would join such short ones."""
    return (pa.table(piece) for piece in pieces if piece.num_rows)


def _batches(frame):
    table = arrow_table(frame)
    dataset = ds.dataset(table.to_batches(len(table) // 3 + 1), table.schema)
    return RecordBatches(table.schema, lambda names: dataset.to_batches(columns=names))


ENGINES = {
    "numpy": lambda frame: frame,
    "nullable": lambda frame: _retyped(frame, lambda dtype: pd.array(np.zeros(1, dtype)).dtype),
    "arrow": lambda frame: _retyped(frame, lambda dtype: pd.ArrowDtype(pa.from_numpy_dtype(dtype))),
    "polars": _polars,
    "lazy": lambda frame: _polars(frame).lazy(),
    "dask": _dask,
    "batches": _batches,
}
PANDAS_ENGINES = ("numpy", "nullable", "arrow")


def to_pandas(data):
    """Any engine's frame in pandas, with the dtypes that its cells call for."""
    if isinstance(data, dd.DataFrame):
        return data.compute()
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect().to_pandas(use_pyarrow_extension_array=True)
    if isinstance(data, pa.Table | RecordBatches):
        return pa.table(data).to_pandas(types_mapper=pd.ArrowDtype)
    return data


def cells(data):
    """A frame's labels and values, in a form that is equal on every engine."""
    columns = to_pandas(data).items()
    return {
        c: [None if pd.isna(v) is True else v for v in column.tolist()] for c, column in columns
    }
