"""A column's cells in one of three forms that are the same on every engine, and hashes of rows."""

import re
import zlib
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.times import SECOND, Clock
from prepchecks.stats.hashes import term

HASH_BITS = 44
_FIRST_VALUES = 50
_ISO_DATE = re.compile(r"\d{4}([-/])\d\d\1\d\d(?:$|[T ]\d)")
_EXACT_IN_SINGLE_PRECISION = 2**24


class Form(StrEnum):
    """How the gate reads a column."""

    NUMBERS = "numbers"  # durations and times of day too, in seconds
    TIMES = "times"  # dates in text too, if the year comes first
    TEXT = "text"
    OPAQUE = "opaque"  # only its missing values can be counted


class Cells(NamedTuple):
    """Some rows of one column.

    Attributes:
        values: Floats with NaN for a missing value. For text, places in `texts`, or -1.
        texts: The distinct values of a column of text.
    """

    values: Array
    texts: Sequence[str] | None = None

    def take(self, rows: Array) -> Cells:
        """The cells at these positions."""
        return Cells(self.values[rows], self.texts)


def family(kind: Kind) -> str:
    """The kind in words. Kinds that a reader may swap between batches get the same word."""
    return "numeric" if kind.numeric else "text" if kind is Kind.CATEGORY else kind.value


def same_family(found: Kind, usual: Kind) -> bool:
    """Whether a column may be of this kind. One that held mixed objects may be of any."""
    return usual is Kind.OTHER or family(found) == family(usual)


def form_of(column: Column) -> Form:
    """How to read a column, told from its kind and its first values."""
    if column.kind.numeric:
        return Form.NUMBERS
    if column.kind is Kind.NESTED:
        return Form.OPAQUE
    first = column.take(np.flatnonzero(~column.missing())[:_FIRST_VALUES])
    if column.kind is Kind.TIME:
        ticks = first.stored().ticks()
        if ticks is None:
            return Form.OPAQUE
        return Form.TIMES if ticks.clock in (Clock.NAIVE, Clock.ZONED) else Form.NUMBERS
    dates = [bool(_ISO_DATE.match(str(value))) for value in first.codes()[1]]
    return Form.TIMES if sum(dates) > 0.8 * len(dates) else Form.TEXT


def read_cells(column: Column, form: Form) -> Cells:
    """The column in this form. A value that is not of that form is read as minus infinity."""
    if form is Form.NUMBERS and column.kind.numeric:
        return Cells(column.floats())
    if form is Form.TEXT and column.kind is not Kind.NESTED:
        codes, values = column.codes()
        return Cells(codes, [str(value) for value in values])
    if form is Form.TIMES and column.kind in (Kind.TEXT, Kind.CATEGORY, Kind.OTHER):
        codes, values = column.codes()
        return Cells(np.append(_parsed_seconds(values), np.nan)[codes])
    readable = column.kind is Kind.TIME and form in (Form.TIMES, Form.NUMBERS)
    ticks = column.stored().ticks() if readable else None
    seconds = -np.inf if ticks is None else _seconds(ticks.counts, ticks.tick)
    missing = column.missing()
    if form is Form.TEXT:
        return Cells(np.where(missing, -1, 0), [""])
    return Cells(np.where(missing, np.nan, seconds))


def _seconds(counts: Array, tick: int) -> Array:
    """Whole seconds and their fraction apart, so that an instant is one float in every unit."""
    if tick >= SECOND:
        return counts.astype(np.float64) * (tick // SECOND)
    each = SECOND // tick
    return np.asarray((counts // each).astype(float) + (counts % each).astype(float) / each)


def _parsed_seconds(values: Sequence[Any]) -> Array:
    texts = pd.Index([str(value) for value in values], dtype=object)
    times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).as_unit("us")
    return np.where(times.isna(), -np.inf, _seconds(times.to_numpy("M8[us]").view("i8"), 1000))


def checksum(text: str) -> int:
    """What stands for a category in a summary. It has 24 bits, so many texts share each one."""
    return zlib.crc32(text.encode(errors="replace")) >> 8


def row_hashes(columns: Iterable[Cells], n_rows: int) -> Array:
    """A hash of each row, which is the same however its file was read."""
    hashes = np.zeros(n_rows, dtype=np.uint64)
    for place, cells in enumerate(columns):
        hashes += term(_keys(cells), place)
    return (hashes >> np.uint64(64 - HASH_BITS)).astype(np.int64)


def _keys(cells: Cells) -> Array:
    values, texts = cells
    if texts is not None:
        sums = [zlib.crc32(text.encode(errors="replace")) for text in texts]
        return np.asarray(np.array([*sums, 1 << 32], dtype=np.uint64)[values])
    # Readers differ in a float's last digits. Times and long keys need all of theirs.
    small = np.abs(values) < _EXACT_IN_SINGLE_PRECISION
    values = np.where(small, np.where(small, values, 0).astype(np.float32), values)
    return np.asarray(np.fmin(values + 0.0, np.inf).view(np.uint64))  # one zero, and one NaN
