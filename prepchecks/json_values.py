"""Python values as JSON and back, exactly. What JSON lacks becomes `{"$tag": content}`."""

import datetime
import json
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.engines.times import Clock, nanoseconds, time_at
from prepchecks.errors import PrepchecksError


def _decimal(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation:
        raise ValueError(f"{text!r} is not a decimal") from None


_READERS: dict[str, Callable[[Any], Any]] = {
    "$tuple": lambda items: tuple(decode(item) for item in items),
    "$map": lambda pairs: {decode(key): decode(value) for key, value in pairs},
    "$float": {"inf": math.inf, "-inf": -math.inf, "nan": math.nan}.__getitem__,
    "$timestamp": pd.Timestamp,
    "$date": datetime.date.fromisoformat,
    "$time": datetime.time.fromisoformat,
    "$timedelta": lambda total: time_at(operator.index(total), Clock.DURATION),
    "$decimal": _decimal,
    "$period": lambda pair: pd.Period(pair[0], freq=pair[1]),
    "$interval": lambda parts: pd.Interval(*decode(parts)),
    "$bytes": bytes.fromhex,
}


def encode(value: Any) -> Any:
    """The JSON form of a label, a parameter or a piece of evidence."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"$tuple": [encode(item) for item in value]}
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: encode(item) for key, item in value.items()}
        return {"$map": [[encode(key), encode(item)] for key, item in value.items()]}
    return _encode_rare(value)


def _encode_rare(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return {
            "$timestamp" if isinstance(value, datetime.datetime) else "$date": value.isoformat()
        }
    if isinstance(value, datetime.timedelta):
        return {"$timedelta": nanoseconds(value)}
    if isinstance(value, datetime.time):
        return {"$time": value.isoformat()}
    if isinstance(value, Decimal):
        return {"$decimal": str(value)}
    if isinstance(value, pd.Period):
        return {"$period": [str(value), value.freqstr]}
    if isinstance(value, pd.Interval):
        return {"$interval": encode([value.left, value.right, value.closed])}
    if isinstance(value, bytes):
        return {"$bytes": value.hex()}
    raise PrepchecksError(
        f"a plan file cannot hold {value!r}, a {type(value).__name__}; use text or numbers instead"
    )


def through_json(value: Any) -> Any:
    """The value as it would come back from a file. Raises if a file cannot hold it."""
    return decode(json.loads(json.dumps(encode(value))))


def decode(value: Any) -> Any:
    """The value that `encode` was given."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    tag = next(iter(value), "")
    if tag.startswith("$"):
        return _READERS[tag](value[tag])
    return {key: decode(item) for key, item in value.items()}
