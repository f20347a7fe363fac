"""The only code that knows an engine."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.base import Table
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.pandas import open_pandas, rows_of
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
lazy from prepchecks.engines.dask import open_dask
lazy from prepchecks.engines.polars import open_polars


def engine_of(data: object) -> str | None:
    """`"pandas"`, `"polars"` or `"dask"`, told without importing anything; else `None`."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return "pandas"
    for kind in type(data).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("polars", "dask") and kind.__name__ in ("DataFrame", "LazyFrame"):
            return package
    return None


def open_table(data: Any, only: Collection[Label] | None = None) -> Table:
    """Wrap a user's frame without copying it.

    Args:
        data: The frame, or a pandas series as a table of one column.
        only: The columns that will be read, where leaving out the rest saves time.
    """
    engine = engine_of(data)
    if engine == "pandas":
        return MemoryTable(open_pandas(data, only))
    if engine == "polars":
        return MemoryTable(open_polars(data, only))
    if engine == "dask":
        return open_dask(data)
    raise PrepchecksError(
        f"expected a pandas, Polars or Dask DataFrame, got {type(data).__name__}; "
        "load the data into one first"
    )


def header_of(data: Any) -> Any:
    """A frame with the columns and dtypes of this one and no rows; for Dask, just a lazy copy."""
    engine = engine_of(data)
    if engine == "pandas":
        return rows_of(data, np.arange(0))
    return data.clear() if engine == "polars" else data.copy()
