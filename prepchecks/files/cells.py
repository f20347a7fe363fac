"""Small operations on a column of text cells."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

type Cells = pa.ChunkedArray
TEXT_WEIGHT = 8
"""The work on a cell of text against that on a number, so shorter columns gain from threads."""

PROBE_ROWS = 64
"""A test that most columns fail at once is tried on this many rows first."""


def blanked(cells: Cells, where: Cells) -> Cells:
    """The cells, with null where the mask is true."""
    if not pc.any(where).as_py():
        return cells
    return pc.if_else(where, pa.scalar(None, cells.type), cells)


def among(cells: Cells, words: Collection[str]) -> Cells:
    """Where a cell is one of the words."""
    return pc.is_in(cells, pa.array(list(words), cells.type))


def trimmed(cells: Cells, missing: Collection[str] = ()) -> Cells:
    """The cells without surrounding spaces, and null where nothing or a missing word is left."""
    words = pc.utf8_trim_whitespace(cells)
    return blanked(words, among(words, ["", *missing]))


def all_match(cells: Cells, pattern: str) -> bool:
    """Whether every cell that is not null matches the pattern."""
    for cell in cells[:4].to_pylist():  # Arrow compiles the pattern anew for every call
        if cell is not None and not re.search(pattern, cell):
            return False
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (cells[:PROBE_ROWS], cells)
    )


def matching(cells: Cells, pattern: str) -> Cells:
    """The cells in which the pattern is found."""
    return cells.filter(pc.match_substring_regex(cells, pattern))


def quote_cell(cells: Cells, word: pa.StringScalar) -> str:
    """A word and its first place among the cells, for a message."""
    text, row = word.as_py(), pc.index(cells, word).as_py()
    return f"{text if len(text) <= 40 else text[:40] + '...'!r} in row {row + 1:,}"
