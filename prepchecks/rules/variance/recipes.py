"""How the strategies meet and break the rules on columns that hardly vary."""

import math

from prepchecks.drafting.breaking import REPEATING_COLUMN, Attempt, Breaker
from prepchecks.drafting.draft import Limits
from prepchecks.drafting.shapes import Shape
from prepchecks.rules.recipes import Recipe, recipe_for
from prepchecks.rules.variance.rules import NearZeroVariance, NotConstant


@recipe_for(NotConstant)
class NotConstantRecipe(Recipe[NotConstant]):
    """Keep two values in the column. To break it, repeat one."""

    def limits(self) -> Limits:
        return Limits(must_vary=True)

    def breaker(self) -> Breaker:
        return Breaker(_make_constant, REPEATING_COLUMN)


def _make_constant(attempt: Attempt) -> None:
    domain = attempt.draft.specs[attempt.label].domain
    value = domain.levels(1, None if attempt.style.shape is Shape.STEPS else attempt.rng)
    attempt.draft.put(attempt.label, value.repeat(attempt.draft.n_rows))


@recipe_for(NearZeroVariance)
class NearZeroVarianceRecipe(Recipe[NearZeroVariance]):
    """Keep the commonest value within `freq_cut`. To break it, let that value dominate."""

    def limits(self) -> Limits:
        return Limits(must_vary=True, top_ratio=self.rule.freq_cut)

    def breaker(self) -> Breaker:
        return Breaker(_let_one_value_dominate, REPEATING_COLUMN)


def _let_one_value_dominate(attempt: Attempt) -> None:
    draft, label = attempt.draft, attempt.label
    levels = draft.specs[label].domain.levels(2)
    rare = math.ceil(draft.n_rows / (attempt.rule.freq_cut + 1)) - 1
    if not draft.blueprints[label].under(NotConstantRecipe) and (attempt.far or not rare):
        _make_constant(attempt)
        return
    values = levels[:1].repeat(draft.n_rows)
    values[: 1 if attempt.far else max(rare, 1)] = levels[-1]
    draft.put(label, attempt.rng.permutation(values))
    draft.reorder(label, attempt.rng)
