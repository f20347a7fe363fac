"""The two ends of a range: reading them, writing them down and rounding them."""

import datetime
import math
import re
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.decimals import as_decimal, at_scale, next_at_scale
from prepchecks.engines.times import DAY, SECOND, Clock, clock_of, time_at
from prepchecks.stats.exact import clock_between, position
from prepchecks.wording import number

_ROUGH = Context()
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME_OF_DAY = re.compile(r"\d\d:\d\d[\d:.]*")
_DURATION = re.compile(r"-?P[\dT].*|-?\d+ days? ?\+?[\d:.]*")


def read_bound(given: Any) -> Any:
    """A bound as a number, a date, a time or a duration. Text is read as `write_bound` gives it."""
    if isinstance(given, str):
        given = _parsed(given.strip())
    if isinstance(given, np.datetime64 | datetime.datetime):
        given = pd.Timestamp(given)
    elif isinstance(given, np.timedelta64 | datetime.timedelta):
        given = pd.Timedelta(given)
    elif isinstance(given, np.generic):
        given = given.item()
    if given is pd.NaT or isinstance(given, bool):
        raise TypeError(given)
    if type(given) is int or clock_of(given):
        return given
    if isinstance(given, Decimal) and given.is_finite() and as_decimal(float(given)) != given:
        return int(given) if given == int(given) else given  # no float has these digits
    return float(given)


def _parsed(text: str) -> Any:
    if _DATE.match(text):
        return datetime.date.fromisoformat(text) if _DATE.fullmatch(text) else pd.Timestamp(text)
    if _TIME_OF_DAY.fullmatch(text):
        return datetime.time.fromisoformat(text)
    if _DURATION.fullmatch(text):
        return pd.Timedelta(text)
    float(text)  # this raises `ValueError`, which `Decimal` does not
    return int(text) if text.lstrip("-").isdecimal() else Decimal(text)


def write_bound(bound: Any) -> Any:
    """A bound as a schema file can hold it: a plain number, or text."""
    return bound if isinstance(bound, int | float) else str(bound)


def span(low: Any, high: Any) -> str:
    """Two bounds for a message."""
    return f"[{_worded(low)}, {_worded(high)}]"


def _worded(bound: Any) -> str:
    return number(bound) if isinstance(bound, (float, int)) else str(bound)


def inward_decimals(low: float, high: float, scale: int) -> tuple[float, float]:
    """Learned bounds, rounded inward to the scale of a decimal column."""
    size = max((abs(end) for end in (low, high) if math.isfinite(end)), default=0)

    def inward(bound: float, rounding: str) -> float:
        # Rounding noise must not push out a value that is on the bound.
        nearest = float(at_scale(bound, scale, ROUND_HALF_EVEN))
        on_it = abs(nearest - bound) <= 16 * math.ulp(size)
        return nearest if on_it else float(at_scale(bound, scale, rounding))

    return inward(low, ROUND_CEILING), inward(high, ROUND_FLOOR)


def round_past(value: float, start: Any, side: int) -> float:
    """A round number just past an extreme value, which is a cell and must not be shared.

    Args:
        value: The largest value if `side` is 1, and the smallest if it is -1.
        start: The other end of its range. The step is between a twentieth and a half of that.
        side: The direction in which to round.
    """
    exact = as_decimal(side * value)
    reach = _ROUGH.subtract(exact, as_decimal(side * start)) or exact or Decimal(2)
    power = _ROUGH.divide(reach, 2).adjusted()
    whole = isinstance(value, int)
    past = next_at_scale(exact, -max(power, 0) if whole else -power)
    if whole:
        return side * int(past)
    largest = sys.float_info.max
    return side * max(min(float(past), largest), math.nextafter(side * value, largest)) + 0.0


def _time_past(total: int, start: int, side: int, clock: Clock) -> Any:
    """As `round_past` for nanoseconds, to a whole second, minute, hour or day."""
    steps = (DAY, 3600 * SECOND, 60 * SECOND)
    step = next((step for step in steps if 2 * step <= abs(total - start)), SECOND)
    past = side * (side * total // step + 1) * step
    return time_at(min(max(past, 0), DAY - 1) if clock is Clock.OF_DAY else past, clock)


def widened(low: Any, high: Any, least: float, most: float) -> tuple[Any, Any]:
    """The bounds, with each that an extreme value crosses moved out to a round value past it."""
    clock = clock_between(low, high)

    def past(value: Any, start: Any, side: int) -> Any:
        return _time_past(value, start, side, clock) if clock else round_past(value, start, side)

    first, last = position(low), position(high)
    return (
        past(least, last if last < math.inf else most, -1) if least < first else low,
        past(most, first if first > -math.inf else least, 1) if most > last else high,
    )
