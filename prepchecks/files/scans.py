"""Finding the numbers in one block of a column of text cells."""

import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepchecks.engines import arrow
from prepchecks.files.blocks import Cells, Fetch, Keep, repeated
from prepchecks.files.cells import (
    PROBE_ROWS,
    all_match,
    among,
    blanked,
    characters,
    end_to_end,
    first_match,
    trimmed,
)
from prepchecks.stats.text import PLACEHOLDERS

# Among numbers these can only mean a gap. Among words they are words: NA is also Namibia.
_SHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#name?")
GAP_WORDS = frozenset({*PLACEHOLDERS, *_SHEET_ERRORS, "na", "nan", "-nan", "null", "."})
_EXACT_BELOW = 2.0**53
_SPACES = " \u00a0\u202f'\u2019"
_MINUS = "\u2212"
_SAMPLE_ROWS = 10_000
_LEAST_CHUNK_ROWS = 4_000  # on shorter chunks, the calls for each cost more than a copy


def _pattern(mark: str, group: str) -> str:
    groups = "|".join(f"(?:[{marks}][0-9]{{3}})+" for marks in (group, _SPACES))
    grouped = f"[1-9][0-9]{{0,2}}(?:{groups})(?:[{mark}][0-9]*)?"
    plain = f"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    return f"^[-+{_MINUS}]?(?:{plain}|{grouped}|(?i:inf|infinity))$"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_EITHER = "|".join(NUMBER.values())
_NOT_WHOLE = ".,eEiI"
_WHOLE = f"^[^{_NOT_WHOLE}]*$"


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


def scan_block(fetch: Fetch, missing: Collection[str], gaps: Collection[str], keep: Keep) -> Scan:
    """Find the numbers in a block, given the `--missing` words and all words for gaps."""
    cells = fetch()
    if len(cells) < _LEAST_CHUNK_ROWS * cells.num_chunks:
        cells = pa.chunked_array([cells.combine_chunks()])
    if _holds_only_words(cells, missing, gaps):
        none, n_words = partial(repeated, None, len(cells)), len(cells) - cells.null_count
        return Scan(fetch, none, 0, n_words, [], plain=True, whole=True, padded=False, numbers=None)
    words, figures, floats = _sorted_out(cells, missing)
    kept = fetch if words is cells or words.equals(cells) else keep(words)
    return _scanned(kept, words, figures, floats, gaps, keep)


def scan_under(mark: str, scan: Scan, gaps: Collection[str], keep: Keep) -> Scan:
    """The scan once the decimal mark is known: a figure that does not fit is a stray."""
    if scan.plain and (mark == "." or scan.whole):
        return scan
    figures = _made_plain(scan.figures(), mark)
    return _scanned(scan.words, scan.words(), figures, figures.cast(pa.float64()), gaps, keep)


def strays_of(scan: Scan, gaps: Collection[str]) -> Cells:
    """The words that are neither numbers nor gaps."""
    return _strays(_others(scan.words(), scan.figures()), gaps)


def _holds_only_words(cells: Cells, missing: Collection[str], gaps: Collection[str]) -> bool:
    """Whether a long block of categories proves, by its few different cells, to need no scan."""
    if len(cells) < 2 * _SAMPLE_ROWS or _floats(cells[:PROBE_ROWS]) is not None:
        return False

    def are_words(distinct: pa.StringArray) -> bool:
        filled = pa.chunked_array([distinct.drop_null()])
        words, figures, _ = _sorted_out(filled, missing)
        return bool(_strays(_others(words, figures), gaps).equals(filled))

    sample = pc.unique(cells[:_SAMPLE_ROWS])
    return 2 * len(sample) <= _SAMPLE_ROWS and are_words(sample) and are_words(pc.unique(cells))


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
    numbers = None if floats is None or n_strays else exact_numbers(figures, floats, whole=whole)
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
    figures = blanked(figures, pc.invert(pc.match_substring_regex(figures, NUMBER[mark])))
    if not all_match([figures], f"^[-+0-9eE{mark}]*$"):
        groups = f"[{'.' if mark == ',' else ','}{_SPACES}]"
        figures = pc.replace_substring_regex(figures, groups, "")
        figures = pc.replace_substring(figures, _MINUS, "-")
    return pc.replace_substring(figures, ",", ".")


def exact_numbers(figures: Cells, floats: Cells, *, whole: bool) -> Cells | None:
    """Integers or floats; `None` if digits would be lost."""
    # Whatever lies under a null can only send the column the slow way.
    stored = (arrow.cells(chunk, np.dtype(float)) for chunk in floats.chunks)
    if all(x.min(initial=0) > -_EXACT_BELOW and x.max(initial=0) < _EXACT_BELOW for x in stored):
        return floats.cast(pa.int64(), safe=False) if whole else floats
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
