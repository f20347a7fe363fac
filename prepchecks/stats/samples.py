"""Seeded samples of rows. A smaller sample is part of every larger one, so one draw serves both."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from prepchecks.engines.base import Array, Kind
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label
from prepchecks.stats.hashes import hash_rows, mixed
from prepchecks.stats.random_numbers import generator

NESTED_ROWS = 100_000
"""Samples of up to this many rows are parts of one another."""

_FIRST_COLUMNS = 4
_KEY = ("prepchecks", "sampling key")


@dataclass(frozen=True)
class Sample:
    """Rows in memory.

    Attributes:
        drawn: Their positions in the table, in the order of the draw. It is `None` where the
            table has no order, and the rows stand in that of the draw.
    """

    part: Part
    drawn: Callable[[], Array] | None

    def first(self, labels: Sequence[Label], n_rows: int) -> Part:
        """These columns of the smaller sample with at most `n_rows`."""
        part = replace(self.part, columns={label: self.part.columns[label] for label in labels})
        if part.n_rows <= n_rows:
            return part
        if self.drawn is None:
            return part.select(np.arange(n_rows))
        drawn = self.drawn()
        return part.select(np.sort(drawn).searchsorted(np.sort(drawn[:n_rows])))


def draw_later(table: Table, labels: Sequence[Label], size: int, seed: int) -> Callable[[], Sample]:
    """A function that gives at most `size` rows, which the next pass over the table gathers."""
    n_rows = table.n_rows
    if not table.ordered:
        return _draw_by_values(table, labels, size, seed)

    def drawn() -> Array:
        return _positions(n_rows, min(n_rows, max(size, NESTED_ROWS)), seed)[:size]

    gathered = table.gather_later(labels, None if n_rows <= size else np.sort(drawn()))
    return lambda: Sample(gathered(), drawn)


@lru_cache(maxsize=2)
def _positions(n_rows: int, size: int, seed: int) -> Array:
    return generator(seed).choice(n_rows, size, replace=False)


def _draw_by_values(
    table: Table, labels: Sequence[Label], size: int, seed: int
) -> Callable[[], Sample]:
    """The rows with the smallest hashes, in the order of those, however the table gives them."""
    share = (size + 8 * math.sqrt(size) + 32) / table.n_rows  # too few by chance: under 1 in 1e15
    hashed = [label for label, column in table.columns.items() if column.kind is not Kind.NESTED]
    keyed = table.edit(partial(_with_small_keys, hashed, share, seed))
    gathered = keyed.gather_later([*labels, _KEY], None)

    def sample() -> Sample:
        part = gathered()
        order = part.columns[_KEY].numbers().argsort(kind="stable")[:size]
        return Sample(part.select(order), None)

    return sample


def _with_small_keys(hashed: Sequence[Label], share: float, seed: int, part: Part) -> Part:
    # Most rows differ in their first columns. In a partition, that would depend on its other rows.
    hashes = hash_rows(part, hashed[:_FIRST_COLUMNS] if part.whole else hashed)
    tied = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    if part.whole and len(hashed) > _FIRST_COLUMNS:
        hashes[tied] = hash_rows(part.select(tied), hashed)
    tied = tied[hashes[tied].argsort()]
    first, last = (hashes[tied].searchsorted(hashes[tied], side) for side in ("left", "right"))
    # Equal rows must be drawn independently, so they are numbered, in each partition differently.
    numbers = (np.arange(len(tied)) - first + part.start + 1) * (last - first > 1)
    hashes[tied] += mixed(numbers.astype(np.uint64))
    keys = mixed(hashes ^ np.uint64(seed)) / 2.0**64
    keyed = replace(part, columns={**part.columns, _KEY: PandasColumn(keys)})
    return keyed.select(np.flatnonzero(keys <= share))
