"""Reading one column of text cells as numbers, with a decimal point or a decimal comma."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from prepchecks.files.blocks import Blocks, Cells, Keep, in_memory
from prepchecks.files.cells import (
    all_match,
    first_match,
    has_distinct,
)
from prepchecks.files.scans import (
    GAP_WORDS,
    NUMBER,
    Scan,
    exact_numbers,
    scan_block,
    scan_under,
    strays_of,
)

_MOST_STRAYS = 0.1
_MANY_NUMBERS = 10
_DATE = r"^(19\d\d|20\d\d|9999)(0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?)?$"
_YEAR_LAST = r"^[0-3]\d[0-3]\d(19|20)\d\d$"
_ADDRESS = r"^([12]?\d?\d\.){3}[12]?\d?\d$"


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
        return scans.map(lambda scan: strays_of(scan, self.gaps))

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
        marks = [mark for mark in NUMBER if all_match(self.figures, NUMBER[mark])]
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
        """The survey once the decimal mark is known."""
        return replace(self, scans=[scan_under(mark, s, self.gaps, self.keep) for s in self.scans])

    def numbers(self, *, as_floats: bool) -> Blocks[Cells] | None:
        """After `under`, floats, or integers if all are written so; `None` if digits get lost."""
        whole, parts = self.whole and not as_floats, []
        for scan in self.scans:
            if scan.numbers and scan.whole == whole:
                parts.append(scan.numbers)
                continue
            floats = (figures := scan.figures()).cast(pa.float64())
            if (
                values := floats if as_floats else exact_numbers(figures, floats, whole=whole)
            ) is None:
                return None
            parts.append(self.keep(values))
        return Blocks(parts)


def survey(
    column: Blocks[Cells], missing: Collection[str], gaps: Collection[str], keep: Keep
) -> Survey:
    """Find the numbers in a column, given its `--missing` words and further words for gaps."""
    gaps = {*GAP_WORDS, *gaps}
    return Survey([scan_block(fetch, missing, gaps, keep) for fetch in column.parts], gaps, keep)
