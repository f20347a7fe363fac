"""How the strategies meet and break the rule on correlated columns."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from prepchecks.drafting.breaking import Attempt, Breaker, Columns, varies_numerically
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import Cells, Draft, Limits, Missing, Style
from prepchecks.drafting.shapes import Shape
from prepchecks.engines.base import Array
from prepchecks.labels import Label
from prepchecks.rules.correlation.reordering import Aim, as_pearson, order_for, scores
from prepchecks.rules.correlation.rules import MaxCorrelation
from prepchecks.rules.recipes import Recipe, numeric_only, recipe_for

_JUST_UNDER = 0.002
_JUST_OVER = 0.01


@recipe_for(MaxCorrelation)
class MaxCorrelationRecipe(Recipe[MaxCorrelation]):
    """Reorder a column until its correlations are under the limit, or one is over it."""

    def limits(self) -> Limits:
        return Limits(must_vary=self.scope.named)

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        return numeric_only(specs) if self.scope.named else specs

    def reorder(self, draft: Draft, label: Label, on_limits: bool, rng: Generator) -> None:
        # The first of a column's correlation rules finds the order for all of them.
        if self is draft.blueprints[label].under(MaxCorrelationRecipe)[0]:
            _reorder(draft, label, rng, on_limits=on_limits)

    def breaker(self) -> Breaker:
        pair = Columns(
            "two numeric columns",
            lambda spec: spec.kind.numeric,
            fewest=2,
            most=2,
            prefers=lambda column, spec: varies_numerically(spec),
        )
        return Breaker(_correlate, pair)


def _correlate(attempt: Attempt) -> None:
    draft, limit, style = attempt.draft, attempt.rule.limit, attempt.style
    peers = [other for other, rule in _peers(draft, attempt.label) if rule == attempt.rule]
    if not peers:
        return
    partner = next((other for other in attempt.partners if other in peers), peers[0])
    # Two columns can only be closely correlated if they have much the same shape.
    shape = Shape.STEPS if style.shape is Shape.STEPS else Shape.EVEN
    for label in (partner, attempt.label):
        draft.fill(label, Style(shape=shape, missing=min(style.missing, Missing.ONE)), attempt.rng)
    span = ((1 + limit) / 2, 1) if attempt.far else (limit, min(limit + _JUST_OVER, 1))
    _reorder(draft, attempt.label, attempt.rng, exceed=(partner, *span))


def _peers(draft: Draft, label: Label) -> Iterator[tuple[Label, MaxCorrelation]]:
    """The numeric columns whose correlation with this one is judged, and by which rule."""
    if not draft.specs[label].kind.numeric:
        return
    for recipe in draft.blueprints[label].under(MaxCorrelationRecipe):
        scope = recipe.scope
        for other in scope.features if label in scope.columns else scope.columns:
            if other != label and other in draft.columns and draft.columns[other].spec.kind.numeric:
                yield other, recipe.rule


def _reorder(
    draft: Draft,
    label: Label,
    rng: Generator,
    *,
    on_limits: bool = False,
    exceed: tuple[Label, float, float] | None = None,
) -> None:
    """Bring the column's correlations under their limits.

    `exceed` makes one exception: another column, and the range for the correlation with it.
    """
    cells = draft.columns[label]
    peers = sorted(_peers(draft, label), key=lambda peer: -peer[1].limit)
    if not peers or len(cells.values) < 2:
        return
    method = peers[-1][1].method
    limits = {other: as_pearson(rule.limit, method) for other, rule in peers}
    others = list(limits)
    aim = None
    if exceed is not None:
        low, high = (as_pearson(end, method) for end in exceed[1:])
        aim = Aim(others.index(exceed[0]), low, high)
    elif on_limits:
        at = int(rng.integers(len(others)))
        aim = Aim(at, limits[others[at]] - _JUST_UNDER, limits[others[at]])
    table = np.column_stack([_scores(draft.columns[other], method) for other in others])
    own = scores(cells.values, method)
    order = order_for(own, table[~cells.missing], np.array(list(limits.values())), aim, rng)
    draft.put(label, cells.values[order], cells.missing)


def _scores(cells: Cells, method: str) -> Array:
    if method not in cells.cache:
        cells.cache[method] = cells.in_rows(scores(cells.values, method))
    return cells.cache[method]
