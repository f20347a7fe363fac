"""Reading text cells as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.cli.cells import (
    PROBE_ROWS,
    Cells,
    all_match,
    among,
    blanked,
    characters,
    first_true,
    quote_cell,
    trimmed,
)
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, show
from prepchecks.rules.cleanup import PLACEHOLDERS

# Among numbers these can only mean a gap. Among words they are words: NA is also Namibia.
GAP_WORDS = frozenset(
    {*PLACEHOLDERS, "na", "nan", "null", ".", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
_MOST_STRAYS = 0.1
_MANY_NUMBERS = 10
_SPACES = "\u00a0\u202f'\u2019"
_MINUS = "\u2212"


def _pattern(mark: str, group: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_SPACES} ][0-9]{{3}})+)"
    number = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    return rf"^[-+{_MINUS}]?(?:{number}|(?i:inf|infinity))$"


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_WHOLE = "^[^.,eEiI]*$"
_EITHER = "|".join(_NUMBER.values())


def looks_like_number(text: str) -> bool:
    """Whether one cell is a number with either decimal mark."""
    return any(map(str.isdigit, text)) and re.match(_EITHER, text) is not None


@dataclass(frozen=True)
class Survey:
    """What in a column looks like a number, before the decimal mark is known.

    Attributes:
        words: The cells without surrounding spaces, and null where they are missing.
        figures: Those words that look like numbers.
        strays: Where a word is neither a number nor a gap word, if any is.
        floats: The figures as floats, if all are written as programs write them.
    """

    words: Cells
    figures: Cells
    strays: Cells | None = None
    floats: Cells | None = None

    @property
    def n_figures(self) -> int:
        """How many cells look like numbers."""
        return int(len(self.figures) - self.figures.null_count)

    @cached_property
    def mostly_numbers(self) -> bool:
        """Whether it is a column of numbers, perhaps with a few mistakes."""
        strays = 0 if self.strays is None else pc.sum(self.strays).as_py() or 0
        allowed = max(_MOST_STRAYS * (self.n_figures + strays), self.n_figures >= 3)
        if not self.n_figures or strays <= allowed:
            return self.n_figures > 0
        # A word or two, however often, among many different numbers: "unknown", or "<0.1".
        many = pc.count_distinct(self.figures).as_py() >= _MANY_NUMBERS
        return bool(many and pc.count_distinct(self.words.filter(self.strays)).as_py() <= 2)

    @cached_property
    def codes(self) -> bool:
        """Whether reading it as numbers would lose something: `00123`, or `+4930123456`."""
        if not any(map(_may_be_codes, self.figures.chunks)):
            return False
        return bool(
            pc.any(pc.match_substring_regex(self.figures, r"^0[0-9]|^\+[0-9]{9,}$")).as_py()
        )

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks with which every figure is a number."""
        if self.floats is not None and self.whole:
            return frozenset(_NUMBER)
        known = "." if self.floats is not None else None
        return frozenset(m for m in _NUMBER if m == known or all_match(self.figures, _NUMBER[m]))

    @cached_property
    def whole(self) -> bool:
        """Whether no figure has a point, a comma or an exponent."""
        return all_match(self.figures, _WHOLE)

    @property
    def two_readings(self) -> int:
        """The row of a figure such as 1.234, if nothing in the column settles it; else -1."""
        if len(self.marks) < 2 or self.whole:
            return -1
        return first_true(pc.match_substring_regex(self.figures, "[.,]"))

    def under(self, mark: str) -> Survey:
        """The survey once the decimal mark is known: a figure that does not fit is a stray."""
        if mark in self.marks:
            return self
        misfit = pc.invert(pc.match_substring_regex(self.figures, _NUMBER[mark])).fill_null(False)
        strays = misfit if self.strays is None else pc.or_(self.strays, misfit)
        return replace(self, figures=blanked(self.figures, misfit), strays=strays, floats=None)

    def plain(self, mark: str) -> Cells:
        """The figures as programs write them."""
        if self.floats is not None and (mark == "." or self.whole):
            return self.figures
        figures = self.figures
        if not all_match(figures, f"^[-+0-9eE{mark}]*$"):
            groups = f"[{'.' if mark == ',' else ','}{_SPACES} ]"
            figures = pc.replace_substring_regex(figures, groups, "")
            figures = pc.replace_substring(figures, _MINUS, "-")
        return figures if mark == "." else pc.replace_substring(figures, ",", ".")

    def numbers(self, mark: str, *, floats: bool = False) -> Cells | None:
        """The figures as integers if all are, else floats; `None` for integers past 64 bits."""
        plain = self.plain(mark)
        known = plain is self.figures and self.floats is not None
        values: Cells = self.floats if known else plain.cast(pa.float64())
        if floats or not (self.whole if known else all_match(plain, _WHOLE)):
            return values
        if (pc.max(pc.abs(values)).as_py() or 0) < 2**53:
            return values.cast(pa.int64())
        try:
            return pc.ascii_ltrim(plain, "+").cast(pa.int64())
        except pa.ArrowInvalid:
            return None


def _may_be_codes(figures: pa.StringArray) -> bool:
    """A look at each cell's first two bytes, which is many times as fast as a pattern."""
    text, edges = characters(figures)
    if text.size < 2:
        return False
    letters = np.frombuffer(text, np.uint8)
    first = letters.take(edges[:-1], mode="clip")
    zeros = np.flatnonzero(first == ord("0"))
    starts = edges[zeros]
    second = letters[starts[edges[zeros + 1] - starts > 1] + 1]
    return bool((second >= ord("0")).any() or (first == ord("+")).any())


def survey(cells: Cells, missing: Collection[str] = (), gaps: Collection[str] = ()) -> Survey:
    """Find the numbers in a column.

    Args:
        cells: The column as it is spelt.
        missing: Words that are missing wherever they stand.
        gaps: Further words, in lower case, that are no mistake among numbers.
    """
    words = trimmed(cells, missing) if missing else cells
    floats = _floats(words)
    if floats is None and not missing:
        words = trimmed(cells)
        floats = _floats(words)
    if floats is not None:
        nan = pc.is_nan(floats)
        if not any(chunk.true_count for chunk in nan.chunks):
            return Survey(words, words, None, floats)
        return Survey(words, blanked(words, nan), None, blanked(floats, nan))
    other = pc.invert(pc.match_substring_regex(words, _EITHER)).fill_null(False)
    figures = blanked(words, other)
    stray = pc.invert(among(pc.utf8_lower(words.filter(other)), {*GAP_WORDS, *gaps})).to_numpy()
    if not stray.any():
        return Survey(words, figures, None, _floats(figures))
    strays = np.zeros(len(words), dtype=bool)
    strays[other.to_numpy()] = stray
    return Survey(words, figures, pa.chunked_array([strays]))


def _floats(words: Cells) -> Cells | None:
    floats = []
    try:  # a failing cast goes on to the end, slowly, so the pieces start small
        start, size = 0, PROBE_ROWS
        while start < len(words):
            floats += words.slice(start, size).cast(pa.float64()).chunks
            start, size = start + size, 2**16
    except pa.ArrowInvalid:
        return None
    return pa.chunked_array(floats, pa.float64())


def decimal_mark(surveys: Mapping[Label, Survey], delimiter: str) -> str:
    """The file's decimal mark, if its numbers leave no doubt."""
    seen: dict[str, str] = {}
    for label, found in surveys.items():
        for mark, other in ((".", ","), (",", ".")):
            if mark not in seen and other not in found.marks:
                row = first_true(pc.invert(pc.match_substring_regex(found.figures, _NUMBER[other])))
                seen[mark] = f"{show(label)} has {quote_cell(found.figures, row)}"
    remedy = "name the decimal mark with --decimal . or --decimal ,"
    if len(seen) == 2:
        raise PrepchecksError(
            f"{seen['.']}, but {seen[',']}; {remedy} or, if a column holds text, name it in --text"
        )
    if seen:
        return next(iter(seen))
    for label, found in surveys.items():
        # Between commas, a bare 1.234 has a decimal point.
        if (row := found.two_readings) >= 0 and (delimiter != "," or found.floats is None):
            raise PrepchecksError(
                f"{show(label)} has {quote_cell(found.figures, row)}, whose separator may mark "
                f"decimals or thousands; {remedy}"
            )
    return "."
