"""Reading an Arrow array's buffers, several times as fast as the engines' own conversions."""

from typing import Any

import numpy as np
lazy import pyarrow

from prepchecks.engines.base import Array, Mask


def _valid(array: Any) -> Array:
    bits = np.frombuffer(array.buffers()[0], dtype=np.uint8, offset=array.offset // 8)
    skip = array.offset % 8
    return np.unpackbits(bits, count=skip + len(array), bitorder="little")[skip:]


def cells(array: Any, dtype: np.dtype[Any]) -> Array:
    """The array's own memory, with anything under a null."""
    if not len(array):
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)
    values.flags.writeable = False
    return values


def in_place(array: Any, dtype: np.dtype[Any]) -> bool:
    """Whether `numbers` can give the array's own memory."""
    return dtype.kind != "f" or not array.null_count


def numbers(array: Any, dtype: np.dtype[Any], out: Array | None = None) -> Array:
    """An array of integers or floats. A null is NaN among floats, and anything among integers."""
    values = cells(array, dtype)
    if in_place(array, dtype):
        if out is not None:
            out[:] = values
        return values
    return with_nans(values, _valid(array).view(np.int8) - np.int8(1), out)


def with_nans(values: Array, nulls: Array, out: Array | None = None) -> Array:
    """Floats with NaN where the int8 `nulls` are -1, and not 0. It beats assigning by a mask."""
    bits = f"i{values.itemsize}"
    out = np.empty(len(values), values.dtype) if out is None else out
    np.bitwise_or(values.view(bits), nulls, out=out.view(bits))  # all ones is a NaN
    return out


def validity(array: Any) -> Any:
    """The bitmap of the cells that are not null, from the first cell on; `None` if all are."""
    return array.is_valid().buffers()[1] if array.offset else array.buffers()[0]


def of_cells(values: Array, valid: Any) -> Any:
    """An Arrow array on this memory, with that bitmap."""
    buffers = [valid, pyarrow.py_buffer(np.ascontiguousarray(values))]
    return pyarrow.Array.from_buffers(pyarrow.from_numpy_dtype(values.dtype), len(values), buffers)


def missing(array: Any, dtype: np.dtype[Any]) -> Mask:
    """Where a numeric array has a null or a NaN."""
    gaps = np.isnan(cells(array, dtype)) if dtype.kind == "f" else np.zeros(len(array), dtype=bool)
    if array.null_count:
        np.greater_equal(gaps, _valid(array).view(bool), out=gaps)  # NaN, or not valid
    return np.asarray(gaps)
