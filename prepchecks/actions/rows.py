"""Actions that drop rows for reasons other than bounds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prepchecks.actions.base import ROWS_DROPPED, RowAction
from prepchecks.engines.base import Mask
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, show
from prepchecks.stats.digests import row_hashes
from prepchecks.stats.hashes import cell_keys, value_key


@dataclass(frozen=True)
class DropUnlabelled(RowAction):
    """Drop each row in which the column, the target, is missing."""

    name = "drop_unlabelled"
    words = ROWS_DROPPED
    remedy = "drops them"

    def rows(self, part: Part) -> Mask | None:
        column = part.columns.get(self.column)
        return None if column is None else column.missing()

    def reason(self) -> str:
        return f"{show(self.column)} is missing"


@dataclass(frozen=True)
class DropClasses(RowAction):
    """Drop each row in which the column, the target, holds one of these classes."""

    name = "drop_classes"
    words = ROWS_DROPPED._replace(
        done="The rows of each such class were dropped",
        proposed="A fix would drop the rows of each such class",
    )
    remedy = "drops them"

    classes: tuple[Any, ...]

    def __post_init__(self) -> None:
        if not isinstance(self.classes, tuple):
            raise ValueError(f"{self.name} needs its classes")

    def rows(self, part: Part) -> Mask | None:
        column = part.columns.get(self.column)
        keys = np.array([*map(value_key, self.classes)], dtype=np.uint64)
        return None if column is None else np.isin(cell_keys(column), keys)

    def reason(self) -> str:
        return f"its class of {show(self.column)} has too few rows"


@dataclass(frozen=True)
class AcrossColumns(RowAction):
    """A row action that reads several columns, and does nothing unless all are there."""

    remedy = "drops them"
    words = ROWS_DROPPED

    columns: tuple[Label, ...]

    def __post_init__(self) -> None:
        if not isinstance(self.columns, tuple) or not set(self.columns):
            raise ValueError(f"{self.name} needs its columns")

    @property
    def reads(self) -> tuple[Label, ...]:
        return self.columns

    def _applies(self, part: Part) -> bool:
        return all(label in part.columns for label in self.columns)


@dataclass(frozen=True)
class DropSparseRows(AcrossColumns):
    """Drop each row whose missing share over these columns is above the limit."""

    name = "drop_sparse_rows"

    limit: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.limit <= 1:
            raise ValueError(f"{self.limit} is not a share")

    def rows(self, part: Part) -> Mask | None:
        if not self._applies(part):
            return None
        size = len(self.columns)
        gaps = np.zeros(part.n_rows, dtype=np.min_scalar_type(size))
        for done, label in enumerate(self.columns, 1):
            gaps += part.columns[label].missing().view(np.uint8)
            if done % 8 == 0 and (int(gaps.max(initial=0)) + size - done) / size <= self.limit:
                break  # no row would go, even with all the rest missing
        return np.asarray(np.divide(gaps, size, dtype=float) > self.limit)

    def reason(self) -> str:
        return f"over {self.limit * 100:g}% of its features are missing"


@dataclass(frozen=True)
class DropTrainingRows(AcrossColumns):
    """Drop the training rows that a model picked. The plan holds no model, so no other row goes.

    Attributes:
        positions: Where those rows stood in the training data.
        checksums: Hashes of their numbers, which tell them from the rows of any other table.
    """

    name = "drop_training_rows"

    positions: tuple[int, ...]
    checksums: tuple[int, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        whole = all(type(n) is int and 0 <= n < 2**62 for n in (*self.positions, *self.checksums))
        if not whole or len(self.positions) != len(self.checksums):
            raise ValueError(f"{self.name} needs a checksum for each position")

    def rows(self, part: Part) -> Mask | None:
        if not self._applies(part) or not all(part.columns[c].kind.numeric for c in self.columns):
            return None
        dropped = np.isin(row_hashes(part, self.columns), np.array(self.checksums, dtype=np.int64))
        if part.whole:  # the rows of a partition need not come in the same order twice
            dropped &= np.isin(part.positions(), np.array(self.positions, dtype=np.int64))
        return dropped

    def reason(self) -> str:
        return "far from the other training rows"
