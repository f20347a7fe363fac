"""Counting the cells that a plan changes."""

import operator
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from prepchecks.actions import Action, apply_actions, repaired
from prepchecks.engines.base import Array, Column, Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.labels import Label


def changed_cells(
    table: Table, actions: Sequence[Action], defaulted: Collection[Label]
) -> dict[Label, int]:
    """For each column that is left, how many cells the actions and the schema's defaults change."""
    return dict(table.reduce(partial(_count, actions, defaulted), operator.add))


def kept_rows(table: Table, actions: Sequence[Action]) -> Mask:
    """For each row of the table, whether the actions leave it."""
    marks = repaired(table, actions).reduce(_marks, operator.add)
    kept = np.zeros(table.n_rows, dtype=bool)
    for start, mark in marks:
        kept[start : start + len(mark)] = mark
    return kept


def _marks(part: Part) -> list[tuple[int, Mask]]:
    """A byte for each row, where its position would take eight."""
    return [(part.start, np.bincount(part.positions() - part.start).astype(bool))]


def _count(actions: Sequence[Action], defaulted: Collection[Label], part: Part) -> Counter[Label]:
    after = apply_actions(actions, part)
    written = {label for action in actions for label in action.writes}
    rows = None if after.n_rows == part.n_rows else part.positions().searchsorted(after.positions())
    counts: Counter[Label] = Counter()
    for label, new in after.columns.items():
        if label in part.columns and (label in written or label in defaulted):
            old = part.columns[label] if rows is None else part.columns[label].take(rows)
            if old.kind is not new.kind:  # "7" is not changed by becoming 7
                converted = [a for a in actions if a.cleans and a.column == label]
                read = apply_actions(converted, part).columns[label]
                read = read if rows is None else read.take(rows)
                changed = (old.missing() != read.missing()) | _differ(read, new)
            else:
                changed = _differ(old, new)
            counts[label] = int(np.count_nonzero(changed | (new.missing() & (label in defaulted))))
    return +counts


def _differ(old: Column, new: Column) -> Mask:
    gaps = old.missing()
    if old.kind.numeric and new.kind.numeric:
        other = old.numbers() != new.numbers()
    else:
        other = _values(old) != _values(new)
    return np.asarray((gaps != new.missing()) | (other & ~gaps))


def _values(column: Column) -> Array:
    codes, values = column.codes()
    return np.asarray(np.fromiter([*values, None], dtype=object)[codes])
