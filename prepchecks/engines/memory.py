"""A table that is in memory, as one partition."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.base import Column
from prepchecks.engines.tables import Needs, Part, Table
from prepchecks.labels import Label


@dataclass(frozen=True)
class MemoryTable:
    """A `Table` of a single partition."""

    part: Part
    ordered: bool = True
    partitioned, counted, local = False, True, True

    @property
    def columns(self) -> Mapping[Label, Column]:
        return self.part.columns

    @property
    def n_rows(self) -> int:
        return self.part.n_rows

    def surveyed(self) -> Table:
        return self

    def in_one_piece(self) -> Table:
        return self

    def positioned(self) -> Table:
        return self

    def reduce[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> S:
        return summarise(self.part)

    def reduce_later[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> Callable[[], S]:
        return partial(summarise, self.part)

    def edit(
        self, change: Callable[[Part], Part], *, same_rows: bool = False, needs: Needs | None = None
    ) -> Table:
        return MemoryTable(change(self.part), self.ordered)

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        part = replace(self.part, columns={label: self.part.columns[label] for label in labels})
        return part if rows is None else part.select(rows)

    def gather_later(
        self, labels: Sequence[Label], rows: NDArray[np.intp] | None
    ) -> Callable[[], Part]:
        return partial(self.gather, labels, rows)

    def export(self, make: Callable[[Part], Any] = Part.export, *, retypes: bool = False) -> Any:
        return make(self.part)
