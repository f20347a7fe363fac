"""What a gate knows of past data: a sketch of each column in each of a few dozen batches."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Kind
from prepchecks.errors import PrepchecksError
from prepchecks.gate.cells import Form
from prepchecks.gate.sketches import Sketch
from prepchecks.labels import Label, show

FEWEST_ROWS = 5
"""The figures of a batch with fewer rows would show those rows, so only its size is kept."""

_MARKS = 32
_LIKE_AN_ID = re.compile(
    r"\w@[\w-]+\.\w|\d{7}|\d{3}[-. ]\d{2,3}[-. ]\d{4}|[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}", re.I
)
_ESTABLISHED = 4
_COMMON_ROWS, _COMMON_SHARE = 10, 0.01


class Origin(StrEnum):
    """How some past rows came to be one batch."""

    GIVEN = "given"  # the user said so, and so their number and their order mean something
    CUT = "cut"  # they share a day, or a longer period, of a time column
    POOLED = "pooled"  # they are no batch, and show only what is usual


class Batch(NamedTuple):
    """The rows of one past batch.

    Attributes:
        n_hashed: The rows that the last two fields describe.
        n_repeated: The rows that equal another row of the batch.
        marks: The smallest hashes of its rows, by which the batch is known if it comes again.
    """

    origin: Origin
    n_rows: int
    n_hashed: int
    n_repeated: int
    marks: tuple[int, ...]

    @classmethod
    def of(cls, origin: Origin, n_rows: int, hashes: Array) -> Batch:
        """The batch whose rows have these hashes."""
        distinct, counts = np.unique(hashes, return_counts=True)
        repeated = int(counts[counts > 1].sum())
        return cls(origin, n_rows, len(hashes), repeated, tuple(distinct[:_MARKS].tolist()))


class ColumnHistory(NamedTuple):
    """One column in the past.

    Attributes:
        identifies: Whether it names its rows, as a key does. Nothing of its values is kept then.
        sketches: One for each batch; `None` where the batch lacked the column. That of a
            batch under `FEWEST_ROWS` has no rows.
        names: The text of each common category, by its checksum.
    """

    kind: Kind
    form: Form
    identifies: bool
    sketches: tuple[Sketch | None, ...]
    names: Mapping[float, str]

    @property
    def optional(self) -> bool:
        """Whether a batch lacked the column after an earlier one had it, or it is still new."""
        had = [found is not None for found in self.sketches]
        return had != sorted(had) or sum(had) < min(len(had), _ESTABLISHED)

    def for_storing(self) -> ColumnHistory:
        """The column without the text of rare categories, and without tiny batches."""
        sketches = [found for found in self.sketches if found and found.n_rows >= FEWEST_ROWS]
        totals: Counter[float] = Counter()
        names = dict(self.names)
        for found in sketches if self.form is Form.TEXT and not self.identifies else ():
            totals.update(found.counts)
            names |= found.texts
        n_values = sum(found.n_values for found in sketches)
        names = {
            key: names[key] for key in sorted(names) if may_show(names[key], totals[key], n_values)
        }
        bare = tuple(found and self._bare(found) for found in self.sketches)
        return self._replace(sketches=bare, names=names)

    def _bare(self, found: Sketch) -> Sketch:
        if found.n_rows < FEWEST_ROWS:
            return Sketch(0, 0)
        if not self.identifies:
            return replace(found, texts={}) if found.texts else found
        figures = found.n_rows, found.n_missing, found.n_distinct, found.n_top
        return Sketch(*figures, n_next=found.n_top, codes=found.codes, case=found.case)


def is_common(count: int, n_values: int) -> bool:
    """Whether so many rows share a value that it may be stored and shown."""
    return count >= max(_COMMON_ROWS, _COMMON_SHARE * n_values)


def may_show(text: str, count: int, n_values: int) -> bool:
    """Whether a category is common, and is nothing like an e-mail address or a person's number."""
    return is_common(count, n_values) and not _LIKE_AN_ID.search(text)


def most_batches(n_columns: int) -> int:
    """How many batches a history keeps: 60, and fewer of a wide table, to bound its file."""
    return min(max(12_000 // max(n_columns, 1), 8), 60)


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """A summary of past batches, oldest first.

    Attributes:
        hashed: The columns that the hashes of rows were made from, each with its form.
    """

    batches: tuple[Batch, ...]
    columns: Mapping[Label, ColumnHistory]
    hashed: tuple[tuple[Label, Form], ...]

    def merge(self, later: History) -> History:
        """This history followed by another. The oldest batches go once there are too many."""
        first = self.batches
        if self.hashed != later.hashed:  # hashes of other columns cannot be compared
            first = tuple(batch._replace(marks=()) for batch in first)
        labels = list(dict.fromkeys([*self.columns, *later.columns]))
        kept = slice(-most_batches(len(labels)), None)
        columns = {}
        for label in labels:
            sketches = (*self._sketches(label), *later._sketches(label))[kept]
            sides = [side.columns[label] for side in (self, later) if label in side.columns]
            if any(sketches):
                columns[label] = _joined(label, sides)._replace(sketches=sketches).for_storing()
        return History((*first, *later.batches)[kept], columns, later.hashed)

    def _sketches(self, label: Label) -> Sequence[Sketch | None]:
        known = self.columns.get(label)
        return known.sketches if known else [None] * len(self.batches)

    def without(self, labels: Collection[Label]) -> History:
        """The history less these columns."""
        columns = {label: past for label, past in self.columns.items() if label not in labels}
        return replace(self, columns=columns)

    def withholding(self, labels: Collection[Label]) -> History:
        """The history with nothing of these columns' values, as if they were keys."""
        bare = {
            label: past._replace(identifies=True).for_storing()
            for label, past in self.columns.items()
            if label in labels
        }
        return replace(self, columns={**self.columns, **bare})

    def __repr__(self) -> str:
        return f"<History: {len(self.batches)} batches of {len(self.columns):,} columns>"


NO_HISTORY = History((), {}, ())


def has_values(column: ColumnHistory) -> bool:
    """Whether any batch had a value in the column. If none did, its kind is a reader's guess."""
    return any(found and found.n_values for found in column.sketches)


def _joined(label: Label, sides: Sequence[ColumnHistory]) -> ColumnHistory:
    filled = list(filter(has_values, sides)) or sides
    if filled[0].form is not filled[-1].form:
        raise PrepchecksError(
            f"{show(label)} holds {filled[0].form} in one batch of the history and "
            f"{filled[-1].form} in a later one; convert it, or exclude it"
        )
    # One more batch is too little to tell a key from a category, so the earlier verdict stands.
    return filled[0]._replace(names={**sides[0].names, **sides[-1].names})
