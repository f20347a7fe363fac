"""Rows that are copies of one another, as oversampling or a careless join leaves them."""

from collections.abc import Iterable

import numpy as np

from prepchecks.engines.base import Array, Column, Kind, Mask

_FEW_VALUES = 20
_COMMON_ROWS = 5
_USUAL_SHARE = 0.2


def _telling(column: Column, codes: Array) -> Array:
    """How strongly each cell speaks against a coincidence: 2 is enough."""
    if codes.max() < _FEW_VALUES:
        return np.zeros(len(codes), dtype=int)
    # A value that fills much of the column is a default, which rows share by nature.
    unusual = np.bincount(codes + 1)[codes + 1] <= _USUAL_SHARE * len(codes)
    if not column.kind.numeric:
        return np.asarray((codes >= 0) & unusual, dtype=int)
    values = np.nan_to_num(column.floats())
    return np.asarray(((values != 0).astype(int) + (values % 1 > 0)) * unusual)


def first_copies(columns: Iterable[Column], target: Array) -> Mask:
    """The rows that are not copies of an earlier row.

    Copies agree in the target and in every column other than a key, which is often added after
    the copying. But rows also agree by nature where columns hold few values, and a leaking flag
    must not vanish with them. So a table of a few patterns has no copies. Rows that differ in a
    key, or of which five or more are equal, are copies only if they share a measurement, or two
    values of columns that have many.
    """
    n_rows, has_key = len(target), False
    everyone = np.ones(n_rows, dtype=bool)
    group, telling = np.unique(target, return_inverse=True)[1], np.zeros(n_rows, dtype=int)
    for column in columns:
        if group.max() == n_rows - 1:
            return everyone
        if column.kind is Kind.NESTED:
            continue
        codes, values = (column := column.stored()).codes()
        if len(values) == n_rows and not (column.kind.numeric and any(v % 1 for v in values)):
            has_key = True
            continue
        group = np.unique(group * (len(values) + 1) + codes, return_inverse=True)[1]
        telling += _telling(column, codes)
    _, first, sizes = np.unique(group, return_index=True, return_counts=True)
    if len(sizes) <= _FEW_VALUES:
        return everyone
    kept: Mask = (has_key | (sizes[group] >= _COMMON_ROWS)) & (telling < 2)
    kept[first] = True
    return kept
