"""Small operations on a column of text cells."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prepchecks.files.blocks import Cells

TEXT_WEIGHT = 8
"""The work on a cell of text against that on a number, so shorter columns gain from threads."""

PROBE_ROWS = 64
"""A test that most columns fail at once is tried on this many rows first."""


def characters(cells: pa.StringArray) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The edges of the cells, and the bytes between which they lie, as Arrow holds them."""
    _, offsets, content = cells.buffers()
    if not (len(cells) and content):
        return np.zeros(len(cells) + 1, np.int32), np.zeros(0, np.uint8)
    edges = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return edges, np.frombuffer(content, np.uint8)


def end_to_end(cells: pa.StringArray) -> pa.Buffer:
    """The cells' bytes end to end."""
    edges, content = characters(cells)
    return pa.py_buffer(content[edges[0] : edges[-1]])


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


def all_match(blocks: Iterable[Cells], pattern: str) -> bool:
    """Whether every cell that is not null matches the pattern."""
    for cells in blocks:
        for cell in cells[:4].to_pylist():  # Arrow compiles the pattern anew for every call
            if cell is not None and not re.search(pattern, cell):
                return False
        for part in (cells[:PROBE_ROWS], cells):
            if not pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py():
                return False
    return True


def first_match(blocks: Iterable[Cells], pattern: str) -> str | None:
    """The first cell in which the pattern is found."""
    for cells in blocks:
        if found := cells.filter(pc.match_substring_regex(cells, pattern)):
            return str(found[0].as_py())
    return None


def first_cell(blocks: Iterable[Cells]) -> str | None:
    """The cell of the first row."""
    return next((cells[0].as_py() for cells in blocks if len(cells)), None)


def occurrences(blocks: Iterable[Cells], word: str | None) -> int:
    """How many cells are this word."""
    return sum(
        pc.sum(pc.equal(cells, pa.scalar(word, cells.type))).as_py() or 0 for cells in blocks
    )


def has_distinct(blocks: Iterable[Cells], least: int) -> bool:
    """Whether the column has so many different cells, or more."""
    seen = set()
    for cells in blocks:
        seen.update(pc.unique(cells)[:least].to_pylist())
        if len(seen) >= least:
            return True
    return False


def quote_cell(blocks: Iterable[Cells], word: str) -> str:
    """A word and its first place in the column, for a message."""
    row = 1
    for cells in blocks:
        at = pc.index(cells, word).as_py()
        row += len(cells) if at < 0 else at
        if at >= 0:
            break
    return f"{word if len(word) <= 40 else word[:40] + '...'!r} in row {row:,}"
