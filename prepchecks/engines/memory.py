"""A table that is in memory, as one partition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.base import Column, Part, Table
from prepchecks.labels import Label


@dataclass(frozen=True)
class MemoryTable:
    """A `Table` of a single partition."""

    part: Part
    partitioned, counted = False, True

    @property
    def columns(self) -> Mapping[Label, Column]:
        return self.part.columns

    @property
    def n_rows(self) -> int:
        return self.part.n_rows

    def surveyed(self) -> Table:
        return self

    def positioned(self) -> Table:
        return self

    def reduce[S](self, summarise: Callable[[Part], S], merge: Callable[[S, S], S]) -> S:
        return summarise(self.part)

    def edit(self, change: Callable[[Part], Part], *, same_rows: bool = False) -> Table:
        return MemoryTable(change(self.part))

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        part = replace(self.part, columns={label: self.part.columns[label] for label in labels})
        return part if rows is None else part.select(rows)

    def export(self, make: Callable[[Part], Any] = Part.export) -> Any:
        return make(self.part)
