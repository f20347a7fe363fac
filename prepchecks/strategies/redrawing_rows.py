"""Meeting a user's frame-level check, such as `start <= end`, by redrawing the rows that fail.

If half of all rows pass, hardly any table of 60 rows does. So the rows that pass are kept, and
each other row is replaced by the nearest of several variants that passes.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.bridge.check_demands import passing_rows
from prepchecks.drafting.draft import Cells, Draft
from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label
from prepchecks.strategies.assembly import assemble
from prepchecks.strategies.blueprint import Blueprint

_PASSES = 8
_VARIANTS_PER_ROW = 32
_MOST_VARIANTS = 2000
_SIMPLE_VALUES = 6
_COST_OF_A_KEPT_COLUMN = 10


def redraw_failing_rows(
    blueprint: Blueprint,
    draft: Draft,
    index: pd.Index[Any] | None,
    keep: Collection[Label],
    rng: Generator,
) -> bool:
    """Change cells until every row passes; those of the columns in `keep` as a last resort.

    Returns:
        Whether any row or variant was seen to pass. If none was, more tries are unlikely to help.
    """
    if not blueprint.frame_checks:
        return True
    costs = np.array([_COST_OF_A_KEPT_COLUMN if label in keep else 1 for label in draft.specs])
    any_passed = False
    for turn in range(_PASSES):
        failing = (~_passing(blueprint, draft, index)).nonzero()[0]
        any_passed |= len(failing) < draft.n_rows
        if not len(failing) or (turn == _PASSES // 2 and not any_passed):
            break
        rows = failing.repeat(np.clip(_MOST_VARIANTS // len(failing), 2, _VARIANTS_PER_ROW))
        # Some variants change one or two cells and some nearly all, as the check may need either.
        changed = rng.random((len(rows), len(costs))) < rng.uniform(0.1, 1, (len(rows), 1))
        variants = Draft(draft.blueprints, draft.specs, len(rows))
        for at, label in enumerate(draft.specs):
            cells = draft.columns[label]
            values = cells.in_rows(cells.values, 0)[rows]
            values[changed[:, at]] = rng.choice(_candidates(cells, turn, rng), changed[:, at].sum())
            missing = cells.missing[rows] & ~changed[:, at]
            variants.put(label, values[~missing], missing)
        passed = _passing(blueprint, variants, None if index is None else index.take(rows))
        cheapest_first = np.argsort(changed @ costs, kind="stable")
        _adopt(draft, variants, rows, cheapest_first[passed[cheapest_first]])
    return any_passed


def _passing(blueprint: Blueprint, draft: Draft, index: pd.Index[Any] | None) -> Mask:
    frame, passed = assemble(blueprint, draft, index), np.ones(draft.n_rows, dtype=bool)
    for check in blueprint.frame_checks:
        # The user's code may raise anything. Pandera reports that when it judges the frame.
        with suppress(Exception):
            passed &= passing_rows(check, frame)
    return passed


def _candidates(cells: Cells, turn: int, rng: Generator) -> Array:
    """New values for a column. Its present ones come first, as they suit its rules."""
    domain, count = cells.spec.domain, len(cells.missing)
    if cells.spec.unique:
        return domain.levels(8 * count, rng if turn % 2 else None)
    if turn < 2 and len(cells.values):
        return cells.values
    # Small whole numbers give a relation such as `total == a + b` a fair chance.
    return domain.levels(count + 1, rng) if turn % 2 else domain.levels(_SIMPLE_VALUES)


def _adopt(draft: Draft, variants: Draft, rows: Array, passed: Array) -> None:
    """Replace each row by the first of its passing variants that repeats no unique value."""
    old = {label: cells.in_rows(cells.values, 0) for label, cells in draft.columns.items()}
    new = {label: cells.in_rows(cells.values, 0) for label, cells in variants.columns.items()}
    taken = {label: set(old[label].tolist()) for label, spec in draft.specs.items() if spec.unique}
    chosen: dict[int, int] = {}
    for variant, row in zip(passed.tolist(), rows[passed].tolist(), strict=True):
        if row in chosen:
            continue
        fresh = {c: new[c][variant] for c in taken if new[c][variant] != old[c][row]}
        if not any(value in taken[label] for label, value in fresh.items()):
            chosen[row] = variant
            for label, value in fresh.items():
                taken[label].add(value)
    targets, sources = list(chosen), list(chosen.values())
    for label, values in old.items():
        missing = draft.columns[label].missing.copy()
        values[targets] = new[label][sources]
        missing[targets] = variants.columns[label].missing[sources]
        draft.put(label, values[~missing], missing)
