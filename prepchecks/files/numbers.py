"""Reading one column of text cells as numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines import arrow
from prepchecks.files.blocks import Blocks, Cells, Fetch, Keep, in_memory, repeated
from prepchecks.files.cells import (
    PROBE_ROWS,
    all_match,
    among,
    blanked,
    characters,
    end_to_end,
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
_NOT_WHOLE = ".,eEiI"
_WHOLE = f"^[^{_NOT_WHOLE}]*$"
_DATE = r"^(19\d\d|20\d\d|9999)(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?)?$"
_YEAR_LAST = r"^[0-3]\d[0-3]\d(19|20)\d\d$"
_ADDRESS = r"^([12]?\d?\d\.){3}[12]?\d?\d$"


def looks_like_number(text: str) -> bool:
    """Whether one cell is a number with either decimal mark."""
    return any(map(str.isdigit, text)) and re.match(_EITHER, text) is not None


class Scan(NamedTuple):
    """What one look at a block of a column found, so that its text need not be read again.

    Attributes:
        words: The cells without surrounding spaces, and null where they are missing.
        figures: Those words that look like numbers, and null in place of the others.
        n_strays: How many words are neither numbers nor gaps.
        gap_words: The different words for gaps, unless there are strays.
        plain: Whether all figures are written as programs write them.
        whole: Whether no figure has a point, a comma or an exponent.
        padded: Whether a figure has a leading zero, or is a telephone number.
        numbers: The values, if the figures are plain, lose no digits and have no strays among them.
    """

    words: Fetch
    figures: Fetch
    n_figures: int
    n_strays: int
    gap_words: list[str]
    plain: bool
    whole: bool
    padded: bool
    numbers: Fetch | None


class Tally(NamedTuple):
    """The numbers of figures and of strays, and whether all figures are as programs write them."""

    figures: int
    strays: int
    plain: bool


@dataclass(frozen=True)
class Survey:
    """What the scans of its blocks say about a whole column.

    Attributes:
        gaps: The words, in lower case, that are no mistake among numbers.
    """

    scans: Sequence[Scan]
    gaps: Collection[str]
    keep: Keep

    @property
    def words(self) -> Blocks[Cells]:
        """The cells without surrounding spaces."""
        return Blocks([scan.words for scan in self.scans])

    @property
    def figures(self) -> Blocks[Cells]:
        """The words that look like numbers."""
        return Blocks([scan.figures for scan in self.scans])

    @property
    def strays(self) -> Blocks[Cells]:
        """The words that are neither numbers nor gaps."""
        scans = Blocks([in_memory(scan) for scan in self.scans])
        return scans.map(lambda scan: _strays(_others(scan.words(), scan.figures()), self.gaps))

    @cached_property
    def tally(self) -> Tally:
        """The counts over all blocks."""
        return Tally(
            sum(scan.n_figures for scan in self.scans),
            sum(scan.n_strays for scan in self.scans),
            all(scan.plain for scan in self.scans),
        )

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
        return all(scan.whole for scan in self.scans)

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
        if any(scan.padded for scan in self.scans):
            return True
        if any(all_match(figures, pattern) for pattern in (_DATE, _YEAR_LAST, _ADDRESS)):
            return True
        if self.tally.plain or mark is None or first_match(figures, f"[{mark}]"):
            return False
        listed = all_match(figures, r"^\d{3}([.,]\d{3})*$") and first_match(figures, "[.,].*[.,]")
        return bool(listed or first_match(figures, " "))

    def under(self, mark: str) -> Survey:
        """The survey once the decimal mark is known: a figure that does not fit is a stray."""

        def anew(scan: Scan) -> Scan:
            if scan.plain and (mark == "." or scan.whole):
                return scan
            figures = _made_plain(scan.figures(), mark)
            floats = figures.cast(pa.float64())
            return _scanned(scan.words, scan.words(), figures, floats, self.gaps, self.keep)

        return replace(self, scans=list(map(anew, self.scans)))

    def numbers(self, *, as_floats: bool) -> Blocks[Cells] | None:
        """After `under`, floats, or integers if all are written so; `None` if digits get lost."""
        whole, parts = self.whole and not as_floats, []
        for scan in self.scans:
            if scan.numbers and scan.whole == whole:
                parts.append(scan.numbers)
                continue
            floats = (figures := scan.figures()).cast(pa.float64())
            if (values := floats if as_floats else _exact(figures, floats, whole=whole)) is None:
                return None
            parts.append(self.keep(values))
        return Blocks(parts)


def survey(
    column: Blocks[Cells], missing: Collection[str], gaps: Collection[str], keep: Keep
) -> Survey:
    """Find the numbers in a column, given its `--missing` words and further words for gaps."""
    gaps, scans = {*GAP_WORDS, *gaps}, []
    for fetch in column.parts:
        words, figures, floats = _sorted_out(cells := fetch(), missing)
        kept = fetch if words is cells or words.equals(cells) else keep(words)
        scans.append(_scanned(kept, words, figures, floats, gaps, keep))
    return Survey(scans, gaps, keep)


def floats_among(cells: Cells) -> Cells:
    """The numbers with a decimal point among the cells, and null in place of the others."""
    _, figures, floats = _sorted_out(cells, ())
    return _made_plain(figures, ".").cast(pa.float64()) if floats is None else floats


def _sorted_out(cells: Cells, missing: Collection[str]) -> tuple[Cells, Cells, Cells | None]:
    """The words, the figures among them, and their floats if all are plain."""
    figures = words = trimmed(cells, missing) if missing else cells
    if (floats := _floats(words)) is None and not missing:
        figures = words = trimmed(cells)
        floats = _floats(words)
    if floats is None or pc.any(pc.is_nan(floats)).as_py():
        figures = blanked(words, pc.invert(pc.match_substring_regex(words, _EITHER)))
        floats = _floats(figures)
    return words, figures, floats


def _scanned(
    kept: Fetch,
    words: Cells,
    figures: Cells,
    floats: Cells | None,
    gaps: Collection[str],
    keep: Keep,
) -> Scan:
    others, whole = _others(words, figures), _is_whole(figures)
    n_strays = len(_strays(others, gaps)) if others else 0
    numbers = None if floats is None or n_strays else _exact(figures, floats, whole=whole)
    n_figures = len(figures) - figures.null_count
    if n_figures:
        kept_figures = kept if figures is words else keep(figures)
    else:
        kept_figures = partial(repeated, None, len(words))
    return Scan(
        kept,
        kept_figures,
        n_figures,
        n_strays,
        pc.unique(others).to_pylist() if others and not n_strays else [],
        floats is not None,
        whole,
        first_match([_padded_or_signed(figures)], r"^0[0-9]|^\+[0-9]{9,}$") is not None,
        None if numbers is None else keep(numbers),
    )


def _others(words: Cells, figures: Cells) -> Cells:
    """The words that are not numbers."""
    if figures.null_count == words.null_count:
        return words[:0]
    return words.filter(figures.is_null()).drop_null()


def _strays(others: Cells, gaps: Collection[str]) -> Cells:
    return others.filter(pc.invert(among(pc.utf8_lower(others), gaps)))


def _is_whole(figures: Cells) -> bool:
    if not all_match([figures[:PROBE_ROWS]], _WHOLE):
        return False
    contents = (end_to_end(chunk).to_pybytes() for chunk in figures.chunks)  # far quicker to search
    suspect = any(sign in content for content in contents for sign in _NOT_WHOLE.encode())
    return not suspect or all_match([figures], _WHOLE)


def _made_plain(figures: Cells, mark: str) -> Cells:
    """The figures as programs write them, and null where one does not fit the decimal mark."""
    figures = blanked(figures, pc.invert(pc.match_substring_regex(figures, _NUMBER[mark])))
    if not all_match([figures], f"^[-+0-9eE{mark}]*$"):
        groups = f"[{'.' if mark == ',' else ','}{_SPACES}]"
        figures = pc.replace_substring_regex(figures, groups, "")
        figures = pc.replace_substring(figures, _MINUS, "-")
    return pc.replace_substring(figures, ",", ".")


def _exact(figures: Cells, floats: Cells, *, whole: bool) -> Cells | None:
    """Integers or floats; `None` if digits would be lost."""
    # Whatever lies under a null can only send the column the slow way.
    stored = (arrow.cells(chunk, np.dtype(float)) for chunk in floats.chunks)
    if all(np.abs(values).max(initial=0) < _EXACT_BELOW for values in stored):
        return floats.cast(pa.int64()) if whole else floats
    if whole:
        with suppress(pa.ArrowInvalid):
            return pc.ascii_ltrim(figures, "+").cast(pa.int64())
        return None
    if first_match([figures.filter(pc.is_inf(floats))], "[0-9]"):
        return None
    large = figures.filter(pc.greater_equal(pc.abs(floats), _EXACT_BELOW))
    spelt = large.filter(pc.match_substring_regex(large, "^[^eE]*$"))
    return None if any(Decimal(x) != Decimal(float(x)) for x in spelt.to_pylist()) else floats


def _padded_or_signed(figures: Cells) -> Cells:
    """The few cells that may start with 00 to 09, or with a plus. Their bytes tell far sooner."""
    suspects = []
    for chunk in figures.chunks:
        edges, content = characters(chunk)
        if len(content) > 1:
            starts = edges[:-1].astype(np.intp)
            first, second = (content[at:].take(starts, mode="clip") for at in (0, 1))
            padded = (first == ord("0")) & (second >= ord("0")) & (np.diff(edges) > 1)
            if (rows := padded | (first == ord("+"))).any():
                suspects.append(chunk.filter(rows))
    return pa.chunked_array(suspects, figures.type)


def _floats(words: Cells) -> Cells | None:
    with suppress(pa.ArrowInvalid):  # a failing cast goes on to the end, slowly, so start small
        words[:PROBE_ROWS].cast(pa.float64())
        return words.cast(pa.float64())
    return None
