"""Text that stands for a gap, and text that stands for a number."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prepchecks.stats.base import Statistic
from prepchecks.tables.base import Column, Kind

TEXTUAL = frozenset({Kind.TEXT, Kind.CATEGORY, Kind.OTHER})
"""The kinds of column in which text can occur."""

# No leading zero and no plus sign: those belong to codes and telephone numbers.
_NUMBER = re.compile(r"-?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][+-]?\d+)?", re.ASCII)
_FLOAT_DIGITS = 17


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
        codes, values = column.codes()
        totals = np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist()
        counts: Counter[str] = Counter()
        dtypes, has_others = {"float64", "int64"}, False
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
