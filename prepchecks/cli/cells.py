"""Small operations on a column of text cells."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.tables.base import Array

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


def characters(cells: pa.StringArray) -> tuple[pa.Buffer, Array]:
    """The cells' bytes end to end, as Arrow holds them, and the edges between the cells."""
    _, offsets, content = cells.buffers()
    edges = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    start = int(edges[0])
    text = content.slice(start, edges[-1] - start) if content else pa.py_buffer(b"")
    return text, edges - start if start else edges


def first_true(mask: Cells) -> int:
    """The first position where the mask is true, or -1."""
    return int(pc.index(mask, True).as_py())


def quote_cell(cells: Cells, row: int) -> str:
    """A cell and its place, for a message."""
    value = cells[row].as_py()
    return f"{value if len(value) <= 40 else value[:40] + '...'!r} in row {row + 1:,}"
