"""Times and durations as whole numbers, which compare exactly in any unit and zone."""

import datetime
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SECOND = 10**9
DAY = 86_400 * SECOND
NANOSECONDS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NAIVE_START, _MICROSECOND = datetime.datetime(1970, 1, 1), datetime.timedelta(microseconds=1)
_ZONED_START = _NAIVE_START.replace(tzinfo=datetime.UTC)


class Clock(StrEnum):
    """What a time is counted from. Only times on the same clock can be compared."""

    NAIVE = "times without a zone"
    ZONED = "times with a zone"
    DURATION = "durations"
    OF_DAY = "times of day"


class Ticks(NamedTuple):
    """A column of times, as counts of `tick` nanoseconds. Anything may stand at a gap."""

    counts: NDArray[Any]
    tick: int
    clock: Clock

    def value(self, count: int) -> Any:
        """The time that a count stands for."""
        return time_at(int(count) * self.tick, self.clock)


def clock_of(value: Any) -> Clock | None:
    """The clock of a date, a time or a duration; `None` for any other value."""
    if isinstance(value, datetime.date):
        return Clock.NAIVE if getattr(value, "tzinfo", None) is None else Clock.ZONED
    if isinstance(value, datetime.time):
        return Clock.OF_DAY if value.tzinfo is None else None
    return Clock.DURATION if isinstance(value, datetime.timedelta) else None


def nanoseconds(value: Any) -> int:
    """How far a value lies from the start of its clock. A date counts as its midnight."""
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return int(value.asm8.view(np.int64)) * NANOSECONDS[value.unit]
    if isinstance(value, datetime.timedelta):
        return value // _MICROSECOND * 1000
    if isinstance(value, datetime.time):
        seconds = (value.hour * 60 + value.minute) * 60 + value.second
        return seconds * SECOND + value.microsecond * 1000
    if isinstance(value, datetime.datetime):
        start = _NAIVE_START if value.utcoffset() is None else _ZONED_START
        return (value - start) // _MICROSECOND * 1000
    return int(value.toordinal() - _EPOCH) * DAY


def time_at(total: int, clock: Clock) -> Any:
    """The reverse of `nanoseconds`. A time with a zone is given in UTC."""
    if clock is Clock.OF_DAY:
        return time_at(total, Clock.NAIVE).time()
    unit: Any = next(unit for unit, size in NANOSECONDS.items() if total % size == 0)
    count = total // NANOSECONDS[unit]
    if clock is Clock.DURATION:
        return pd.Timedelta(np.timedelta64(count, unit))
    time = pd.Timestamp(np.datetime64(count, unit))
    return time.tz_localize("UTC") if clock is Clock.ZONED else time


def of_objects(codes: NDArray[Any], values: Sequence[Any]) -> Ticks | None:
    """The ticks of a column's `codes`, unless its values are on no single clock."""
    clock = clock_of(values[0]) if values else None
    if clock is None or any(clock_of(value) is not clock for value in values):
        return None
    types = set(map(type, values))
    tick = DAY if types == {datetime.date} else 1 if types & {pd.Timestamp, pd.Timedelta} else 1000
    counts = np.array([*(nanoseconds(value) // tick for value in values), 0], dtype=object)
    return Ticks(counts[codes], tick, clock)


def like(cell: Any, time: Any) -> Any:
    """A time from `time_at`, in the class and the zone of the Python object that it replaces."""
    if clock_of(cell) is Clock.ZONED:
        time = time.tz_convert(cell.tzinfo)
    if type(cell) is datetime.date:
        return time.date()
    if type(cell) is datetime.datetime:
        return time.to_pydatetime()
    return time.to_pytimedelta() if type(cell) is datetime.timedelta else time
