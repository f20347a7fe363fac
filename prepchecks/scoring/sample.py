"""The rows on which scores are measured, and the labels that a model has to predict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prepchecks.engines import open_table
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.tables import Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, counted, show
from prepchecks.profile import Profile
from prepchecks.stats.classes import MAX_CLASSES, is_continuous
from prepchecks.stats.counts import ValueCounts
from prepchecks.stats.random_numbers import generator

LEAST_ROWS = 50
LEAST_CLASS_ROWS = 10
MOST_CLASSES = 20

_USUAL_ROWS = 5000
_WIDE_TABLE_ROWS = 2000
_USUAL_CELLS = 1_000_000
_CANDIDATE_ROWS = 1_000_000
_SAMPLED_CLASS_ROWS = 50


def usual_rows(n_columns: int) -> int:
    """The size of the sample, unless the user sets it."""
    return min(_USUAL_ROWS, max(_USUAL_CELLS // n_columns, _WIDE_TABLE_ROWS))


def draw_sample(table: Table, target: Label, size: int, seed: int) -> Table:
    """At most `size` rows in memory and in order, the same from every engine."""
    rows = None if table.n_rows <= size else _sampled_rows(table, target, size, seed)
    part = table.gather(list(table.columns), rows)
    series = [c.stored().to_pandas().reset_index(drop=True) for c in part.columns.values()]
    labels = pd.Index(list(part.columns), dtype=object, tupleize_cols=False)
    return open_table(pd.concat(series, axis=1).set_axis(labels, axis=1))


def _sampled_rows(table: Table, target: Label, size: int, seed: int) -> Array:
    """Random rows. Labelled ones go first, and a rare class gets enough of them to be scored."""
    rng = generator(seed)
    n_candidates = min(table.n_rows, max(size, _CANDIDATE_ROWS))
    candidates = np.sort(rng.choice(table.n_rows, n_candidates, replace=False))
    column = table.gather([target], candidates).columns[target]
    order = rng.permutation(n_candidates)
    codes = column.codes()[0][order]
    turn = np.where(codes < 0, 2, 1)
    if codes.max() < MOST_CLASSES:
        for code in range(codes.max() + 1):
            turn[(codes == code).nonzero()[0][: min(_SAMPLED_CLASS_ROWS, size // 10)]] = 0
    return np.sort(candidates[order[turn.argsort(kind="stable")[:size]]])


@dataclass(frozen=True)
class Target:
    """What a model has to predict.

    Attributes:
        values: For each row a number or the code of a class; NaN for a row that is not scored.
        n_classes: The number of classes, or 0 for a numeric target.
        notes: Sentences on the rows that are not scored.
    """

    values: Array
    n_classes: int
    notes: Sequence[str]

    @property
    def scored(self) -> Array:
        """The positions of the rows that are scored."""
        return np.flatnonzero(~np.isnan(self.values))


def read_target(table: Table, label: Label, *, as_numbers: bool) -> Target:
    """The target as classes or numbers, told apart as the rules do unless `as_numbers` is set."""
    name, column = f"the target {show(label)}", table.columns[label]
    missing = ~np.isfinite(column.floats()) if column.kind.numeric else column.missing()
    rows = np.flatnonzero(~missing)
    if len(rows) < LEAST_ROWS:
        raise PrepchecksError(
            f"impact needs at least {LEAST_ROWS} labelled rows to hold some out, and {name} "
            f"has {len(rows):,}; pass more rows"
        )
    labelled = column.take(rows)
    tally = Profile(table).measure([label], ValueCounts(MAX_CLASSES))[label]
    continuous = is_continuous(column.kind, tally)
    if continuous and column.kind is Kind.TIME:
        raise PrepchecksError(
            f"{name} holds times, which impact cannot score; convert it to numbers"
        )
    codes, classes = labelled.codes()
    if len(classes) < 2:
        raise PrepchecksError(
            f"{name} has only one value, so there is nothing to predict; check that it is the label"
        )
    values = np.full(len(column), np.nan)
    notes = (
        [f"Not scored: {counted(int(missing.sum()), 'row')} with no label."]
        if missing.any()
        else []
    )
    if column.kind.numeric and (continuous or as_numbers):
        values[rows] = labelled.floats()
        return Target(values, 0, notes)
    sizes = np.bincount(codes)
    largest = np.argsort(-sizes, kind="stable")[:MOST_CLASSES]
    chosen = largest[sizes[largest] >= LEAST_CLASS_ROWS]
    if len(chosen) < 2 or sizes[chosen].sum() < LEAST_ROWS:
        raise PrepchecksError(
            f"impact needs two classes of at least {LEAST_CLASS_ROWS} rows, and {LEAST_ROWS} rows "
            f"in such classes, but the two largest classes of {name} have {sizes[largest[0]]:,} "
            f"and {sizes[largest[1]]:,}; pass more rows, or group the rare classes"
        )
    for code, chosen_class in enumerate(chosen):
        values[rows[codes == chosen_class]] = code
    if left_out := len(rows) - int(sizes[chosen].sum()):
        notes.append(
            f"Not scored: {counted(left_out, 'row')} in {len(sizes) - len(chosen):,} of the "
            f"{len(sizes):,} classes. A class needs {LEAST_CLASS_ROWS} rows, and has to be among "
            f"the {MOST_CLASSES} largest."
        )
    return Target(values, len(chosen), notes)
