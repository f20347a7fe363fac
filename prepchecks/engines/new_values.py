"""Plain values as a new column, or in place of missing values, on any engine."""

from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.base import Column, Kind, Mask, Stored
from prepchecks.engines.decimals import to_decimals
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.engines.times import clock_of, like, nanoseconds
from prepchecks.errors import PrepchecksError


def new_column(part: Part, values: Any) -> Stored:
    """A column for this partition, from one value or from one for each row."""
    return part.source.new_column(_as_series(values, part.n_rows).infer_objects())


def fill_missing(column: Column, values: Any) -> Stored:
    """The column with one value, or the next of several, in each row where it is missing.

    The dtype stays, except that categories grow. A column without any value may get another
    dtype, because readers have to guess the dtype of such a column.
    """
    stored, missing = column.stored(), column.missing()
    series = _as_series(values, int(np.count_nonzero(missing)))
    try:
        if stored.kind is Kind.CATEGORY:
            stored = stored.with_categories(_categories(values))
        new = PandasColumn.of(series)
        present = ~new.missing()
        if not present.any():
            return stored
        where = missing.copy()
        where[missing] = present
        return _filled(stored, where, new.take(present.nonzero()[0]))
    except (TypeError, ValueError, OverflowError) as error:
        if not missing.all():
            raise PrepchecksError(
                f"its dtype, {stored.engine_dtype}, cannot hold the values that are to fill it; "
                "convert the column first"
            ) from error
    keeps_objects = stored.one_of_many and stored.holds_objects
    return stored.of_series(series.astype(object) if keeps_objects else series.infer_objects())


def _as_series(values: Any, n_rows: int) -> pd.Series[Any]:
    if pd.api.types.is_scalar(values):
        return pd.Series([values]).repeat(n_rows)
    # As objects, large integers stay exact beside a `None`.
    series = pd.Series(values, dtype=object if isinstance(values, list | tuple) else None)
    if len(series) != n_rows:
        raise PrepchecksError(
            f"the action gave {len(series):,} values for {n_rows:,} rows; "
            "give a single value, or one for each row"
        )
    return series


def _categories(values: Any) -> list[Any]:
    """The distinct values. For a single value or a `Categorical`, no row has to take them."""
    several = [values] if pd.api.types.is_scalar(values) else values
    return list(pd.Categorical(several).categories)


def _filled(stored: Stored, where: Mask, new: Stored) -> Stored:
    """Raises `TypeError` if the new values are of another kind than the column's."""
    if new.kind is Kind.CATEGORY:
        new = PandasColumn(np.asarray(new.to_pandas()))
    if stored.kind in (Kind.CATEGORY, Kind.OTHER, Kind.NESTED):
        return stored.fill(where, new.objects())
    if stored.kind is not new.kind and not (stored.kind.numeric and new.kind.numeric):
        raise TypeError(f"{new.kind} values among {stored.kind} values")
    if stored.kind is Kind.DECIMAL:
        return stored.fill(where, to_decimals(new.objects(), stored.scale))
    if stored.kind.numeric:
        numbers = np.zeros(len(stored), new.dtype)
        numbers[where] = new.numbers()
        return stored.put(numbers, lambda: where)
    return stored.fill(where, _times(stored, new) if stored.kind is Kind.TIME else new.objects())


def _times(stored: Stored, new: Stored) -> list[Any]:
    """The new times, rounded down to the column's unit and in the class of its other cells."""
    ticks = stored.ticks()
    if ticks is None:
        return new.objects()
    codes, times = new.codes()
    if any(clock_of(time) is not ticks.clock for time in times):
        raise TypeError(f"other times among {ticks.clock}")
    times = [ticks.value(nanoseconds(time) // ticks.tick) for time in times]
    if stored.holds_objects:
        for cell in stored.take((~stored.missing()).nonzero()[0][:1]).objects():
            times = [like(cell, time) for time in times]
    return [times[code] for code in codes]
