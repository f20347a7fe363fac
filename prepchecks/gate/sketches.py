"""One column of one batch, in a bounded number of figures.

Past batches and the batch to be judged are sketched alike, so every test compares like with like.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prepchecks.engines.base import Array
from prepchecks.gate.cells import Cells, Form, checksum

MOST_POINTS = 40
_MOST_NUMBERS, _MOST_CATEGORIES = 12, 128
LARGEST = float(np.finfo(np.float32).max)
"""What stands for an infinity in a sketch."""

_NINES = [float(10**digits - 1) for digits in range(2, 8)]
_CODES = np.array(
    sorted([-1.0, *(sign * code for code in (*_NINES, LARGEST) for sign in (1, -1))]),
    dtype=np.float32,
)
_WORDS_FOR_MISSING = frozenset(
    {"", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "\\n"}
)
_FEWEST_DECIMALS = -4
_POWERS = 10.0 ** np.arange(_FEWEST_DECIMALS, 7)[:, None]
_NO_POINTS = np.empty(0)

UNREADABLE = 0.0
"""The key in `codes` of blank text, of a word such as "null", and of text that is no date."""


@dataclass(slots=True, eq=False)
class Sketch:
    """The figures of one column in one batch.

    Attributes:
        n_rows: The rows that were read, which of a large batch are a sample.
        n_distinct: The number of distinct values.
        n_top: How often the commonest value occurs.
        counts: How often each of the commonest numbers occurs, or each category by its checksum.
        n_next: How often the commonest value outside `counts` occurs.
        codes: How often each value occurs that may stand for a missing one, such as -999 or 0.
        n_negative: The numbers below zero.
        points: Evenly spaced quantiles of the times, or of the finite numbers other than zero.
        decimals: The decimals that three quarters of the distinct numbers need, and the most that
            any needs. Multiples of ten need -1.
        n_fractions: How many of up to 40 distinct numbers are not whole.
        case: For text that has letters, "upper" or "lower", "mostly" either, or "mixed".
        texts: The text behind each checksum. It is never stored.
    """

    n_rows: int
    n_missing: int
    n_distinct: int = 0
    n_top: int = 0
    counts: Mapping[float, int] = field(default_factory=dict)
    n_next: int = 0
    codes: Mapping[float, int] = field(default_factory=dict)
    n_negative: int = 0
    points: Array = field(default_factory=lambda: _NO_POINTS)
    decimals: tuple[int, int] = (0, 0)
    n_fractions: int = 0
    case: str = ""
    texts: Mapping[float, str] = field(default_factory=dict)

    @property
    def n_values(self) -> int:
        """The cells that are not missing."""
        return self.n_rows - self.n_missing

    @property
    def n_pointed(self) -> int:
        """The values that `points` stand for."""
        return self.n_values - sum(self.codes.get(code, 0) for code in (0.0, -LARGEST, LARGEST))

    @property
    def middle(self) -> float:
        """The median of the points."""
        return float(self.points[len(self.points) // 2])


def sketch(cells: Cells, form: Form) -> Sketch:
    """Summarise these cells."""
    if cells.texts is not None:
        return _of_text(cells.values, cells.texts)
    n_rows = len(cells.values)
    ordered = np.sort(cells.values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    found = Sketch(n_rows, n_rows - len(ordered))
    if len(ordered) and form is Form.NUMBERS:
        _add_numbers(found, ordered)
    elif len(ordered) and form is Form.TIMES:
        _add_times(found, ordered)
    return found


def _runs(ordered: Array) -> tuple[Array, Array]:
    """Where each distinct value starts, and how often it occurs."""
    edges = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    starts = edges.nonzero()[0]
    return starts[:-1], starts[1:] - starts[:-1]


def _spread_over(ordered: Array, count: int) -> Array:
    """The middle value of each of `count` equal shares."""
    return ordered[np.arange(1, 2 * count, 2) * len(ordered) // (2 * count)]


def _quantiles(ordered: Array) -> Array:
    """Each stands for three values or more, so the least and the greatest stay out."""
    if not len(ordered):
        return _NO_POINTS
    return _spread_over(ordered, min(max(len(ordered) // 3, 1), MOST_POINTS)).astype(np.float64)


def _commonest(counts: Array, most: int) -> tuple[Array, int]:
    """The places of at most `most` counts that exceed all the others, and the next count."""
    if len(counts) <= most:
        return np.arange(len(counts)), 0
    n_next = int(np.partition(counts, -most - 1)[-most - 1])
    return (counts > n_next).nonzero()[0], n_next


def _add_numbers(found: Sketch, exact: Array) -> None:
    # In single precision a column keeps its values when a reader changes its float dtype.
    if exact[0] < -LARGEST or exact[-1] > LARGEST:
        exact = exact.clip(-LARGEST, LARGEST)
    ordered = exact.astype(np.float32)
    starts, counts = _runs(ordered)
    distinct = ordered[starts] + np.float32(0)
    kept, found.n_next = _commonest(counts, _MOST_NUMBERS)
    if len(counts) > 2:  # a number that occurs once is the value of a single row
        found.n_next = max(found.n_next, int((counts[kept] == 1).any()))
        kept = kept[counts[kept] > 1]
    found.counts = dict(zip(distinct[kept].tolist(), counts[kept].tolist(), strict=True))
    found.n_distinct, found.n_top = len(counts), max(found.n_next, *found.counts.values(), 0)
    if max(-exact[0], exact[-1]) > 2**24:  # single precision makes long keys equal
        exact_counts = _runs(exact)[1]
        found.n_distinct, found.n_top = len(exact_counts), int(exact_counts.max())
    at = np.minimum(distinct.searchsorted(_CODES), len(distinct) - 1)
    at = at[distinct[at] == _CODES]
    codes = dict(zip(distinct[at].tolist(), counts[at].tolist(), strict=True))
    zero = np.float32(0)
    below, above = int(ordered.searchsorted(zero)), int(ordered.searchsorted(zero, "right"))
    if above > below:
        codes[0.0] = above - below
        ordered = np.concatenate([ordered[:below], ordered[above:]])
    # Were infinities among the points, the greatest finite value could become one.
    ordered = ordered[codes.get(-LARGEST, 0) : len(ordered) - codes.get(LARGEST, 0)]
    found.codes, found.n_negative, found.points = codes, below, _quantiles(ordered)
    needed = _decimals(exact[_spread_over(starts, min(len(starts), MOST_POINTS))])
    found.decimals = needed[len(needed) // 4], needed[-1]
    found.n_fractions = len(needed) - bisect_right(needed, 0)


def _decimals(values: Array) -> list[int]:
    """The decimals that each value needs, in ascending order."""
    scaled = values * _POWERS
    # The tolerance lets 0.1 in single precision count as one decimal.
    whole = np.abs(scaled - np.rint(scaled)) <= np.minimum(np.abs(scaled) * 1.2e-7, 1e-3)
    enough = np.logical_or.accumulate(whole).sum(axis=0)
    return sorted((len(whole) + _FEWEST_DECIMALS - enough).tolist())


def _add_times(found: Sketch, ordered: Array) -> None:
    if unreadable := int(ordered.searchsorted(-np.inf, "right")):
        found.codes = {UNREADABLE: unreadable}
    _, counts = _runs(ordered)
    found.n_distinct, found.n_top = len(counts), int(counts.max())
    found.n_next, found.points = found.n_top, _quantiles(ordered[unreadable:])


def _of_text(codes: Array, texts: Sequence[str]) -> Sketch:
    tally = np.bincount(codes + 1, minlength=1)
    found = Sketch(len(codes), int(tally[0]))
    present = tally[1:].nonzero()[0]
    if not len(present):
        return found
    counts = tally[1:][present]
    kept, found.n_next = _commonest(counts, _MOST_CATEGORIES)
    by_key: dict[float, int] = {}
    spelt: dict[float, str] = {}
    blank = 0
    for place, count in zip(present[kept].tolist(), counts[kept].tolist(), strict=True):
        key = checksum(text := texts[place])
        by_key[key], spelt[key] = by_key.get(key, 0) + count, text
        if text.strip().lower() in _WORDS_FOR_MISSING:
            blank += count
    found.n_distinct, found.n_top = len(counts), int(counts.max())
    found.counts, found.texts = dict(sorted(by_key.items())), spelt
    found.codes = {UNREADABLE: blank} if blank else {}
    found.case = _case([texts[at] for at in present[:_MOST_CATEGORIES].tolist()])
    return found


def _case(texts: Sequence[str]) -> str:
    lettered = [text for text in texts if text.lower() != text.upper()]
    for case, has_it in (("upper", str.isupper), ("lower", str.islower)):
        if 2 * (count := sum(map(has_it, lettered))) >= len(lettered) > 0:
            return case if count == len(lettered) else f"mostly {case}"
    return "mixed" if lettered else ""
