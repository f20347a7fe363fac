"""Making a valid draft fail one of Pandera's own checks, by giving a column values that fail it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prepchecks.bridge.check_demands import Demands, demands_of, passing_rows
from prepchecks.bridge.declarations import Declaration
from prepchecks.drafting import storage
from prepchecks.drafting.breaking import Attempt, Breaker, column_edit
from prepchecks.drafting.domains import Domain, Range, Spec
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.strategies.allowed_values import spec_for
from prepchecks.strategies.blueprint import Blueprint

# Pandera's names for a failure of `nullable=False` and of `unique=True`.
_NOT_NULLABLE, _UNIQUE = "not_nullable", "field_uniqueness"
_VALUES, _STRETCHES = 100, 8
_ODD_TEXT = ("", " ", "A", "0", "?", "x" * 1000)

type _Column = pd.Series[Any]


class BrokenCheck(NamedTuple):
    """One of Pandera's checks that the examples are to fail.

    Attributes:
        name: What a report calls it.
        candidates: The columns in which to break it, with the dtypes that let them.
    """

    name: str
    candidates: Mapping[Label, list[Spec]]
    breaker: Breaker


class _Values(NamedTuple):
    """Values that may fail a check: those `nearest` to its limits, and `all` that were found."""

    nearest: _Column
    all: _Column


def check_names(blueprint: Blueprint, label: Label) -> list[str]:
    """The checks that an edit of this column might make fail."""
    declared = blueprint.declaration(label)
    checks = (*declared.checks, *blueprint.frame_checks)
    names = [str(check.name) for check in checks if not check.raise_warning]
    return names + [_NOT_NULLABLE] * (not declared.nullable) + [_UNIQUE] * declared.unique


def broken_check(blueprint: Blueprint, name: str, labels: Sequence[Label]) -> BrokenCheck:
    """The way to break the check in any one of these columns."""
    specs = {label: blueprint.columns[label].specs for label in labels}
    if name == _UNIQUE:
        return BrokenCheck(name, specs, column_edit(_repeat))
    if name == _NOT_NULLABLE:
        specs = {c: [s for s in specs[c] if s.allowed.storage.holds_missing] for c in labels}
        edit: Any = _blank
        lack = "a missing value would change the dtype too; declare one such as Int64"
    else:
        values = {
            (label, spec): found
            for label in labels
            for spec in specs[label]
            if len((found := _failing_values(spec, blueprint.declaration(label), name)).all)
        }
        specs = {c: [spec for spec in specs[c] if (c, spec) in values] for c in labels}
        edit = partial(_put, values)
        lack = "found no value of the dtype that fails it and passes the column's other checks"
    if not any(specs.values()):
        raise CannotGenerateError(lack)
    return BrokenCheck(name, {c: specs[c] for c in labels if specs[c]}, column_edit(edit))


def _blank(column: _Column, attempt: Attempt) -> _Column:
    return column.mask(attempt.some_rows())


def _repeat(column: _Column, attempt: Attempt) -> _Column:
    rows = attempt.some_rows()
    return column.take(np.where(rows, rows.argmin(), np.arange(len(column))))


def _put(
    values: Mapping[tuple[Label, Spec], _Values], column: _Column, attempt: Attempt
) -> _Column:
    spec = attempt.draft.specs[attempt.label]
    nearest, every = values[attempt.label, spec]
    rows = attempt.some_rows().nonzero()[0]
    pool = nearest if len(nearest) and not attempt.far else every
    rows = rows[: len(pool)] if spec.unique else rows
    new = pool.take(attempt.rng.choice(len(pool), len(rows) if spec.unique else 1, replace=False))
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.add_categories([v for v in new if v not in column.dtype.categories])
    places = np.arange(len(column))
    places[rows] = len(column) + np.arange(len(new))
    both: _Column = pd.concat([column, new.astype(column.dtype)])
    return both.take(places)


def _failing_values(spec: Spec, declared: Declaration, name: str) -> _Values:
    """Values of this dtype that pass the column's other checks, and may fail this one."""
    broken = [check for check in declared.checks if check.name == name]
    others = [c for c in declared.checks if c.name != name and not c.raise_warning]
    demands, way = demands_of(broken), spec.allowed.storage
    if way.kind is Kind.CATEGORY and getattr(declared.dtype, "categories", None) is None:
        way = storage.of_pandas("category")  # any value may become a category
    words = _words(demands)
    domain = spec_for(way, declared._replace(checks=others), _VALUES, [*words, *_ODD_TEXT]).allowed
    rng = np.random.default_rng(0)
    edges = _edges(domain, demands) if way.numbers is not None else []
    levels = [domain.levels(2 * _VALUES + len(words))]
    if isinstance(domain, Range):
        levels += [domain.levels(_VALUES, rng) for _ in range(_STRETCHES)]
    points = np.unique(np.concatenate([*levels, np.array(edges, dtype=levels[0].dtype)]))
    cells = domain.series(points)
    failing = np.zeros(len(cells), dtype=bool)
    for check in broken:
        with suppress(Exception):  # the user's code may raise anything
            failing |= ~passing_rows(check, cells)
    # Only the finished frame can tell whether a check of a whole column or of rows fails.
    if not failing.any() and (not broken or demands.has_user_code or demands.needs_every_value):
        failing[:] = True
    near = np.isin(points, np.array(edges, dtype=points.dtype))
    if way.kind in (Kind.TEXT, Kind.CATEGORY):
        near = cells.isin(words).to_numpy(bool)
    return _Values(cells[failing & near], cells[failing])


def _words(demands: Demands) -> list[str]:
    """Text that the check forbids, or that is one letter too short or too long for it."""
    lengths = [n - 1 for n in demands.text.min_lengths] + [n + 1 for n in demands.text.max_lengths]
    return [v for v in demands.excluded if isinstance(v, str)] + ["a" * n for n in lengths]


def _edges(domain: Domain, demands: Demands) -> list[Any]:
    """The numbers that the check names, and the next on each side of them."""
    named = [end.value for end in demands.ends] + demands.excluded
    named += [value for values in demands.lists for value in values[:_VALUES]]
    edges = []
    for value in named if isinstance(domain, Range) or domain.storage.kind.numeric else ():
        with suppress(TypeError, ValueError, OverflowError):  # a list may hold values of any type
            number = domain.storage.encode(value)
            edges += [domain.nearest(number, up, s) for up in (False, True) for s in (False, True)]
    return [edge for edge in edges if edge is not None]
