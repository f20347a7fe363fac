"""Telling what a pandas column holds."""

from collections.abc import Collection
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines import arrow_values
from prepchecks.engines.base import Array, Kind

ColumnType = tuple[Kind, np.dtype[Any]]
"""A column's kind, and the dtype of its numbers."""

_OBJECT = np.dtype(object)
_BOOLEAN: ColumnType = (Kind.BOOLEAN, np.dtype(np.uint8))
_DECIMAL: ColumnType = (Kind.DECIMAL, np.dtype(np.float64))
_INFERRED: dict[str, ColumnType] = {
    "boolean": _BOOLEAN,
    "integer": (Kind.INTEGER, np.dtype(np.int64)),
    "floating": (Kind.FLOAT, np.dtype(np.float64)),
    "mixed-integer-float": (Kind.FLOAT, np.dtype(np.float64)),
    "decimal": _DECIMAL,
    "string": (Kind.TEXT, _OBJECT),
    "empty": (Kind.TEXT, _OBJECT),
    "date": (Kind.TIME, _OBJECT),
    "datetime": (Kind.TIME, _OBJECT),
    "time": (Kind.TIME, _OBJECT),
    "timedelta": (Kind.TIME, _OBJECT),
}


def type_of(array: Any) -> ColumnType:
    """The type of a NumPy array or a pandas extension array."""
    if not isinstance(array, np.ndarray):
        return _extension_type(array.dtype)
    return _object_type(array) if array.dtype == _OBJECT else _numpy_type(array.dtype)


def common_type(types: Collection[ColumnType]) -> ColumnType:
    """The type of an object column whose partitions, where not empty, have these distinct types."""
    if len(types) <= 1:
        return next(iter(types), _INFERRED["empty"])
    kinds = {kind for kind, _ in types}
    if kinds <= {Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL}:
        return _DECIMAL if Kind.DECIMAL in kinds else _INFERRED["floating"]
    return Kind.NESTED if Kind.NESTED in kinds else Kind.OTHER, _OBJECT


@cache
def _numpy_type(dtype: np.dtype[Any]) -> ColumnType:
    if dtype.kind == "b":
        return _BOOLEAN
    if dtype.kind in "iu":
        return Kind.INTEGER, dtype
    if dtype.kind == "f" and dtype.itemsize <= 8:
        return Kind.FLOAT, dtype
    return {"M": Kind.TIME, "m": Kind.TIME, "U": Kind.TEXT}.get(dtype.kind, Kind.OTHER), _OBJECT


def _object_type(values: Array) -> ColumnType:
    """Go by the values: frames built from records often hold plain numbers as objects."""
    inferred = pd.api.types.infer_dtype(values, skipna=True)
    if inferred == "string":
        return _INFERRED[inferred]
    present = values[~pd.isna(values)]
    found = _INFERRED.get(pd.api.types.infer_dtype(present))
    if found is None and Decimal in (classes := set(map(type, present))):
        found = _DECIMAL if classes <= {Decimal, int, float} else None  # as after `fillna(0)`
    try:
        if found is None:
            pd.unique(present)
        elif found[0].numeric:
            present.astype(found[1])
    except TypeError:
        return Kind.NESTED, _OBJECT
    except OverflowError:
        return Kind.OTHER, _OBJECT
    return found or (Kind.OTHER, _OBJECT)


def _extension_type(dtype: Any) -> ColumnType:
    if isinstance(dtype, pd.CategoricalDtype):
        return Kind.CATEGORY, _OBJECT
    if isinstance(dtype, pd.StringDtype):
        return Kind.TEXT, _OBJECT
    if isinstance(dtype, pd.ArrowDtype) and (kind := arrow_values.kind_of(dtype.pyarrow_dtype)):
        return _DECIMAL if kind is Kind.DECIMAL else (kind, _OBJECT)
    if isinstance(dtype, pd.PeriodDtype) or dtype.kind in "mM":
        return Kind.TIME, _OBJECT
    if isinstance(dtype, pd.SparseDtype):
        return _numpy_type(dtype.subtype)
    return _numpy_type(getattr(dtype, "numpy_dtype", _OBJECT))
