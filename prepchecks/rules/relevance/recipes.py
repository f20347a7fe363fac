"""How the strategies meet and break the limit on the number of features."""

import math
from collections.abc import Collection

from prepchecks.drafting.breaking import Breaker, Columns, change_nothing
from prepchecks.labels import Label
from prepchecks.rules.base import Scope
from prepchecks.rules.recipes import Recipe, recipe_for
from prepchecks.rules.relevance.rules import TopFeatures


@recipe_for(TopFeatures)
class TopFeaturesRecipe(Recipe[TopFeatures]):
    """Make at most `k` columns. To break the rule, make more."""

    def room_for_columns(self, labels: Collection[Label]) -> float:
        if self.rule.named is not None:
            return math.inf
        return self.rule.k - len(set(labels) - self.rule.left_out)

    def needs_classes(self) -> bool:
        return self.rule.needs_target and self.rule.method == "chi2"

    def cannot_fail(self, scope: Scope) -> bool:
        return len(scope.features) <= self.rule.k  # ranking them could mean fitting a model

    def breaker(self) -> Breaker:
        return Breaker(change_nothing, Columns("more than k columns", fewest=self.rule.k + 1))
