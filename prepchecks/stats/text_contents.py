"""What a column of text holds: blanks, numbers, or dates in some format."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from prepchecks.engines.base import Array, Column
from prepchecks.stats.base import Statistic
from prepchecks.stats.text import PLACEHOLDERS, normalised

# As people write them, with a currency, a percent sign or marks between thousands.
_NUMBER = re.compile(
    r"[-+]?[$€£]?\s?(\d+|\d{1,3}([,.' ]\d{3})+|(?=[.,]\d))([.,]\d*)?([eE][-+]?\d+)?\s?[%€]?"
)
_CODE = re.compile(r"0\d|\+\d{9}")
_DATE_LIKE = re.compile(r"(?=.*\d{4})(?=.*[-/. ]).{8,40}")
_GUESSES = 8


class Share(NamedTuple):
    """How many of the cells that say something are of some kind."""

    n: int = 0
    of: int = 0

    def plus(self, other: Share) -> Share:
        """The share over both sets of cells."""
        return Share(self.n + other.n, self.of + other.of)


def filled_texts(column: Column) -> tuple[list[str], Array]:
    """The distinct values that are no placeholder, as stripped text, and the count of each."""
    codes, values = column.codes()
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    filled = [at for at, value in enumerate(values) if normalised(value) not in PLACEHOLDERS]
    return [str(values[at]).strip() for at in filled], counts[filled]


@dataclass(frozen=True)
class BlankCount(Statistic[int, int]):
    """The number of cells whose text is empty or only spaces."""

    chunked = False

    def summarise(self, column: Column) -> int:
        codes, values = column.codes()
        blank = np.array([*(normalised(value) == "" for value in values), False])
        return int(np.count_nonzero(blank[codes]))

    def merge(self, first: int, second: int) -> int:
        return first + second


@dataclass(frozen=True)
class NumberShare(Statistic[tuple[Share, bool], Share]):
    """The share of numbers. Beside a leading zero or a telephone number, all digits are codes."""

    chunked = False

    def summarise(self, column: Column) -> tuple[Share, bool]:
        texts, counts = filled_texts(column)
        numbers = [at for at, text in enumerate(texts) if _NUMBER.fullmatch(text)]
        has_codes = any(_CODE.match(texts[at]) for at in numbers)
        return Share(int(counts[numbers].sum()), int(counts.sum())), has_codes

    def merge(self, first: tuple[Share, bool], second: tuple[Share, bool]) -> tuple[Share, bool]:
        return first[0].plus(second[0]), first[1] or second[1]

    def finish(self, summary: tuple[Share, bool]) -> Share:
        return Share(0, summary[0].of) if summary[1] else summary[0]


def likely_date_formats(column: Column) -> tuple[str, ...]:
    """The formats of a whole date that some of these few cells are written in."""
    texts = [text for text in filled_texts(column)[0][:_GUESSES] if _DATE_LIKE.fullmatch(text)]
    with warnings.catch_warnings(action="ignore"):  # pandas warns if a day cannot come first
        guesses = {guess_datetime_format(t, dayfirst=day) for t in texts for day in (False, True)}
    whole = {guess for guess in guesses if guess and "%Y" in guess and "%d" in guess}
    return tuple(sorted(guess for guess in whole if not re.match("%Y.%d", guess)))


def read_dates(texts: Sequence[Any], date_format: str) -> pd.DatetimeIndex:
    """The texts as times, in UTC if they have a zone, with NaT for any that does not fit."""
    cells = pd.Index(texts, dtype=object)
    read = pd.to_datetime(cells, format=date_format, errors="coerce", utc="%z" in date_format)
    return read.as_unit("us")


@dataclass(frozen=True)
class DateShares(Statistic[list[Share], list[Share]]):
    """For each format, the share of dates that are written in it."""

    formats: tuple[str, ...]
    chunked = False

    def summarise(self, column: Column) -> list[Share]:
        texts, counts = filled_texts(column)
        fits = (read_dates(texts, each).notna() for each in self.formats)
        return [Share(int(counts[fit].sum()), int(counts.sum())) for fit in fits]

    def merge(self, first: list[Share], second: list[Share]) -> list[Share]:
        return [a.plus(b) for a, b in zip(first, second, strict=True)]
