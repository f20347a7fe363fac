"""Reading one column of text cells as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines import arrow
from prepchecks.files.blocks import Blocks, Cells
from prepchecks.files.cells import (
    PROBE_ROWS,
    all_match,
    among,
    blanked,
    characters,
    first_match,
    has_distinct,
    trimmed,
)
from prepchecks.stats.text import PLACEHOLDERS

# Among numbers these can only mean a gap. Among words they are words: NA is also Namibia.
_SHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#name?")
GAP_WORDS = frozenset({*PLACEHOLDERS, *_SHEET_ERRORS, "na", "nan", "-nan", "null", "."})
_MOST_STRAYS = 0.1
_MANY_NUMBERS = 10
_EXACT_BELOW = 2.0**53
_SPACES = " \u00a0\u202f'\u2019"
_MINUS = "\u2212"


def _pattern(mark: str, group: str) -> str:
    groups = "|".join(f"(?:[{marks}][0-9]{{3}})+" for marks in (group, _SPACES))
    grouped = f"[1-9][0-9]{{0,2}}(?:{groups})(?:[{mark}][0-9]*)?"
    plain = f"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    return f"^[-+{_MINUS}]?(?:{plain}|{grouped}|(?i:inf|infinity))$"


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_EITHER = "|".join(_NUMBER.values())
_WHOLE = "^[^.,eEiI]*$"
_DATE = r"^(19\d\d|20\d\d|9999)(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?)?$"
_YEAR_LAST = r"^[0-3]\d[0-3]\d(19|20)\d\d$"
_ADDRESS = r"^([12]?\d?\d\.){3}[12]?\d?\d$"


def looks_like_number(text: str) -> bool:
    """Whether one cell is a number with either decimal mark."""
    return any(map(str.isdigit, text)) and re.match(_EITHER, text) is not None


@dataclass(frozen=True)
class Scan:
    """What in one block of a column looks like a number.

    Attributes:
        words: The cells without surrounding spaces, and null where they are missing.
        figures: Those words that look like numbers, and null in place of the others.
        gaps: The words, in lower case, that are no mistake among numbers.
        floats: The figures as floats, if all are written as programs write them.
    """

    words: Cells
    figures: Cells
    gaps: Collection[str]
    floats: Cells | None = None

    @cached_property
    def others(self) -> Cells:
        """The words that are not numbers."""
        if self.figures.null_count == self.words.null_count:
            return self.words[:0]
        return self.words.filter(self.figures.is_null()).drop_null()

    @cached_property
    def strays(self) -> Cells:
        """The words that are neither numbers nor gaps."""
        return self.others.filter(pc.invert(among(pc.utf8_lower(self.others), self.gaps)))

    def under(self, mark: str) -> Scan:
        """The scan once the decimal mark is known: a figure that does not fit is a stray."""
        if self.floats is not None and (mark == "." or all_match([self.figures], _WHOLE)):
            return self
        misfit = pc.invert(pc.match_substring_regex(self.figures, _NUMBER[mark]))
        figures = blanked(self.figures, misfit)
        if not all_match([figures], f"^[-+0-9eE{mark}]*$"):
            groups = f"[{'.' if mark == ',' else ','}{_SPACES}]"
            figures = pc.replace_substring_regex(figures, groups, "")
            figures = pc.replace_substring(figures, _MINUS, "-")
        figures = pc.replace_substring(figures, ",", ".")
        return replace(self, figures=figures, floats=figures.cast(pa.float64()))

    def exact_numbers(self, *, whole: bool) -> Cells | None:
        """After `under`, integers or floats; `None` if digits would be lost."""
        floats: Cells = self.floats
        # Whatever lies under a null can only send the column the slow way.
        stored = (arrow.cells(chunk, np.dtype(float)) for chunk in floats.chunks)
        if all(np.abs(values).max(initial=0) < _EXACT_BELOW for values in stored):
            return floats.cast(pa.int64()) if whole else floats
        if whole:
            with suppress(pa.ArrowInvalid):
                return pc.ascii_ltrim(self.figures, "+").cast(pa.int64())
            return None
        if first_match([self.figures.filter(pc.is_inf(floats))], "[0-9]"):
            return None
        large = self.figures.filter(pc.greater_equal(pc.abs(floats), _EXACT_BELOW))
        spelt = large.filter(pc.match_substring_regex(large, "^[^eE]*$"))
        return None if any(Decimal(x) != Decimal(float(x)) for x in spelt.to_pylist()) else floats


class Tally(NamedTuple):
    """The numbers of figures and of strays, and whether all figures are as programs write them."""

    figures: int
    strays: int
    plain: bool


@dataclass(frozen=True)
class Survey:
    """What the scans of its blocks say about a whole column."""

    scans: Blocks[Scan]

    @property
    def words(self) -> Blocks[Cells]:
        """The cells without surrounding spaces."""
        return self.scans.map(lambda scan: scan.words)

    @property
    def figures(self) -> Blocks[Cells]:
        """The words that look like numbers."""
        return self.scans.map(lambda scan: scan.figures)

    @property
    def strays(self) -> Blocks[Cells]:
        """The words that are neither numbers nor gaps."""
        return self.scans.map(lambda scan: scan.strays)

    @cached_property
    def tally(self) -> Tally:
        """The counts over all blocks."""
        tallies = [
            (len(scan.figures) - scan.figures.null_count, len(scan.strays), scan.floats is not None)
            for scan in self.scans
        ]
        figures, strays, plain = zip(*tallies, strict=True)
        return Tally(sum(figures), sum(strays), all(plain))

    @cached_property
    def mostly_numbers(self) -> bool:
        """Whether it is a column of numbers, perhaps with a few mistakes."""
        count, strays, _ = self.tally
        if not count:
            return False
        if strays <= max(_MOST_STRAYS * (count + strays), count >= 3):
            return True
        # A word or two, however often, among many different numbers: "unknown", or "<0.1".
        return not has_distinct(self.strays, 3) and has_distinct(self.figures, _MANY_NUMBERS)

    @cached_property
    def whole(self) -> bool:
        """Whether no figure has a point, a comma or an exponent."""
        return all_match(self.figures, _WHOLE)

    def decimal_mark(self, delimiter: str) -> str | None:
        """The decimal mark that the column shows, or `None` if it leaves that in doubt."""
        if self.whole or (self.tally.plain and delimiter == ","):
            return "."
        marks = [mark for mark in _NUMBER if all_match(self.figures, _NUMBER[mark])]
        if len(marks) == 2:
            return None if first_match(self.figures, "[.,]") else "."
        if delimiter == "," and first_match(self.figures, r"^[^.,]*\.[^.,]*$"):
            return "."  # between commas, the point of a bare 1.234 never marks thousands
        return marks[0] if marks else None

    def are_codes(self, mark: str | None) -> bool:
        """Whether the digits name things: postcodes, telephones, dates, addresses or lists."""
        figures = self.figures
        if first_match(figures.map(_padded_or_signed), r"^0|^\+[0-9]{9,}$"):
            return True
        if any(all_match(figures, pattern) for pattern in (_DATE, _YEAR_LAST, _ADDRESS)):
            return True
        if self.tally.plain or mark is None or first_match(figures, f"[{mark}]"):
            return False
        listed = all_match(figures, r"^\d{3}([.,]\d{3})*$") and first_match(figures, "[.,].*[.,]")
        return bool(listed or first_match(figures, " "))

    def under(self, mark: str) -> Survey:
        """The survey once the decimal mark is known."""
        if self.tally.plain and (mark == "." or self.whole):
            return self
        return Survey(self.scans.map(lambda scan: scan.under(mark)))


def survey(
    column: Blocks[Cells], missing: Collection[str] = (), gaps: Collection[str] = ()
) -> Survey:
    """Find the numbers in a column, given its `--missing` words and further words for gaps."""
    return Survey(column.map(lambda cells: scan(cells, missing, gaps)))


def scan(cells: Cells, missing: Collection[str] = (), gaps: Collection[str] = ()) -> Scan:
    """Find the numbers in one block."""
    figures = words = trimmed(cells, missing) if missing else cells
    if (floats := _floats(words)) is None and not missing:
        figures = words = trimmed(cells)
        floats = _floats(words)
    if floats is None or pc.any(pc.is_nan(floats)).as_py():
        figures = blanked(words, pc.invert(pc.match_substring_regex(words, _EITHER)))
        floats = _floats(figures)
    return Scan(words, figures, {*GAP_WORDS, *gaps}, floats)


def _padded_or_signed(figures: Cells) -> Cells:
    """The few cells that may start with 00 to 09, or with a plus. Their bytes tell far sooner."""
    suspects = []
    for chunk in figures.chunks:
        edges, content = characters(chunk)
        if len(content):
            first = content.take(edges[:-1], mode="clip")
            rows = np.flatnonzero(first <= ord("0"))
            second = content.take(edges[rows] + 1, mode="clip")
            padded = (first[rows] == ord("0")) & (second >= ord("0")) & (second <= ord("9"))
            padded &= edges[rows + 1] - edges[rows] > 1
            suspects.append(chunk.take(rows[padded | (first[rows] == ord("+"))]))
    return pa.chunked_array(suspects, figures.type)


def _floats(words: Cells) -> Cells | None:
    with suppress(pa.ArrowInvalid):  # a failing cast goes on to the end, slowly, so start small
        words[:PROBE_ROWS].cast(pa.float64())
        return words.cast(pa.float64())
    return None
