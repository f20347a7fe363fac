"""Reading and editing Arrow arrays of any type, for every adapter alike."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from operator import methodcaller
from typing import Any

import numpy as np
lazy import pyarrow

from prepchecks.engines.base import Array, Kind, Mask
from prepchecks.engines.times import DAY, NANOSECONDS, Clock, Ticks, nanoseconds


def kind_of(of_type: Any) -> Kind | None:
    """The kind of an Arrow type; `None` for booleans, integers and floats."""
    types = pyarrow.types
    if types.is_boolean(of_type) or types.is_integer(of_type) or types.is_floating(of_type):
        return None
    if getattr(of_type, "storage_type", of_type).num_fields:
        return Kind.NESTED
    if types.is_dictionary(of_type):
        return Kind.CATEGORY
    if types.is_decimal(of_type):
        return Kind.DECIMAL
    if types.is_temporal(of_type) and not types.is_interval(of_type):
        return Kind.TIME
    texts = (pyarrow.string(), pyarrow.large_string(), pyarrow.string_view(), pyarrow.null())
    return Kind.TEXT if of_type in texts else Kind.OTHER


def is_unusual(of_type: Any) -> bool:
    """Whether some of Arrow's kernels refuse the type."""
    views = of_type in (pyarrow.string_view(), pyarrow.binary_view())
    wrapped = isinstance(of_type, pyarrow.BaseExtensionType | pyarrow.DictionaryType)
    return bool(views or wrapped or of_type.num_fields)


def _ordinary(array: Any) -> Any:
    """The array in one piece, and in a type that Arrow's kernels take."""
    if isinstance(array, pyarrow.ChunkedArray):
        array = array.combine_chunks()
    if isinstance(array, pyarrow.ExtensionArray):
        array = array.storage
    if pyarrow.types.is_dictionary(array.type):
        return _ordinary(array.dictionary).take(array.indices)
    if (plain := _without_views(array.type)) != array.type:
        return array.cast(plain)
    if pyarrow.types.is_decimal(array.type) and array.type.bit_width < 128:
        return array.cast(pyarrow.decimal128(array.type.precision, array.type.scale))
    return array


def _without_views(of_type: Any) -> Any:
    """The type with plain text and bytes in place of views, which Polars gives, at any depth."""
    types = pyarrow.types
    inner = [of_type.field(at) for at in range(of_type.num_fields)]
    fields = [field.with_type(_without_views(field.type)) for field in inner]
    if types.is_struct(of_type):
        return pyarrow.struct(fields)
    if types.is_large_list(of_type):
        return pyarrow.large_list(*fields)
    if types.is_list(of_type) or types.is_fixed_size_list(of_type):
        return pyarrow.list_(*fields, getattr(of_type, "list_size", -1))
    if types.is_binary_view(of_type):
        return pyarrow.large_binary()
    return pyarrow.large_string() if types.is_string_view(of_type) else of_type


def without_null_category(array: Any) -> Any:
    """A dictionary array in which a gap is a null index, and not the index of a null value.

    A data set gives the other kind for a partition whose key is missing, and Arrow can neither
    join those nor convert them to pandas.
    """
    valid = array.dictionary.is_valid().to_numpy(zero_copy_only=False)
    places = pyarrow.array(valid.cumsum() - 1, array.type.index_type, mask=~valid)
    return pyarrow.DictionaryArray.from_arrays(
        places.take(array.indices), array.dictionary.drop_null(), ordered=array.type.ordered
    )


def _restored(array: Any, of_type: Any) -> Any:
    if isinstance(of_type, pyarrow.BaseExtensionType):
        return of_type.wrap_array(array.cast(of_type.storage_type))
    return array if array.type == of_type else array.cast(of_type)


def taken(array: Any, rows: Array, gaps: Mask | None = None) -> Any:
    """The cells at these positions, with null where `gaps` is set."""
    positions = pyarrow.array(rows, mask=gaps)
    if pyarrow.types.is_run_end_encoded(array.type):
        decoded = pyarrow.compute.run_end_decode(array).take(positions)
        return pyarrow.compute.run_end_encode(decoded, run_end_type=array.type.run_end_type)
    if pyarrow.types.is_dictionary(array.type):  # decoding it would lose the order of its values
        return array.take(positions)
    return _restored(_ordinary(array).take(positions), array.type)


def filled(array: Any, where: Mask, cells: Sequence[Any] | Array) -> Any:
    """The array with one new cell for each marked row."""
    if pyarrow.types.is_dictionary(array.type):
        return _filled_dictionary(pyarrow.chunked_array(array).combine_chunks(), where, cells)
    old = _ordinary(array)
    if getattr(old.type, "tz", None):  # importing Pandera makes PyArrow ignore a value's zone
        cells = [nanoseconds(cell) // NANOSECONDS[old.type.unit] for cell in cells]
    both = pyarrow.concat_arrays([old, pyarrow.array(cells, type=old.type)])
    return _restored(both.take(_with_new_rows(where)), array.type)


def _filled_dictionary(array: Any, where: Mask, cells: Sequence[Any] | Array) -> Any:
    """The values that the dictionary has stay in their order, and any new ones follow them."""
    new = pyarrow.array(cells, type=array.type.value_type).dictionary_encode().cast(array.type)
    both = pyarrow.chunked_array([array, new]).combine_chunks()
    return both.take(_with_new_rows(where))


def _with_new_rows(where: Mask) -> Array:
    """Each row's own position or, for the marked rows in turn, those after the last row."""
    rows = np.arange(len(where))
    rows[where] = len(where) + np.arange(np.count_nonzero(where))
    return rows


def codes(array: Any) -> tuple[Array, list[Any]]:
    """As `Column.codes`."""
    encoded = _ordinary(array).dictionary_encode()
    if pyarrow.types.is_null(array.type):
        return np.full(len(array), -1), []
    values = listed(encoded.dictionary, methodcaller("to_pylist"))
    return encoded.indices.fill_null(-1).to_numpy(), values


def listed(array: Any, convert: Callable[[Any], list[Any]]) -> list[Any]:
    """The cells as objects, also a time beyond Python's years, such as SQL's infinity."""
    days = pyarrow.types.is_date(array.type)
    if not (days or pyarrow.types.is_timestamp(array.type)):
        return convert(array)
    counts, tick, _ = found = ticks(array)
    first, last = (nanoseconds(end) // tick for end in (datetime.min, datetime.max))
    far = (counts < first) | (counts > last)
    cells = convert(taken(array, np.arange(len(array)), far))
    for row, count in zip(far.nonzero()[0], counts[far], strict=True):
        # Only pandas holds such a time, and a date cannot be compared with pandas' times.
        cells[row] = (date.max if count > last else date.min) if days else found.value(count)
    return cells


def nearest_floats(decimals: Any) -> Array:
    """Decimals as float64, with NaN for null. Arrow's direct cast can miss the nearest float."""
    floats = _ordinary(decimals).cast(pyarrow.large_string()).cast(pyarrow.float64())
    return np.asarray(floats.to_numpy(zero_copy_only=False))


def ticks(array: Any) -> Ticks:
    """The ticks of an array of dates, times or durations."""
    types, of_type = pyarrow.types, array.type
    counts = _ordinary(array).view(f"int{of_type.bit_width}").fill_null(0).to_numpy()
    counts = counts.astype(np.int64, copy=False)
    if types.is_date(of_type):
        days = counts if types.is_date32(of_type) else counts // (DAY // NANOSECONDS["ms"])
        return Ticks(days, DAY, Clock.NAIVE)
    if types.is_timestamp(of_type):
        clock = Clock.ZONED if of_type.tz else Clock.NAIVE
    else:
        clock = Clock.DURATION if types.is_duration(of_type) else Clock.OF_DAY
    return Ticks(counts, NANOSECONDS[of_type.unit], clock)
