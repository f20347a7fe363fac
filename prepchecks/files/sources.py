"""A table in files: its column names, its data for the rules, and its repaired copy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from prepchecks.actions import Action
from prepchecks.engines.base import Mask
from prepchecks.files.blocks import Cells, joined
from prepchecks.files.cells import TEXT_WEIGHT
from prepchecks.files.changes import as_arrow
from prepchecks.files.expected import Expected
from prepchecks.files.frames import as_frame
from prepchecks.files.records import Dialect
from prepchecks.files.streams import RowReader, as_stream, wrapped
from prepchecks.files.writing import Output, output_dialect, write_folder, write_tables
from prepchecks.labels import Label
from prepchecks.parallel import each

type Edits = Mapping[Label, Action | None]  # the edited columns, each with its conversion if any
type Rows = NDArray[np.intp] | None


@dataclass(frozen=True)
class Repair:
    """Some rows of one of the file's columns, before and after the repair.

    Attributes:
        at: The column's place in the file.
        cells: What the file holds.
        before: The values that were read; `None` if nothing can have changed them.
        conversion: The action that converts the column, if any.
    """

    at: int
    cells: Cells
    before: Any
    after: Any
    conversion: Any


class Source(ABC):
    """An input. Its names come first, because what is expected of its columns depends on them.

    Its output repeats its own cells, except those that the repair changed.

    Attributes:
        large: Whether it is read in blocks. If not, it is held in memory.
        partitions: The columns that the names of folders give.
        reading: How it was read, for a plan to store.
    """

    names: list[str]
    n_rows: int
    format: str
    large: bool
    data: Any
    dialect = Dialect()
    partitions: Sequence[str] = ()
    reading: Mapping[str, Any] = frozendict()

    def load(self, expected: Sequence[Expected]) -> Any:
        """The data for the rules, given one `Expected` for each name."""
        self.expected = expected
        self._settle()
        # A plan made in Python may have labels that are no text, which Arrow cannot hold.
        if self.large and all(isinstance(known.label, str) for known in expected):
            self.data = as_stream(self._values, expected)
        else:
            self.data = as_frame(joined(self._values(range(len(expected)))), expected)
        return self.data

    def write(
        self,
        repaired: Any,
        kept: Callable[[], Mask] | None,
        edited: Edits,
        draft: Path,
        output: Output,
    ) -> None:
        """Write the repaired data.

        Args:
            repaired: What the fix or the plan made of the data that `load` gave.
            kept: Finds the rows that are left, if any can have been dropped.
            edited: The only columns that can have changed cells.
            draft: The file or folder to write.
            output: The place that the draft is to take.
        """
        to = output.format
        if isinstance(repaired, pd.DataFrame):
            rows = None if len(repaired) == self.n_rows else repaired.index.to_numpy() - 1
            whole = self._output(joined(self._cells(to)), self.data, repaired, rows, edited, to)
            tables = iter([whole])
        else:
            tables = self._in_blocks(repaired, kept() if kept else None, edited, to)
        if output.is_folder:
            write_folder(tables, draft, self.partitions)
        else:
            write_tables(tables, draft, output, output_dialect(output, self.format, self.dialect))

    def _in_blocks(
        self, repaired: Any, kept: Mask | None, edited: Edits, to: str
    ) -> Iterator[pa.Table]:
        """The output for each block of the input, made of the repaired rows that belong to it."""
        names = [name for name in self.data.schema.names if name in edited]
        values, after, start = iter(self.data.read(names)), RowReader(repaired), 0
        for cells in self._cells(to):
            block = slice(start, start := start + len(cells[0]))
            rows = None if kept is None else np.flatnonzero(kept[block])
            before = wrapped(next(values))
            new = after.take(len(cells[0]) if rows is None else len(rows))
            yield self._output(cells, before, wrapped(new), rows, edited, to)
        after.require_end()

    def _output(
        self,
        cells: Sequence[Cells],
        before: pd.DataFrame,
        after: pd.DataFrame,
        rows: Rows,
        edited: Edits,
        to: str,
    ) -> pa.Table:
        """One block of the output. `rows` are the places of the rows that are left."""
        old, new = dict(before.items()), dict(after.items())
        place_of = {known.label: at for at, known in enumerate(self.expected)}
        # The columns of a stored index follow those of the frame.
        places = [*map(place_of.get, new), *range(len(place_of), len(cells))]

        def column(job: tuple[int | None, Label]) -> Cells:
            at, label = job
            if at is None:
                return self._added_column(new[label], to)
            own, was = cells[at], old[label] if label in edited else None
            if rows is not None:
                own, was = own.take(rows), None if was is None else was.iloc[rows]
            return self._column(Repair(at, own, was, new.get(label), edited.get(label)), to)

        jobs = list(zip_longest(places, new))
        columns = each(column, jobs, rows=TEXT_WEIGHT * len(after))
        return self._table(columns, [str(label) if at is None else at for at, label in jobs], to)

    def _added_column(self, values: Any, to: str) -> Cells:
        """A column of the output that the file lacks."""
        return as_arrow(values)

    @abstractmethod
    def _settle(self) -> None:
        """Decide what each column holds."""

    @abstractmethod
    def _values(self, places: Sequence[int]) -> Iterator[Sequence[Cells]]:
        """For each block, the values of the columns at these places."""

    @abstractmethod
    def _cells(self, to: str) -> Iterator[Sequence[Cells]]:
        """For each block, the columns as the file holds them, for an output of this format."""

    @abstractmethod
    def _column(self, repair: Repair, to: str) -> Cells:
        """A column of the output."""

    @abstractmethod
    def _table(self, columns: list[Cells], origins: list[int | str], to: str) -> pa.Table:
        """The output. Each origin is a column's place in the file, or the name of an added one."""
