"""Floats that we worked out ourselves, as a table that the statistics can read."""

from collections.abc import Iterable

import pandas as pd

from prepchecks.engines.base import Array, Column
from prepchecks.engines.memory import MemoryTable
from prepchecks.engines.pandas import open_pandas
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part, Table


def table_of(arrays: Iterable[Array], n_rows: int) -> Table:
    """A table whose columns are labelled 0, 1, 2 and so on."""
    columns: dict[object, Column] = {at: PandasColumn(array) for at, array in enumerate(arrays)}
    source = open_pandas(pd.Series(dtype=float)).source
    return MemoryTable(Part(source, columns, n_rows))
