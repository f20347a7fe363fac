"""How each dtype maps to numbers. A column is built as numbers and converted to its dtype last."""

import datetime
import decimal
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.base import Array, Kind, Mask
from prepchecks.engines.pandas_columns import PandasColumn

OBJECT = np.dtype(object)
_INT64 = np.dtype(np.int64)
_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_DAY = 86_400 * 10**9
_START = datetime.date(2020, 1, 1)
_EPOCH = datetime.date(1970, 1, 1)
_YEARS_1_TO_9999 = (-719_161 * _DAY, 2_932_895 * _DAY)


def _same(value: Any) -> Any:
    return value


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


@dataclass(frozen=True)
class Storage:
    """How the values of one pandas dtype map to numbers.

    Attributes:
        numbers: The NumPy dtype of those numbers; `None` if the values have to be listed.
        encode: One value, such as a check's limit, as a number.
        decode: Numbers as something that `pd.Series` takes.
        limits: The dtype's range, where it is narrower than that of `numbers`.
        origin: The simplest value.
        step: The distance between simple values.
        mixed: Whether listed values of any type can be stored.
    """

    dtype: Any
    kind: Kind
    numbers: np.dtype[Any] | None = None
    encode: Callable[[Any], Any] = _plain
    decode: Callable[[Array], Any] = _same
    limits: tuple[int, int] | None = None
    origin: int = 0
    step: int = 1
    mixed: bool = False

    @property
    def holds_missing(self) -> bool:
        """Whether the dtype has a missing value. NumPy's integers and booleans have none."""
        return not (isinstance(self.dtype, np.dtype) and self.dtype.kind in "biu")

    def series(self, cells: Any, missing: Mask | None = None) -> pd.Series[Any]:
        """A column with the cells, in order, in the rows that are not missing."""
        column = pd.Series(cells, dtype=self.dtype)
        if missing is None or not missing.any():
            return column
        rows = np.where(missing, -1, np.cumsum(~missing) - 1)
        return pd.Series(column.array.take(rows, allow_fill=True), dtype=self.dtype)


OBJECTS = (Storage(OBJECT, Kind.TEXT, mixed=True), Storage(OBJECT, Kind.FLOAT, np.dtype(float)))


def of_pandas(dtype: Any) -> Storage:
    """The storage of a pandas dtype."""
    dtype = pd.api.types.pandas_dtype(dtype)
    if dtype == OBJECT or dtype.kind == "U":
        return Storage(OBJECT if isinstance(dtype, np.dtype) else dtype, Kind.TEXT)
    empty = PandasColumn.of(pd.Series([], dtype=dtype))
    if empty.kind in (Kind.INTEGER, Kind.FLOAT):
        return Storage(dtype, empty.kind, empty.dtype)
    return _times(dtype) if dtype.kind in "mM" else Storage(dtype, empty.kind)


def _times(dtype: Any) -> Storage:
    details = getattr(dtype, "pyarrow_dtype", dtype)
    unit = getattr(details, "unit", None) or np.datetime_data(dtype)[0]
    zone, moment, tick = getattr(details, "tz", None), dtype.kind == "M", _NANOSECONDS[unit]

    def encode(value: Any) -> Fraction:
        time: Any = pd.Timestamp(value) if moment else pd.Timedelta(value)
        if zone is not None and time.tz is None:
            time = time.tz_localize(zone)
        return Fraction(int(time.asm8.view(_INT64)) * _NANOSECONDS[time.unit], tick)

    def decode(numbers: Array) -> Any:
        times = numbers.view(f"{dtype.kind}8[{unit}]")
        return times if zone is None else pd.DatetimeIndex(times, tz="UTC").tz_convert(zone)

    # The least int64 is NaT, and a time zone must not push a value over the end.
    most = np.iinfo(_INT64).max - _DAY
    limits = (max(_YEARS_1_TO_9999[0] // tick, -most), min(_YEARS_1_TO_9999[1] // tick, most))
    origin = (_START - _EPOCH).days * _DAY // tick if moment else 0
    return Storage(dtype, Kind.TIME, _INT64, encode, decode, limits, origin, _DAY // tick)


def of_dates(dtype: Any) -> Storage:
    """The storage of calendar dates, as day numbers."""
    return Storage(
        dtype,
        Kind.TIME,
        _INT64,
        lambda value: pd.Timestamp(value).toordinal(),
        lambda numbers: [datetime.date.fromordinal(day) for day in numbers.tolist()],
        (datetime.date.min.toordinal(), datetime.date.max.toordinal()),
        _START.toordinal(),
    )


def of_decimals(dtype: Any, precision: int, scale: int) -> Storage:
    """The storage of decimals, as multiples of their last digit."""
    most = 10 ** min(precision, 18) - 1
    return Storage(
        dtype,
        Kind.OTHER,
        _INT64,
        lambda value: Fraction(value) * 10**scale,
        lambda numbers: [decimal.Decimal(units).scaleb(-scale) for units in numbers.tolist()],
        (-most, most),
    )
