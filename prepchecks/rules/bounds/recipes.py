"""How the strategies meet and break the bounds rules."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from prepchecks.drafting.breaking import NUMERIC_COLUMN, Attempt, Breaker
from prepchecks.drafting.domains import Range, Spec
from prepchecks.drafting.draft import Draft, Limits, Style
from prepchecks.engines.base import Array, Kind
from prepchecks.engines.decimals import as_decimal
from prepchecks.labels import Label
from prepchecks.rules.bounds.fixed import BoundsRule, WithinBounds
from prepchecks.rules.bounds.moving_values import Fence, on_the_bound, past_the_bound, pulled_in
from prepchecks.rules.recipes import Recipe, numeric_only, recipe_for, with_values_left
from prepchecks.stats.exact import clock_between


@recipe_for(BoundsRule)
class BoundsRecipe[R: BoundsRule](Recipe[R]):
    """Move values inside the bounds or onto them. To break the rule, move some past them."""

    def limits(self) -> Limits:
        return Limits(must_vary=self.scope.named)

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        return numeric_only(specs) if self.scope.named else specs

    def adjust(
        self, draft: Draft, label: Label, values: Array, style: Style, rng: Generator
    ) -> Array:
        spec, recipes = draft.specs[label], draft.blueprints[label].under(BoundsRecipe)
        # The first of a column's bounds rules moves the values for all of them.
        if self is not recipes[0] or not spec.kind.numeric or spec.needs_every_value:
            return values
        fences = [Fence.of(each.rule, label, each.scope.named) for each in recipes]
        if not spec.unique:
            values = pulled_in(values, fences)
        if not style.on_limits or not len(values):
            return values
        up = bool(rng.choice(fences[0].sides))
        tolerated = min(fence.tolerated(values) for fence in fences)
        beyond = past_the_bound(values, fences[0], spec.allowed, tolerated, up, far=False)
        return on_the_bound(values, fences, spec.domain, up) if beyond is None else beyond

    def breaker(self) -> Breaker:
        return Breaker(_add_outliers, NUMERIC_COLUMN)


def _add_outliers(attempt: Attempt) -> None:
    draft, label, rng = attempt.draft, attempt.label, attempt.rng
    spec, recipes = draft.specs[label], draft.blueprints[label].under(BoundsRecipe)
    named = any(each.rule == attempt.rule and each.scope.named for each in recipes)
    fence = Fence.of(attempt.rule, label, named)
    draft.fill(label, attempt.style._replace(on_limits=False), rng)
    cells = draft.columns[label]
    count = len(cells.values)
    # As few outliers as will fail, because many would count as a heavy tail, which only warns.
    n_outliers = fence.tolerated(cells.values) + 1
    levels = spec.domain.levels(10 * count + 2)
    for up in rng.permutation(fence.sides).tolist():
        # If the values fill their range, crowding them at one end leaves room for an outlier.
        one_end = (levels if up else levels[::-1])[: max(2, min(count, len(levels) // 3))]
        for values in (cells.values, rng.permutation(np.resize(one_end, count))):
            moved = past_the_bound(values, fence, spec.allowed, n_outliers, up, attempt.far)
            if moved is not None:
                draft.put(label, moved, cells.missing)
                draft.reorder(label, rng)
                return


@recipe_for(WithinBounds)
class WithinBoundsRecipe(BoundsRecipe[WithinBounds]):
    """Fixed bounds are known beforehand, so values are only drawn between them."""

    def looks_at(self, label: Label) -> bool:
        return bool(self.rule.bounds([label])) and super().looks_at(label)

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        if self.scope.named or self.rule.by_column is not None:
            specs = numeric_only(specs)
        return with_values_left(self.rule, specs, [self._inside(label, spec) for spec in specs])

    def _inside(self, label: Label, spec: Spec) -> Spec:
        domain, bounds = spec.domain, self.rule.bounds([label])[label]
        timed = clock_between(*bounds) is not None
        if spec.kind.numeric and not timed:
            domain = domain.within(*bounds)
        elif isinstance(domain, Range) and timed == (spec.kind is Kind.TIME):  # times or decimals
            ends = (end if timed else as_decimal(end) for end in bounds)
            domain = domain.within(
                *(float(e) if e in (-np.inf, np.inf) else domain.storage.encode(e) for e in ends)
            )
        return replace(spec, domain=domain)
