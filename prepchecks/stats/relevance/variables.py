"""A column or a target as the scoring methods take it: numbers, or the codes of categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind, Mask

_MANY_LEVELS = 20
_RARE_ROWS = 5


@dataclass(frozen=True)
class Variable:
    """Floats with NaN where missing or, if it has `levels`, category codes from 0.

    Among categories, the missing values are a level of their own.
    """

    values: Array
    levels: int = 0

    @classmethod
    def of(cls, column: Column) -> Variable:
        """A feature. Times become their ranks. Among many levels, the rare ones become one."""
        if column.kind.numeric:
            return cls(column.floats())
        codes, values = column.codes()
        if column.kind is Kind.TIME:
            ranks = np.argsort(sorted(range(len(values)), key=lambda at: values[at]))
            return cls(np.append(ranks, np.nan)[codes])
        counts = np.bincount(codes + 1, minlength=2)
        # Otherwise an id, with a level for each row, would seem to explain any target.
        rare = counts < (_RARE_ROWS if len(values) > _MANY_LEVELS else 1)
        rare[0] = False
        return cls.from_codes(np.where(rare, len(counts), np.arange(len(counts)))[codes + 1])

    @classmethod
    def from_codes(cls, codes: Array) -> Variable:
        """Categories from whole numbers of at least 0, numbered again so that none is unused."""
        used = np.bincount(codes, minlength=1) > 0
        return cls((np.cumsum(used) - 1)[codes], max(int(used.sum()), 1))

    def where(self, rows: Mask) -> Variable:
        """Only these rows."""
        if rows.all():
            return self
        return (
            Variable.from_codes(self.values[rows]) if self.levels else Variable(self.values[rows])
        )

    @cached_property
    def sizes(self) -> Array:
        """The rows of each level."""
        return np.bincount(self.values, minlength=self.levels)

    @cached_property
    def indicators(self) -> Array:
        """A row of ones and zeros for each level."""
        return np.asarray(self.values == np.arange(self.levels)[:, None], dtype=float)


def cross_table(a: Variable, b: Variable) -> Array:
    """The rows in each pair of levels."""
    cells = np.bincount(a.values * b.levels + b.values, minlength=a.levels * b.levels)
    return cells.reshape(a.levels, b.levels)


class Score(NamedTuple):
    """A column's score, and if asked for, what shuffled copies of the columns reach.

    Attributes:
        binned: The value to compare with the threshold, where that is not the score itself.
    """

    value: float
    threshold: float = 0.0
    binned: float | None = None


FALSE_KEEP = 0.05
"""The chance that any column of pure noise beats the threshold."""


def shuffled_threshold(shuffled: Array, n_columns: int) -> float:
    """What the best of `n_columns / FALSE_KEEP` shuffled copies would score, from fewer of them.

    The top scores' mean excess extends the tail exponentially.
    """
    ordered = np.sort(shuffled)[::-1]
    top = min(10, len(ordered) - 1)
    excess = float(ordered[:top].mean() - ordered[top]) if top else 0.0
    reach = np.log(max(top * n_columns / FALSE_KEEP / len(ordered), 1))
    return max(float(ordered[0]), float(ordered[top] + excess * reach), 0.0)
