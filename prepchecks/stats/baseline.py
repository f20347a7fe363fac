"""What a column looked like in training, in the few numbers that the batch gate compares with."""

import math
import numbers
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Column, Kind
from prepchecks.engines.blocks import Block, in_blocks
from prepchecks.stats.counts import Tally, tally, tally_sorted

SAMPLE_ROWS = 2500
"""Ranges and commonest values come from this many rows; the gate's tests allow for that."""

_TAIL = 0.01
_COMMON_ROWS = 5


class Baseline(NamedTuple):
    """One column in training. It holds counts and two percentiles, and never any text.

    Attributes:
        n_sampled: The number of sampled values, from which the remaining fields come.
        n_top: How often the commonest value occurs.
        n_second: How often the next one does.
        top_key: A checksum of the commonest value, unless it is rare or tied with another.
        low: The 1st percentile of a numeric column.
        high: The 99th percentile.
        n_outside: The values outside those two.
    """

    n_rows: int
    n_missing: int
    n_sampled: int = 0
    n_top: int = 0
    n_second: int = 0
    top_key: int | None = None
    low: float | None = None
    high: float | None = None
    n_outside: int = 0

    def checked(self) -> Baseline:
        """Itself, if it can describe a column; else raise `ValueError`."""
        counts = (
            self.n_rows,
            self.n_missing,
            self.n_sampled,
            self.n_top,
            self.n_second,
            self.n_outside,
        )
        sound = (
            all(type(count) is int and 0 <= count < 2**53 for count in counts)
            and self.n_rows >= max(self.n_missing, self.n_sampled, 1)
            and self.n_sampled >= max(self.n_top, self.n_outside)
            and self.n_top >= self.n_second
            and bool(self.n_top) == bool(self.n_sampled)
        )
        if self.low is not None or self.high is not None:
            sound = sound and -math.inf < self.low <= self.high < math.inf  # type: ignore[operator]
        if not sound:
            raise ValueError(f"the training statistics {tuple(self)} contradict each other")
        return self


def baselines(n_rows: int, gaps: Sequence[int], sample: Sequence[Column]) -> list[Baseline]:
    """Describe columns from their counts of missing values and a sample of their rows."""

    def several(places: list[int]) -> list[Baseline]:
        columns = [sample[at] for at in places]
        found = _of_numbers(columns) if columns[0].kind.numeric else map(_of_categories, columns)
        return [Baseline(n_rows, gaps[at], *rest) for at, rest in zip(places, found, strict=True)]

    return in_blocks(several, sample, len(sample[0]), weight=4) if sample else []


def without_range(known: Baseline, sample: Column) -> Baseline:
    """Describe the column again, with its values as categories and so without a range."""
    return Baseline(known.n_rows, known.n_missing, *_of_categories(sample))


def _of_categories(column: Column) -> tuple[Any, ...]:
    found = 0 if column.kind is Kind.NESTED else tally(column, len(column))
    n = int(found.counts.sum()) if isinstance(found, Tally) else 0
    return n, *_commonest(found, n)


def _of_numbers(columns: Sequence[Column]) -> Iterator[tuple[Any, ...]]:
    ordered, present = Block(columns).in_order()
    # A column gets a tally only if some value repeats.
    tallies = tally_sorted(ordered, present, [n - 1 for n in present], columns[0].dtype)
    for row, n, found in zip(ordered, present, tallies, strict=True):
        values = row[:n]
        if n and (math.isinf(values.item(0)) or math.isinf(values.item(-1))):
            values = values[np.isfinite(values)]
        if len(values) < 3:
            yield n, *_commonest(found, n)
            continue
        rank = math.ceil(_TAIL * len(values))
        inside = len(values) - 2 * rank
        if not isinstance(found, int):
            inside = values.searchsorted(values[-1 - rank], "right") - values.searchsorted(
                values[rank]
            )
        yield n, *_commonest(found, n), values.item(rank), values.item(-1 - rank), n - int(inside)


def _commonest(found: Tally | int, n: int) -> tuple[int, int, int | None]:
    if isinstance(found, int) or not n:
        return min(n, 1), int(n > 1), None
    at = int(found.counts.argmax())
    top, found.counts[at] = found.counts.item(at), 0
    second = found.counts.item(found.counts.argmax())
    if top == second or top < min(n, _COMMON_ROWS):
        return top, top, None
    value = found.values[at]
    text = repr(float(value) + 0.0) if isinstance(value, numbers.Real) else str(value)
    return top, second, zlib.crc32(text.encode(errors="replace"))
