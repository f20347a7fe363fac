"""The only code that knows an engine."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.pandas import open_pandas, rows_of
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError, require
from prepchecks.labels import Label
lazy from prepchecks.engines.arrow_tables import open_arrow
lazy from prepchecks.engines.dask import open_dask
lazy from prepchecks.engines.polars import open_polars
lazy from prepchecks.engines.polars_queries import open_polars_table
lazy from prepchecks.engines.queries import open_duckdb, open_ibis
lazy from prepchecks.engines.record_batches import open_batches, open_dataset
lazy from prepchecks.engines.spark import open_spark

_ENGINES = frozendict(
    {
        ("polars", "DataFrame"): "polars",
        ("polars", "LazyFrame"): "polars",
        ("dask", "DataFrame"): "dask",
        ("pyarrow", "Table"): "arrow",
        ("pyarrow", "Dataset"): "dataset",
        ("prepchecks", "RecordBatches"): "batches",
        ("duckdb", "DuckDBPyRelation"): "duckdb",
        ("ibis", "Table"): "ibis",
        ("pyspark.sql", "DataFrame"): "spark",
    }
)
_THROUGH_ARROW: Mapping[Any, tuple[str, str]] = frozendict(
    duckdb=("arrow", "a DuckDB relation"),
    ibis=("arrow", "an Ibis table"),
    spark=("spark", "a Spark frame"),
)


def engine_of(data: object) -> str | None:
    """The engine's name, such as `"pandas"`, told without importing anything; else `None`."""
    of_class: type = type(data)
    return "pandas" if isinstance(data, pd.DataFrame | pd.Series) else _engine_of(of_class)


@cache
def _engine_of(of_class: type) -> str | None:
    for base in of_class.__mro__:
        for (package, name), engine in _ENGINES.items():
            if base.__name__ == name and f"{base.__module__}.".startswith(f"{package}."):
                return engine
    return None


def open_table(data: Any, only: Collection[Label] | None = None) -> Table:
    """Wrap a user's frame without copying it. A query is run, once.

    Args:
        data: The frame, or a pandas series as a table of one column.
        only: The columns that will be read, where leaving out the rest saves time.
    """
    if (engine := engine_of(data)) in _THROUGH_ARROW:
        extra, feature = _THROUGH_ARROW[engine]
        require("pyarrow", extra=extra, feature=f"working on {feature}")
    match engine:
        case "pandas":
            return MemoryTable(open_pandas(data, only))
        case "polars":
            return open_polars_table(data, only)
        case "dask":
            return open_dask(data)
        case "arrow":
            return MemoryTable(open_arrow(_narrowed(data, data.column_names, only)))
        case "dataset":
            return open_dataset(data)
        case "batches":
            return open_batches(data)
        case "duckdb":
            return open_duckdb(data)
        case "ibis":
            return open_ibis(_narrowed(data, data.columns, only))
        case "spark":
            return open_spark(data)
    if hasattr(data, "read_next_batch"):
        raise PrepchecksError(
            "a RecordBatchReader can be read only once, and the rules take several passes; pass "
            "reader.read_all(), or write it with pyarrow.dataset.write_dataset and pass that"
        )
    raise PrepchecksError(
        "expected a pandas, Polars, Dask or Spark DataFrame, an Arrow table or data set, a DuckDB "
        f"relation or an Ibis table, got {type(data).__name__}; load the data into one first"
    )


def _narrowed(data: Any, names: Collection[str], only: Collection[Label] | None) -> Any:
    return data.select(list(only)) if only and set(only) <= set(names) else data


def reopened(part: Part) -> Part:
    """The partition as a frame of its own, so that its source shows the edits too."""
    frame = part.export()
    match engine_of(frame):
        case "arrow":
            fresh = open_arrow(frame, part.start)
        case "batches":
            fresh = open_arrow(frame.to_table(), part.start)
        case "polars":
            fresh = open_polars(frame.lazy().collect(), part.start)
        case _:
            alone = isinstance(frame, pd.Series)
            table = open_table(frame.to_frame(*part.columns) if alone else frame)
            fresh = table.gather(list(table.columns), None)
    return replace(fresh, start=part.start, whole=part.whole)


def header_of(data: Any) -> Any:
    """A frame with the columns and dtypes of this one and no rows, or else a lazy copy of it."""
    match engine_of(data):
        case "pandas":
            return rows_of(data, np.arange(0))
        case "polars":
            return data.clear()
        case "arrow":
            return data.schema.empty_table()
        case "duckdb" | "ibis" | "spark":
            return data.limit(0)
    return shallow_copy(data)


def shallow_copy(data: Any) -> Any:
    """A frame that later changes to this one do not reach. Most engines' frames never change."""
    return copy.copy(data) if engine_of(data) in ("pandas", "polars", "dask") else data
