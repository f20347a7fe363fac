"""One example while it is being built, column by column."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.engines.base import Array, Mask
from prepchecks.labels import Label
from prepchecks.rules.bounds.fixed import BoundsRule
from prepchecks.rules.cleanup.rules import LabelledRows, MaxRowNanShare
from prepchecks.rules.correlation.rules import MaxCorrelation
from prepchecks.rules.missing.rules import MaxNanShare, NanClassBalance
from prepchecks.rules.variance.rules import NearZeroVariance, NotConstant
from prepchecks.strategies import fences, ordering, shapes
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.declared import Spec
from prepchecks.strategies.gaps import Rows, most_within, stepping
from prepchecks.strategies.shapes import Shape

_USUAL_TOP_RATIO = 30
_CONSTANT_SHARE = 0.15  # of the lopsided columns, where the rules allow it
_NEAR = 0.002  # how close to its limit a correlation is steered


class Gaps(IntEnum):
    """How many gaps a column gets, of those that it may have."""

    NONE = 0
    ONE = 1
    SOME = 2
    MOST = 3


class Style(NamedTuple):
    """What Hypothesis chooses for one column.

    Attributes:
        spec: Which of the column's dtypes, counted round.
        push: Whether to go onto the limits of bounds, balance and correlation.
    """

    spec: int = 0
    shape: Shape = Shape.STEPS
    gaps: Gaps = Gaps.NONE
    push: bool = False


@dataclass
class Cells:
    """A column's gaps, and the values of its other rows."""

    spec: Spec
    values: Array
    gaps: Mask

    def series(self) -> pd.Series[Any]:
        """The column in its dtype."""
        return self.spec.allowed.series(self.values, self.gaps)

    def spread(self, values: Array) -> Array:
        """Numbers for the rows that have a value, as a whole column with NaN in the gaps."""
        column = np.full(len(self.gaps), np.nan)
        column[~self.gaps] = values
        return column

    def problem(self) -> str | None:
        """What the column's declaration would object to."""
        spec = self.spec
        if spec.unique and (len(np.unique(self.values)) < len(self.values) or self.gaps.sum() > 1):
            return "its values repeat, and it is declared unique"
        if spec.complete and len(np.unique(self.values)) < spec.allowed.size:
            return "it lacks a value that unique_values_eq demands"
        return None


class Draft:
    """The columns of one example. Filling one again replaces it, and leaves the others."""

    def __init__(self, blueprint: Blueprint, specs: Mapping[Label, Spec], n_rows: int) -> None:
        self.blueprint, self.specs, self.n_rows = blueprint, dict(specs), n_rows
        self.columns: dict[Label, Cells] = {}
        self._scores: dict[tuple[Label, str], Array] = {}

    def put(self, label: Label, values: Array, gaps: Mask | None = None) -> None:
        """Set a column."""
        gaps = np.zeros(self.n_rows, dtype=bool) if gaps is None else gaps
        self.columns[label] = Cells(self.specs[label], values, gaps)
        for method in ("pearson", "spearman", "kendall"):
            self._scores.pop((label, method), None)

    def fill(self, label: Label, style: Style, rng: Generator, gaps: Mask | None = None) -> None:
        """Build a column that suits its rules and the columns that are there."""
        slot, spec = self.blueprint.slots[label], self.specs[label]
        gaps = self._gaps(label, style, rng) if gaps is None else gaps
        count = self.n_rows - int(gaps.sum())
        if slot.classes:
            # Three numbers that are not whole count as classes only in a longer column.
            n_classes = 2 + style.shape // 3 * (1 + style.push) * (count >= 20)
            values = shapes.classes_of(spec, count, n_classes, style.shape is Shape.STEPS, rng)
        else:
            values = shapes.values_of(style.shape, spec, count, self._top_ratio(label, rng), rng)
        if spec.kind.numeric and count:
            values = self._bounded(label, values, style, rng)
        self.put(label, values, gaps)
        self.reorder(label, rng, near_limit=style.push and style.shape < Shape.LOPSIDED)

    def _top_ratio(self, label: Label, rng: Generator) -> float:
        slot = self.blueprint.slots[label]
        if rng.random() < _CONSTANT_SHARE and not self.must_vary(label):
            return math.inf
        return min((r.freq_cut for r in slot.under(NearZeroVariance)), default=_USUAL_TOP_RATIO)

    def must_vary(self, label: Label) -> bool:
        """Whether a rule would fail, or skip, the column if it were constant."""
        return any(
            isinstance(rule, NotConstant | NearZeroVariance)
            or (scope.named and isinstance(rule, BoundsRule | MaxCorrelation))
            for rule, scope in self.blueprint.slots[label].rules
        )

    def most_gaps(self, label: Label) -> int:
        """The most gaps that the column's declaration and rules allow."""
        slot, spec = self.blueprint.slots[label], self.specs[label]
        if not spec.nullable or slot.under(LabelledRows):
            return 0
        most = [most_within(rule.limit, self.n_rows) for rule in slot.under(MaxNanShare)]
        most.append(self.n_rows // 4 if slot.classes else self.n_rows - 2 * self.must_vary(label))
        return max(min(*most, 1 if spec.unique else self.n_rows), 0)

    def rows(self, label: Label) -> tuple[Rows, list[NanClassBalance]]:
        """The rows that the column's gaps can go to, and the rules on their balance."""
        free = np.ones(self.n_rows, dtype=bool)
        for rule, scope in self.blueprint.slots[label].rules:
            if isinstance(rule, MaxRowNanShare):
                features = [c for c in scope.features if c in self.specs]
                gaps = sum(
                    self.columns[c].gaps for c in features if c in self.columns and c != label
                )
                free &= gaps < most_within(rule.limit, len(features))
        rules = self.blueprint.slots[label].under(NanClassBalance)
        rules = [r for r in rules if r.target in self.columns and r.target == rules[0].target]
        if not rules or not self.blueprint.slots[rules[0].target].classes:
            return Rows([], free), []
        target = self.columns[rules[0].target]
        return Rows.of(target.values, ~target.gaps, free), rules

    def _gaps(self, label: Label, style: Style, rng: Generator) -> Mask:
        most = self.most_gaps(label)
        if not most or style.gaps is Gaps.NONE:
            return np.zeros(self.n_rows, dtype=bool)
        if not style.push and not self.blueprint.slots[label].under(MaxNanShare):
            most = (most + 1) // 2  # an empty column is valid here, but should be rare
        total = {Gaps.ONE: 1, Gaps.SOME: int(rng.integers(most)) + 1, Gaps.MOST: most}[style.gaps]
        rows, rules = self.rows(label)
        gaps = rows.by_class(stepping(total, 0), rules, rng, extreme=style.push)
        return rows.anywhere(0, rng) if gaps is None else gaps

    def _bounded(self, label: Label, values: Array, style: Style, rng: Generator) -> Array:
        spec, found = self.specs[label], self.blueprint.slots[label].fences
        if not found or spec.complete:
            return values
        if not spec.unique:
            values = fences.pulled_in(values, found)
        if not style.push:
            return values
        up = bool(rng.choice(found[0].sides))
        spare = min(fence.tolerated(values) for fence in found)
        beyond = fences.past_the_bound(values, found[0], spec.allowed, spare, up, far=False)
        return fences.on_the_bound(values, found, spec.domain, up) if beyond is None else beyond

    def peers(self, label: Label) -> Iterator[tuple[Label, MaxCorrelation]]:
        """The numeric columns whose correlation with this one is judged, and by which rule."""
        for rule, scope in self.blueprint.slots[label].rules:
            if isinstance(rule, MaxCorrelation) and self.specs[label].kind.numeric:
                for other in scope.features if label in scope.columns else scope.columns:
                    if other != label and other in self.columns and self.specs[other].kind.numeric:
                        yield other, rule

    def reorder(
        self,
        label: Label,
        rng: Generator,
        *,
        near_limit: bool = False,
        aim: tuple[Label, float, float] | None = None,
    ) -> None:
        """Bring the column's correlations under their limits, but for the one in `aim`."""
        cells = self.columns[label]
        peers = sorted(self.peers(label), key=lambda peer: -peer[1].limit)
        if not peers or len(cells.values) < 2:
            return
        method = peers[-1][1].method
        limits = {other: ordering.as_pearson(rule.limit, method) for other, rule in peers}
        others = list(limits)
        steer = None
        if aim is not None:
            low, high = (ordering.as_pearson(end, method) for end in aim[1:])
            steer = ordering.Aim(others.index(aim[0]), low, high)
        elif near_limit:
            at = int(rng.integers(len(others)))
            steer = ordering.Aim(at, limits[others[at]] - _NEAR, limits[others[at]])
        table = np.column_stack([self._scored(other, method) for other in others])[~cells.gaps]
        own = ordering.scores(cells.values, method)
        order = ordering.order_for(own, table, np.array(list(limits.values())), steer, rng)
        self.put(label, cells.values[order], cells.gaps)

    def _scored(self, label: Label, method: str) -> Array:
        if (label, method) not in self._scores:
            cells = self.columns[label]
            self._scores[label, method] = cells.spread(ordering.scores(cells.values, method))
        return self._scores[label, method]

    def frame(self, rng: Generator) -> Any:
        """The frame, or the series of a `SeriesSchema`."""
        layout = self.blueprint.layout
        columns = [self.columns[label].series() for label in self.specs]
        if layout.series:
            data: Any = columns[0].rename(layout.schema.name)
        else:
            data = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(self.n_rows))
            data.columns = pd.Index(list(self.specs))
        if self.blueprint.levels:
            data.index = self._index(rng)
        return data

    def _index(self, rng: Generator) -> pd.Index[Any]:
        slots = self.blueprint.levels
        specs = [slot.specs[0] for slot in slots]
        if len(specs) > 1 and not any(spec.unique or spec.complete for spec in specs):
            columns = shapes.distinct_rows(specs, self.n_rows, rng)
        else:
            columns = [
                np.sort(shapes.classes_of(s, self.n_rows, self.n_rows, True, rng)) for s in specs
            ]
        levels = [
            pd.Index(spec.domain.series(values), dtype=spec.domain.storage.dtype, name=slot.label)
            for slot, spec, values in zip(slots, specs, columns, strict=True)
        ]
        several = hasattr(self.blueprint.layout.schema.index, "indexes")
        return pd.MultiIndex.from_arrays(levels) if several else levels[0]
