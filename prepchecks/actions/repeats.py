"""Actions that drop rows for being copies: of earlier rows, or of another table's."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from prepchecks.actions.base import Action
from prepchecks.actions.rows import AcrossColumns
from prepchecks.engines.base import Array, Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.stats.hashes import hash_rows
from prepchecks.stats.known_rows import KnownRows
from prepchecks.stats.repeats import find_repeats, first_equal, repeated_rows


@dataclass(frozen=True)
class DropRepeatedRows(AcrossColumns):
    """Drop each row that equals an earlier one in these columns."""

    name = "drop_repeated_rows"
    remedy = "keeps the first of each and drops the copies"
    needs_positions = True

    def rows(self, part: Part) -> Mask | None:
        if not self._applies(part):
            return None
        rows, hashes = repeated_rows(part, self.columns)
        dropped = np.zeros(part.n_rows, dtype=bool)
        dropped[rows] = first_equal(hashes) < np.arange(len(rows))
        return dropped

    def for_partitions(self, table: Table) -> Action:
        if not all(label in table.columns for label in self.columns):
            return self
        repeats = find_repeats(table, self.columns)
        hashes, first = np.unique(repeats.hashes, return_index=True)
        return _AmongPartitions(self.column, self.columns, hashes, repeats.partitions[first])

    def reason(self) -> str:
        return "a copy of an earlier row"


@dataclass(frozen=True)
class _AmongPartitions(DropRepeatedRows):
    """The same action for one partitioned table. A plan never holds it.

    Attributes:
        hashes: The hashes of the rows that repeat, ascending.
        homes: For each, the start of the first partition that has it. Rows are not told by their
            positions, because a shuffled partition need not come in the same order twice.
    """

    hashes: Array = field(compare=False)
    homes: Array = field(compare=False)

    def rows(self, part: Part) -> Mask | None:
        if not len(self.hashes):
            return None
        hashes = hash_rows(part, self.columns)
        at = np.minimum(self.hashes.searchsorted(hashes), len(self.hashes) - 1)
        seen_before = (self.hashes[at] == hashes) & (self.homes[at] < part.start)
        return np.asarray(seen_before | (first_equal(hashes) < np.arange(part.n_rows)))


@dataclass(frozen=True)
class DropSharedRows(AcrossColumns):
    """Drop each row that another table has too. The fields are those of `KnownRows`."""

    name = "drop_shared_rows"

    exact: str | None = field(repr=False)
    rounded: str = field(repr=False)

    def __post_init__(self) -> None:
        self._known  # noqa: B018 - this refuses damaged digests

    @cached_property
    def _known(self) -> KnownRows:
        return KnownRows(self.columns, self.exact, self.rounded)

    def rows(self, part: Part) -> Mask | None:
        return self._known.found_in(part) if self._applies(part) else None

    def reason(self) -> str:
        return "the other table has this row too"
