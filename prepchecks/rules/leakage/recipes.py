"""How the strategies meet and break the rule on target leakage."""

from dataclasses import replace

import numpy as np

from prepchecks.drafting.breaking import REPEATING_COLUMN, Attempt, Breaker
from prepchecks.rules.leakage.rules import NoTargetLeakage
from prepchecks.rules.recipes import Recipe, recipe_for


@recipe_for(NoTargetLeakage)
class NoTargetLeakageRecipe(Recipe[NoTargetLeakage]):
    """Random columns seldom predict the target. To break the rule, recode the target."""

    def breaker(self) -> Breaker:
        column = replace(REPEATING_COLUMN, prefers=lambda column, spec: spec.domain.size > 2)
        return Breaker(_recode_target, column)


def _recode_target(attempt: Attempt) -> None:
    draft = attempt.draft
    target = draft.columns[attempt.rule.target]
    labels, codes = np.unique(target.values, return_inverse=True)
    levels = draft.specs[attempt.label].domain.levels(max(len(labels), 1))
    values = levels[:1].repeat(draft.n_rows)
    values[~target.missing] = levels[codes * len(levels) // max(len(labels), 1)]
    draft.put(attempt.label, values)
