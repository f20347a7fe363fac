"""The classes of a target, and each column's missing values in each class."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.blocks import count_each, in_blocks
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label, as_label
from prepchecks.stats.counts import Tally, discrete_limit

MAX_CLASSES = 1000
_SMALL_CODES = 20
_MASKED_CLASSES = 12  # for this many classes or fewer, a mask for each is the fastest way to count


@dataclass(frozen=True)
class Classes:
    """A target's classes, the largest first and ties by label."""

    labels: tuple[Any, ...]
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, tally: Tally) -> Classes:
        """Put a tally in class order."""
        pairs = list(zip(map(as_label, tally.values), tally.counts.tolist(), strict=True))
        try:
            pairs.sort(key=lambda pair: (-pair[1], pair[0]))
        except TypeError:  # labels of several types
            pairs.sort(key=lambda pair: (-pair[1], repr(pair[0])))
        return cls(tuple(label for label, _ in pairs), tuple(size for _, size in pairs))

    def codes(self, target: Column) -> Array:
        """Each row's class by its place in `labels`; -1 for a row with no label."""
        if target.kind.numeric and len(self.labels) <= _MASKED_CLASSES:  # faster than hashing
            numbers, found = target.numbers(), np.zeros(len(target), dtype=np.int8)
            for at, label in enumerate(self.labels, 1):
                found += (numbers == label) * np.int8(at)
            return np.asarray(found * ~target.missing() - 1)
        codes, values = target.codes()
        if target.kind is Kind.DECIMAL:  # its classes were counted as floats
            values = list(map(float, values))
        place = {label: at for at, label in enumerate(self.labels)}
        return np.array([*(place[as_label(value)] for value in values), -1], dtype=np.int16)[codes]


def is_continuous(kind: Kind, tally: Tally | None) -> bool:
    """Whether a target is a measurement. `tally` is `None` past `MAX_CLASSES` values.

    Numbers are classes when they are discrete, or whole and at most 20, or a run of codes from
    0 or 1 with five rows a class on average.
    """
    if not kind.numeric and kind is not Kind.TIME:
        return False
    if tally is None:
        return True
    distinct, n = len(tally.counts), int(tally.counts.sum())
    if distinct <= max(2, discrete_limit(n)):
        return False
    if kind is Kind.TIME:
        return True
    values = np.asarray(tally.values)
    if np.any(values != np.round(values)):
        return True
    run = values[0] in (0, 1) and values[-1] - values[0] == distinct - 1
    return distinct > _SMALL_CODES and not (run and 5 * distinct <= n)


def gaps_by_class(
    table: Table, labels: Sequence[Label], target: Label, classes: Classes
) -> Callable[[], dict[Label, Array]]:
    """A function that gives each column's missing values in each class, from the next pass."""
    count = partial(_count, labels, target, classes)
    counts = table.reduce_later(count, operator.add, [*labels, target])
    return lambda: dict(zip(labels, counts(), strict=True))


def _count(labels: Sequence[Label], target: Label, classes: Classes, part: Part) -> Array:
    codes, size = classes.codes(part.columns[target]), len(classes.labels)
    masks = [codes == code for code in range(size)] if size <= _MASKED_CLASSES else None

    columns = [part.columns[label] for label in labels]

    def several(places: list[int]) -> list[Any]:
        missing = [columns[at].missing() for at in places]
        if masks is None:
            return [np.bincount(codes[gaps] + 1, minlength=size + 1)[1:] for gaps in missing]
        gaps = np.array(missing) if len(missing) > 1 else missing[0][None]
        return list(zip(*(count_each(gaps & mask) for mask in masks), strict=True))

    counts = in_blocks(several, columns, part.n_rows, weight=0.25)
    return np.array(counts, dtype=np.int64).reshape(len(labels), size)
