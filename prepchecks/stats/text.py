"""Text that stands for a missing value, and text that stands for a number."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.decimals import as_decimal
from prepchecks.stats.base import Statistic

TEXTUAL = frozenset({Kind.TEXT, Kind.CATEGORY, Kind.OTHER})
"""The kinds of column in which text can occur."""

# No leading zero and no plus sign: those belong to codes and telephone numbers.
_NUMBER = re.compile(r"-?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][+-]?\d+)?", re.ASCII)
_FLOAT_DIGITS = 17


def placeholder_text(value: Any) -> str | None:
    """A placeholder as normalised text, whether it was given as text or as a number."""
    number = None if isinstance(value, str) else _plain_number(value)
    return normalised(value) if number is None or number.is_nan() else str(value).casefold()


def normalised(value: Any) -> str | None:
    """Text without its outer spaces and its case; `None` for anything else."""
    return value.strip().casefold() if isinstance(value, str) else None


def as_number(value: Any, dtype: str) -> float:
    """Read a cell as a number of this dtype, or raise `ValueError`."""
    text = str(value)
    if "_" in text:  # Python reads 1_000, and nothing else does
        raise ValueError(text)
    if dtype == "int64":
        return int(text)
    if text.strip().lstrip("+-").isdecimal() and float(text) != int(text):
        raise OverflowError(text)
    return float(text)


def _plain_number(value: Any) -> Decimal | None:
    """The value of a number, or of text that is plainly one; `None` for anything else."""
    if isinstance(value, str):
        text = value.strip()
        plain = text in ("inf", "-inf") or (len(text) <= 400 and _NUMBER.fullmatch(text))
        try:
            return Decimal(text) if plain else None
        except ArithmeticError:  # an exponent too large to hold
            return None
    number = isinstance(value, int | float | Decimal | np.integer | np.floating)
    return as_decimal(value) if number and not isinstance(value, bool) else None


def numbers_among(texts: Iterable[str]) -> dict[Decimal, str]:
    """The placeholders that are numbers, by their value."""
    return {number: text for text in texts if (number := _plain_number(text)) is not None}


def marked_numbers(column: Column, numbers: Iterable[Decimal]) -> Array:
    """For each row, the place among `numbers` of the one that it holds, or -1."""
    places = {number: at for at, number in enumerate(numbers)}
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        marks, values = np.full(len(column), -1, dtype=np.int32), column.numbers()
        for number, at in places.items():
            if (held := _as_held(number, values.dtype)) is not None:
                marks[values == held] = at
        marks[column.missing()] = -1
        return marks
    if column.kind not in (*TEXTUAL, Kind.DECIMAL):
        return np.full(len(column), -1)
    codes, distinct = column.codes()
    return _places(distinct, places)[codes]


def _places(values: Sequence[Any], places: dict[Decimal, int]) -> Array:
    numbers = map(_plain_number, values)
    return np.array([*(-1 if n is None else places.get(n, -1) for n in numbers), -1])


def _as_held(number: Decimal, dtype: np.dtype[Any]) -> Any:
    """The number as a column of this dtype would hold it; `None` if it cannot."""
    if dtype.kind != "f":
        within = np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
        return int(number) if within and number == int(number) else None
    with np.errstate(over="ignore"):
        held = dtype.type(float(number))
    return held if (np.isinf(held), held == 0) == (number.is_infinite(), not number) else None


def _lossless_dtypes(value: Any) -> set[str]:
    text = str(value).strip()
    match = _NUMBER.fullmatch(text) if isinstance(value, str | int | float) else None
    if match is None or len(text) > 400:
        return set()
    if match[2] is None and match[3] is None:
        size = abs(int(text))
        return {name for name, most in (("float64", 2**53), ("int64", 2**63 - 1)) if size <= most}
    digits = ((match[1] or "") + (match[2] or "")).strip("0")
    number = float(text)
    fits = len(digits) <= _FLOAT_DIGITS and math.isfinite(number) and (number or not digits)
    return {"float64"} if fits else set()


class Placeholders(NamedTuple):
    """How often each placeholder occurs, and which dtypes hold every other value exactly."""

    counts: Counter[str]
    dtypes: frozenset[str]
    has_others: bool

    @property
    def dtype(self) -> str | None:
        """The dtype to make the column, if any."""
        return min(self.dtypes) if self.dtypes and self.has_others else None


@dataclass(frozen=True)
class FindPlaceholders(Statistic[Placeholders, Placeholders]):
    """The `Placeholders` of a column, given the normalised texts to look for."""

    values: frozenset[str]
    chunked = False

    def summarise(self, column: Column) -> Placeholders:
        counts: Counter[str] = Counter()
        if numbers := numbers_among(sorted(self.values)):
            marks = marked_numbers(column, numbers)
            totals = np.bincount(marks + 1, minlength=len(numbers) + 1)[1:].tolist()
            counts += Counter(dict(zip(numbers.values(), totals, strict=True)))
            column = column.take((marks < 0).nonzero()[0])
        dtypes, has_others = {"float64", "int64"}, False
        if column.kind in TEXTUAL:
            codes, values = column.codes()
            totals = np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist()
            for value, total in zip(values, totals, strict=True):
                text = normalised(value)
                if text in self.values:
                    counts[text] += total
                elif dtypes:
                    dtypes, has_others = dtypes & _lossless_dtypes(value), True
        return Placeholders(counts, frozenset(dtypes), has_others)

    def merge(self, first: Placeholders, second: Placeholders) -> Placeholders:
        has_others = first.has_others or second.has_others
        return Placeholders(first.counts + second.counts, first.dtypes & second.dtypes, has_others)


PLACEHOLDERS = ("", "?", "??", "???", "n/a", "#n/a", "n.a.", "<na>", "\\n", "(null)", "#null!")
"""The defaults. They leave out `none`, `null`, `NA`, `nan` and `-`, which can be real values."""
