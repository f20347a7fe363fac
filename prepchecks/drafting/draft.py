"""One example table while it is being built, column by column."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.drafting import shapes
from prepchecks.drafting.counts import most_within, pick_rows, totals_between
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.shapes import Shape
from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label

_USUAL_TOP_RATIO = 30
_CONSTANT_SHARE = 0.15  # of the lopsided columns, where the rules allow it


class Missing(IntEnum):
    """How many missing values a column gets, out of those that it may have."""

    NONE = 0
    ONE = 1
    SOME = 2
    MOST = 3


class Style(NamedTuple):
    """The choices that are drawn for one column.

    Attributes:
        dtype: A position among the column's dtypes. Past the last, it starts again at the first.
        on_limits: Whether to go as close to the limits of the rules as they allow.
    """

    dtype: int = 0
    shape: Shape = Shape.STEPS
    missing: Missing = Missing.NONE
    on_limits: bool = False


class Limits(NamedTuple):
    """What a rule allows in a column; `None` is no limit.

    Attributes:
        must_vary: Whether the rule would fail or skip a constant column.
        missing_share: The highest share of missing values.
        top_ratio: How many times as frequent as the second value the commonest may be.
    """

    must_vary: bool = False
    missing_share: float | None = None
    top_ratio: float | None = None


class Constraint:
    """The steps of `Draft.fill` in which a rule can take part. By default each does nothing."""

    def limits(self) -> Limits:
        """What the rule allows in each column that it judges."""
        return Limits()

    def rows_open_to_missing(self, draft: Draft, label: Label) -> Mask | bool:
        """The rows in which the column may have a missing value."""
        return True

    def place_missing(
        self, draft: Draft, label: Label, totals: Sequence[int], on_limits: bool, rng: Generator
    ) -> Mask | None:
        """The missing rows, for the first total that the rule allows; `None` if any will do."""
        return None

    def adjust(
        self, draft: Draft, label: Label, values: Array, style: Style, rng: Generator
    ) -> Array:
        """The values that were drawn for the column, changed so that they meet the rule."""
        return values

    def reorder(self, draft: Draft, label: Label, on_limits: bool, rng: Generator) -> None:
        """Put the column's values in an order that meets the rule."""


@dataclass
class ColumnBlueprint:
    """What is the same for one column in every example.

    Attributes:
        specs: The dtypes that it may have, the simplest first.
        constraints: Those of the rules that judge it or compare other columns with it.
        optional: Whether an example may lack it.
        classes: Whether it is a target that is made of classes.
    """

    label: Label
    specs: list[Spec]
    constraints: Sequence[Constraint] = ()
    optional: bool = False
    classes: bool = False

    def under[C: Constraint](self, kind: type[C]) -> list[C]:
        """The column's constraints of one class."""
        return [each for each in self.constraints if isinstance(each, kind)]

    @cached_property
    def limits(self) -> Limits:
        """The tightest of its rules' limits."""
        each = [constraint.limits() for constraint in self.constraints]
        return Limits(
            any(one.must_vary for one in each),
            min((one.missing_share for one in each if one.missing_share is not None), default=None),
            min((one.top_ratio for one in each if one.top_ratio is not None), default=None),
        )


@dataclass
class Cells:
    """A column's missing rows, and the values of its other rows.

    Attributes:
        cache: What recipes have computed from these cells.
    """

    spec: Spec
    values: Array
    missing: Mask
    cache: dict[str, Array] = field(default_factory=dict)

    def series(self) -> pd.Series[Any]:
        """The column in its dtype."""
        return self.spec.allowed.series(self.values, self.missing)

    def in_rows(self, values: Array, filler: Any = np.nan) -> Array:
        """One number for each present value, as a whole column with `filler` in the other rows."""
        column = np.full(len(self.missing), filler, dtype=np.result_type(values, filler))
        column[~self.missing] = values
        return column


class Draft:
    """The columns of one example. Filling one again replaces it and leaves the others.

    Attributes:
        edited: Finished columns that stand in for drafted ones. They may hold any value.
    """

    def __init__(
        self, blueprints: Mapping[Label, ColumnBlueprint], specs: Mapping[Label, Spec], n_rows: int
    ) -> None:
        self.blueprints, self.specs, self.n_rows = blueprints, dict(specs), n_rows
        self.columns: dict[Label, Cells] = {}
        self.edited: dict[Label, pd.Series[Any]] = {}

    def put(self, label: Label, values: Array, missing: Mask | None = None) -> None:
        """Set a column."""
        missing = np.zeros(self.n_rows, dtype=bool) if missing is None else missing
        self.columns[label] = Cells(self.specs[label], values, missing)

    def fill(self, label: Label, style: Style, rng: Generator, missing: Mask | None = None) -> None:
        """Build a column that suits its rules and the columns that are already there."""
        blueprint, spec = self.blueprints[label], self.specs[label]
        missing = self._draw_missing(label, style, rng) if missing is None else missing
        count = self.n_rows - int(missing.sum())
        if blueprint.classes:
            # Three numbers that are not whole count as classes only in a longer column.
            n_classes = 2 + style.shape // 3 * (1 + style.on_limits) * (count >= 20)
            values = shapes.classes_of(spec, count, n_classes, style.shape is Shape.STEPS, rng)
        else:
            constant = rng.random() < _CONSTANT_SHARE and not blueprint.limits.must_vary
            top_ratio = math.inf if constant else blueprint.limits.top_ratio or _USUAL_TOP_RATIO
            values = shapes.values_of(style.shape, spec, count, top_ratio, rng)
        for constraint in blueprint.constraints:
            values = constraint.adjust(self, label, values, style, rng)
        self.put(label, values, missing)
        self.reorder(label, rng, on_limits=style.on_limits and style.shape < Shape.LOPSIDED)

    def reorder(self, label: Label, rng: Generator, *, on_limits: bool = False) -> None:
        """Put the column's values in an order that its rules allow."""
        for constraint in self.blueprints[label].constraints:
            constraint.reorder(self, label, on_limits, rng)

    def most_missing(self, label: Label) -> int:
        """The most missing values that the column's declaration and rules allow."""
        blueprint, spec, n_rows = self.blueprints[label], self.specs[label], self.n_rows
        if not spec.nullable:
            return 0
        must_vary, share, _ = blueprint.limits
        most = n_rows // 4 if blueprint.classes else n_rows - 2 * must_vary
        by_rule = n_rows if share is None else most_within(share, n_rows)
        return max(min(most, by_rule, 1 if spec.unique else n_rows), 0)

    def rows_open_to_missing(self, label: Label) -> Mask:
        """The rows in which all of the column's rules allow a missing value."""
        rows = np.ones(self.n_rows, dtype=bool)
        for constraint in self.blueprints[label].constraints:
            rows &= constraint.rows_open_to_missing(self, label)
        return rows

    def place_missing(
        self, label: Label, totals: Sequence[int], rng: Generator, *, on_limits: bool = False
    ) -> Mask:
        """The missing rows of a column, for the first of the totals that its rules allow."""
        for constraint in self.blueprints[label].constraints:
            if (rows := constraint.place_missing(self, label, totals, on_limits, rng)) is not None:
                return rows
        return pick_rows(self.rows_open_to_missing(label), totals[0], rng)

    def _draw_missing(self, label: Label, style: Style, rng: Generator) -> Mask:
        most = self.most_missing(label)
        if not most or style.missing is Missing.NONE:
            return np.zeros(self.n_rows, dtype=bool)
        if not style.on_limits and self.blueprints[label].limits.missing_share is None:
            most = (most + 1) // 2  # an empty column is valid here, but should be rare
        totals = {Missing.ONE: 1, Missing.SOME: int(rng.integers(most)) + 1, Missing.MOST: most}
        descending = totals_between(totals[style.missing], 0)
        return self.place_missing(label, descending, rng, on_limits=style.on_limits)

    def frame(self) -> pd.DataFrame:
        """The columns in their dtypes, with the default index."""
        columns = [
            self.edited[label] if label in self.edited else self.columns[label].series()
            for label in self.specs
        ]
        frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(self.n_rows))
        frame.columns = pd.Index(list(self.specs))
        return frame
