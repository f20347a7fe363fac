"""Summarising tables: past ones into a history, and a new one for the gate to judge."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.engines.pandas_columns import PandasColumn
from prepchecks.engines.tables import Part
from prepchecks.errors import PrepchecksError
from prepchecks.gate.cells import (
    HASH_BITS,
    Cells,
    Form,
    family,
    form_of,
    read_cells,
    row_hashes,
    same_family,
)
from prepchecks.gate.history import Batch, ColumnHistory, History, Origin, has_values, most_batches
from prepchecks.gate.roles import identifies
from prepchecks.gate.sketches import Sketch, sketch
from prepchecks.gate.splitting import By, chosen, given_batches, runs_by_time
from prepchecks.labels import Label, show
from prepchecks.profile import Profile
from prepchecks.stats.identifiers import named_like_a_code
from prepchecks.stats.random_numbers import generator

_MOST_HASHED_COLUMNS, _MOST_HASHES = 32, 1 << 20

type Hashed = Sequence[tuple[Label, Form]]


def sample_size(n_columns: int) -> int:
    """How many rows of a table are sketched."""
    return min(max((1 << 20) // max(n_columns, 1), 2500), 30_000)


class Observed(NamedTuple):
    """A batch as the gate sees it. `hashes` is `None` if it lacks a column that they need."""

    n_rows: int
    sketches: Mapping[Label, Sketch]
    hashes: Array | None


def observe_later(
    profile: Profile, forms: Mapping[Label, Form], hashed: Hashed
) -> Callable[[], Observed]:
    """A function that sketches these columns of a batch and hashes its rows, from the next pass."""
    hashable = bool(hashed) and all(label in profile.table.columns for label, _ in hashed)
    wanted = dict.fromkeys([*forms.items(), *(hashed if hashable else ())])
    size = sample_size(len(forms))
    sample = profile.sample_later(list(dict(wanted.keys())), size)
    all_hashes = _hashes_later(profile, hashed) if hashable and size < profile.n_rows else None

    def observed() -> Observed:
        part = sample()
        cells = {(label, form): read_cells(part.columns[label], form) for label, form in wanted}
        sketches = {label: sketch(cells[label, form], form) for label, form in forms.items()}
        hashes = None
        if all_hashes:
            hashes = all_hashes()[1]
        elif hashable:
            hashes = row_hashes((cells[pair] for pair in hashed), part.n_rows)
        return Observed(profile.n_rows, sketches, hashes)

    return observed


def _hashes_later(profile: Profile, hashed: Hashed) -> Callable[[], tuple[Array, Array]]:
    """The positions and hashes of all rows, or of a long table those with the smallest hashes.

    Equal rows have equal hashes, so unlike a random sample this keeps repeated rows together.
    """
    below, labels = (_MOST_HASHES << HASH_BITS) // profile.n_rows, [c for c, _ in hashed]
    found = profile.table.reduce_later(partial(_small_hashes, hashed, below), operator.add, labels)

    def joined() -> tuple[Array, Array]:
        lengths, rows, hashes = zip(*found(), strict=True)
        positions = map(operator.add, accumulate(lengths, initial=0), rows, strict=False)
        return np.concatenate(list(positions)), np.concatenate(hashes)

    return joined


def _small_hashes(hashed: Hashed, below: int, part: Part) -> list[tuple[int, Array, Array]]:
    hashes = row_hashes((read_cells(part.columns[c], form) for c, form in hashed), part.n_rows)
    rows = np.flatnonzero(hashes <= min(below, 1 << HASH_BITS))
    return [(part.n_rows, rows, hashes[rows])]


def _hashed(forms: Mapping[Label, Form]) -> Hashed:
    """The columns that tell rows apart. Their order in the table does not matter."""
    readable = [pair for pair in forms.items() if pair[1] is not Form.OPAQUE]
    readable.sort(key=lambda pair: (pair[1] is not Form.TIMES, repr(pair[0])))
    return tuple(readable[:_MOST_HASHED_COLUMNS])


def _column_history(
    label: Label, kind: Kind, form: Form, sketches: Sequence[Sketch | None]
) -> ColumnHistory:
    filled = [found for found in sketches if found and found.n_values]
    is_key = bool(filled) and identifies(label, form, filled)
    if named_like_a_code(label):  # even a common customer_id or postcode is kept only as a checksum
        sketches = [found and replace(found, texts={}) for found in sketches]
    return ColumnHistory(kind, form, is_key, tuple(sketches), {})


class Sample(NamedTuple):
    """Rows in memory, read in the forms that their history will have."""

    kinds: Mapping[Label, Kind]
    forms: Mapping[Label, Form]
    cells: Mapping[Label, Cells]

    @classmethod
    def of(cls, columns: Mapping[Label, Column]) -> Sample:
        """Read these columns."""
        forms = {label: form_of(column) for label, column in columns.items()}
        cells = {label: read_cells(columns[label], form) for label, form in forms.items()}
        return cls({label: column.kind for label, column in columns.items()}, forms, cells)

    def history(self, batches: Sequence[Batch], groups: Sequence[Array]) -> History:
        """The history of these batches, each sketched from one group of the rows."""
        columns = {}
        for label, cells in self.cells.items():
            kind, form = self.kinds[label], self.forms[label]
            sketches = tuple(sketch(cells.take(rows), form) for rows in groups)
            columns[label] = _column_history(label, kind, form, sketches).for_storing()
        return History(tuple(batches), columns, tuple(_hashed(self.forms)))


class TrainingRows(NamedTuple):
    """A copy of a sample of rows whose batches nobody named. A time column stands in for them.

    Attributes:
        clocks: Further columns that are not summarised, but may say when each row came.
    """

    kinds: Mapping[Label, Kind]
    columns: Mapping[Label, Column]
    clocks: Sequence[Column]
    n_rows: int

    @classmethod
    def of(cls, profile: Profile, labels: Sequence[Label], others: Iterable[Label]) -> TrainingRows:
        """Sample these columns, and those of the `others` that can hold times."""
        others = [label for label in others if not profile.kind(label).numeric]
        part = profile.sample([*labels, *others], sample_size(len(labels)))
        rows = np.arange(part.n_rows)

        def copy(column: Column) -> Column:
            if column.kind.numeric:
                return PandasColumn(np.array(column.floats()))
            return column.take(rows).stored()

        copies = {label: copy(column) for label, column in part.columns.items()}
        kinds = {label: part.columns[label].kind for label in labels}
        clocks = [copies.pop(label) for label in others]
        return cls(kinds, copies, clocks, part.n_rows)

    def history(self) -> History:
        """Summarise the rows."""
        sample = Sample.of(self.columns)._replace(kinds=self.kinds)
        times = [sample.cells[c] for c, form in sample.forms.items() if form is Form.TIMES]
        times += [read_cells(c, Form.TIMES) for c in self.clocks if form_of(c) is Form.TIMES]
        runs, most = runs_by_time(times), most_batches(len(self.columns)) - 1
        runs = [runs[at] for at in chosen(len(runs), most, latest=most // 2)]
        left = np.ones(self.n_rows, dtype=bool)
        for rows in runs:
            left[rows] = False
        groups = [(Origin.POOLED, np.flatnonzero(left))] if left.any() else []
        groups += [(Origin.CUT, rows) for rows in runs]
        hashes = row_hashes(
            (sample.cells[label] for label, _ in _hashed(sample.forms)), self.n_rows
        )
        batches = [Batch.of(origin, len(rows), hashes[rows]) for origin, rows in groups]
        return sample.history(batches, [rows for _, rows in groups])


def learn_by(profile: Profile, labels: Sequence[Label], by: By, keys: Profile) -> History:
    """The history of one table whose batches `by` tells apart, in the same rows of `keys`."""
    column = keys.table.gather([by.column], None).columns[by.column]
    groups = given_batches(column, by, most_batches(len(labels)))
    size = min(sample_size(len(labels)), max((1 << 24) // (len(groups) * len(labels) or 1), 500))
    picks = [
        rows if len(rows) <= size else np.sort(generator(0).choice(rows, size, replace=False))
        for rows in groups
    ]
    picked = np.sort(np.concatenate(picks))
    sample = Sample.of(profile.table.gather(labels, picked).columns)
    positions, hashes = _hashes_later(profile, _hashed(sample.forms))()
    numbers = np.full(profile.n_rows, -1, dtype=np.int8)
    for number, rows in enumerate(groups):
        numbers[rows] = number
    numbers = numbers[positions]
    batches = [
        Batch.of(Origin.GIVEN, len(rows), hashes[numbers == number])
        for number, rows in enumerate(groups)
    ]
    return sample.history(batches, [picked.searchsorted(rows) for rows in picks])


def learn_batches(profiles: Sequence[Profile], labels: Sequence[Label], known: History) -> History:
    """The `known` history followed by these batches, which need not have every column."""
    most = most_batches(len(labels))
    profiles = [profiles[at] for at in chosen(len(profiles), most, latest=most // 2)]
    # A column is read as it was before, or else as in the latest batch that has values in it.
    read_as = {c: (past.kind, past.form) for c, past in known.columns.items() if has_values(past)}
    for profile in reversed(profiles):
        new = [c for c in labels if c in profile.table.columns and c not in read_as]
        filled = [c for c, gaps in profile.missing(new).items() if gaps < profile.n_rows]
        for label, column in profile.sample(filled, sample_size(len(labels))).columns.items():
            read_as[label] = column.kind, form_of(column)
    forms = {c: read_as[c][1] if c in read_as else Form.OPAQUE for c in labels}
    everywhere = [c for c in labels if all(c in each.table.columns for each in profiles)]
    same_hashes = known.hashed and all(label in everywhere for label, _ in known.hashed)
    hashed = known.hashed if same_hashes else _hashed({c: forms[c] for c in everywhere})
    seen = []
    for profile in profiles:
        present = {c: form for c, form in forms.items() if c in profile.table.columns}
        _refuse_other_kinds(profile, {c: read_as[c][0] for c in present if c in read_as})
        seen.append(observe_later(profile, present, hashed)())
    columns = {}
    for label, form in forms.items():
        sketches = [batch.sketches.get(label) for batch in seen]
        if any(sketches):
            kind = read_as[label][0] if label in read_as else Kind.OTHER
            columns[label] = _column_history(label, kind, form, sketches)
    batches = [
        Batch.of(Origin.GIVEN, batch.n_rows, np.empty(0) if batch.hashes is None else batch.hashes)
        for batch in seen
    ]
    return known.merge(History(tuple(batches), columns, tuple(hashed)))


def _refuse_other_kinds(profile: Profile, kinds: Mapping[Label, Kind]) -> None:
    other = [c for c, kind in kinds.items() if not same_family(profile.kind(c), kind)]
    for label, gaps in profile.missing(other).items():
        if gaps < profile.n_rows:
            raise PrepchecksError(
                f"{show(label)} is {family(profile.kind(label))} in one batch of the history and "
                f"{family(kinds[label])} in another; convert it, or exclude it"
            )
