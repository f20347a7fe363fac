"""The protocol of a table, between engines and everything else.

A `Table` is one or more partitions. A `Part` is one partition in memory: named `Column`s, and the
`Source` that puts them back together.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from prepchecks.engines.base import Column, Mask, Rows, Selected, Stored
from prepchecks.labels import Label

Needs = Callable[[set[Label]], set[Label]]
"""From the columns that are wanted after an edit, those that are needed before it."""


class Source(Protocol):
    """The engine's frame behind a partition."""

    def row_label(self, position: int) -> Any:
        """What the user calls the row at this position of the frame."""

    def unique_labels(self, rows: Rows) -> list[Stored]:
        """These rows' labels, a column for each level; none unless the frame's are all distinct."""

    def new_column(self, series: Any) -> Stored:
        """A column of this engine, from a pandas series."""

    def allowing_gaps(self, labels: Collection[Label]) -> Source:
        """The source, without any declaration that these columns are never missing."""

    def assemble(self, columns: Mapping[Label, Column], rows: NDArray[np.intp] | None) -> Any:
        """A frame of the engine's kind that shares nothing writable with the original."""

    def extract(self, rows: NDArray[np.intp], label: str, texts: list[str]) -> Any:
        """A frame of these rows as they are, with one more column of text."""

    def native(self) -> Any:
        """The frame itself, for Pandera's own checks."""

    def to_pandas(self) -> Any:
        """The frame in pandas, for the checks of a pandas schema."""

    def as_given(self, edited: Any, original: Any) -> Any:
        """An edit of the `original` from `native` or `to_pandas`, as the user's kind of frame."""


@dataclass(frozen=True)
class Part:
    """One partition in memory.

    Attributes:
        rows: Which of the source's rows are left; `None` for all.
        start: The position of the source's first row in the whole input.
        whole: Whether the source is the whole input.
        labels_repeat: Whether row labels repeat in any partition of a `positioned` table.
    """

    source: Source
    columns: Mapping[Label, Column]
    n_rows: int
    rows: NDArray[np.intp] | None = None
    start: int = 0
    whole: bool = True
    labels_repeat: bool = False

    @cached_property
    def marked(self) -> dict[Hashable, Mask]:
        """Rows that took long to find, by what found them. A fix asks for them three times."""
        return {}

    def select(self, rows: NDArray[np.intp]) -> Part:
        """The partition with only these rows."""
        return replace(
            self,
            columns={label: Selected(column, rows) for label, column in self.columns.items()},
            n_rows=len(rows),
            rows=rows if self.rows is None else self.rows[rows],
        )

    def positions(self) -> NDArray[np.intp]:
        """Where each row stood in the whole input."""
        return self.start + (np.arange(self.n_rows) if self.rows is None else self.rows)

    def row_label(self, row: int) -> Any:
        """What the user calls this row."""
        return self.source.row_label(row if self.rows is None else int(self.rows[row]))

    def unique_labels(self) -> list[Stored]:
        """The rows' labels, a column for each level; none if labels do not tell rows apart."""
        rows = slice(None) if self.rows is None else self.rows
        return [] if self.labels_repeat else self.source.unique_labels(rows)

    def export(self) -> Any:
        """The partition as a frame of its engine."""
        return self.source.assemble(self.columns, self.rows)


class Table(Protocol):
    """A whole table, in any engine."""

    @property
    def columns(self) -> Mapping[Label, Column]:
        """The columns in order, for their kinds and dtypes only."""

    @property
    def partitioned(self) -> bool:
        """False if `reduce` sees the whole table at once."""

    @property
    def ordered(self) -> bool:
        """False for SQL, where no verdict may rest on the order in which the rows come."""

    @property
    def local(self) -> bool:
        """False on a cluster, where whole columns must never be gathered."""

    @property
    def n_rows(self) -> int:
        """The number of rows. Unless they are `counted`, that takes a pass."""

    @property
    def counted(self) -> bool:
        """Whether the number of rows is known. Any pass finds it."""

    def surveyed(self) -> Table:
        """The table with the kinds of its object columns known, which may take a pass."""

    def in_one_piece(self) -> Table:
        """A `local` table as a single partition, for code that has to see whole columns."""

    def positioned(self) -> Table:
        """The table whose partitions know their `start` in `export` too, which may take a pass."""

    def reduce[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> S:
        """One pass: summarise each partition and merge the summaries, earlier rows first.

        Given the `labels` that `summarise` reads, the pass need not read the other columns.
        """

    def reduce_later[S](
        self,
        summarise: Callable[[Part], S],
        merge: Callable[[S, S], S],
        labels: Collection[Label] | None = None,
    ) -> Callable[[], S]:
        """A function that gives what `reduce` gives. The work joins the next pass, if any comes."""

    def edit(
        self, change: Callable[[Part], Part], *, same_rows: bool = False, needs: Needs | None = None
    ) -> Table:
        """The table with `change` applied to each partition; `same_rows` spares counting them."""

    def gather(self, labels: Sequence[Label], rows: NDArray[np.intp] | None) -> Part:
        """These columns in memory, at these ascending positions or whole."""

    def gather_later(
        self, labels: Sequence[Label], rows: NDArray[np.intp] | None
    ) -> Callable[[], Part]:
        """A function that gives what `gather` gives; see `reduce_later`."""

    def export(self, make: Callable[[Part], Any] = Part.export, *, retypes: bool = False) -> Any:
        """The kind of frame that the table was opened from, with `make` for each partition.

        `retypes` says that a partition without rows may not show the types that `make` gives.
        """
