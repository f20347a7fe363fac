"""64-bit hashes of cells and rows, which depend on the values and not on the engine or the dtype.

Schema files hold these hashes and plans draw values by them, so they must never change.
"""

import datetime
import hashlib
import pickle
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from struct import pack
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.tables import Part
from prepchecks.engines.times import Clock, clock_of, nanoseconds
from prepchecks.labels import Label
from prepchecks.stats.digests import is_number, remainder

_ALL_BITS = 2**64 - 1
_MISSING = _ALL_BITS  # as a float these bits are a NaN, so no number has them
_NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def mixed(keys: Array) -> Array:
    """The keys with each bit spread over all 64, by the last step of SplitMix64."""
    keys = keys ^ (keys >> np.uint64(30))
    keys *= np.uint64(0xBF58476D1CE4E5B9)
    keys ^= keys >> np.uint64(27)
    keys *= np.uint64(0x94D049BB133111EB)
    keys ^= keys >> np.uint64(31)
    return keys


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


_CLOCKS = {clock: _digest(f"clock {clock.name}".encode()) for clock in Clock}


def value_key(value: Any) -> int:
    """64 bits that stand for one value. Numbers count by value, and times as instants."""
    if isinstance(value, str):
        return _digest(b"t" + value.encode(errors="surrogatepass"))
    if pd.isna(value) is True:
        return _MISSING
    if isinstance(value, np.number | np.bool_) and value.dtype.kind in "biuf":
        value = value.item()
    if is_number(value):
        lost = remainder(value)
        nearest = int.from_bytes(pack(">d", float(value) + 0.0))
        return nearest ^ _digest(f"r{lost}".encode()) if lost else nearest
    if clock := clock_of(value):
        return (nanoseconds(value) & _ALL_BITS) ^ _CLOCKS[clock]
    return _digest(_content(value))


def _content(value: Any) -> bytes:
    """The bytes of a list, a record, or any other value that is not text, a number or a time."""
    if isinstance(value, Mapping):
        return b"m" + _keys_of(sorted(map(value_key, value.items())))
    if isinstance(value, Set):
        return b"s" + _keys_of(sorted(map(value_key, value)))
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return b"l" + _keys_of(map(value_key, value))
    if isinstance(value, Hashable):
        return b"o" + ascii(value).encode()
    return b"p" + pickle.dumps(value, protocol=5)  # the text of a large object leaves parts out


def _keys_of(keys: Iterable[int]) -> bytes:
    return b"".join(key.to_bytes(8) for key in keys)


def cell_keys(column: Column) -> Array:
    """The `value_key` of each cell."""
    if column.kind.numeric and column.kind is not Kind.DECIMAL:
        floats = column.floats()
        keys = _float_keys(floats)
        if column.kind is Kind.INTEGER and column.dtype.itemsize == 8:
            large = (np.abs(floats) >= 2**53).nonzero()[0]  # floats round these
            keys[large] = _value_keys(column.take(large).numbers().tolist())
        return keys
    if column.kind is Kind.NESTED:
        return _value_keys(column.stored().objects())
    if column.kind is Kind.TIME and (ticks := column.stored().ticks()):
        counts = ticks.counts & _ALL_BITS if ticks.counts.dtype == object else ticks.counts
        keys = counts.astype(np.uint64) * np.uint64(ticks.tick) ^ np.uint64(_CLOCKS[ticks.clock])
        return np.where(column.missing(), np.uint64(_MISSING), keys)
    codes, values = column.codes()
    return _value_keys([*values, None])[codes]


def _value_keys(values: Sequence[Any]) -> Array:
    return np.fromiter(map(value_key, values), dtype=np.uint64, count=len(values))


def _float_keys(floats: Array) -> Array:
    keys = (floats + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    return np.where(np.isnan(floats), np.uint64(_MISSING), keys)


def portable_keys(column: Column, *, single_precision: bool) -> Array:
    """As `cell_keys`, for comparing two tables that may have been read in different ways.

    Text that spells a number or an ISO date counts as that. With `single_precision`, each number
    counts as the nearest float32.
    """
    if column.kind in (Kind.TEXT, Kind.CATEGORY, Kind.OTHER):
        codes, values = column.codes()
        values = [*map(_spelt, values), None]
        keys = _value_keys(values)
        if single_precision:
            numbers = [at for at, value in enumerate(values) if is_number(value)]
            keys[numbers] = _single_keys(np.array([values[at] for at in numbers], dtype=float))
        return keys[codes]
    if column.kind.numeric and single_precision:
        return _single_keys(column.floats())
    return cell_keys(column)


def _single_keys(floats: Array) -> Array:
    with np.errstate(over="ignore"):
        return _float_keys(floats.astype(np.float32).astype(np.float64))


def _spelt(value: Any) -> Any:
    """The number or the time that a text spells; any other value stays as it is."""
    if not isinstance(value, str):
        return value
    if _NUMBER.fullmatch(value):
        return Decimal(value) if value.lstrip("+-").isdigit() else float(value)
    if _DATE.match(value):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(value)
    return value


def term(keys: Array, place: int) -> Array:
    """What the cells of the column at this place add to the hashes of their rows.

    A row's hash is the sum of its terms, so a column can be added or taken out at any time.
    """
    return mixed(keys ^ np.uint64(_digest(b"c%d" % place)))


def hash_rows(part: Part, labels: Sequence[Label]) -> Array:
    """A hash of each row's values in these columns."""
    hashes = np.zeros(part.n_rows, dtype=np.uint64)
    for place, label in enumerate(labels):
        hashes += term(cell_keys(part.columns[label]), place)
    return hashes
