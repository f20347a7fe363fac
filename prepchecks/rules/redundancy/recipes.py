"""How the strategies meet and break the rules on redundant columns."""

import pandas as pd

from prepchecks.drafting.breaking import Attempt, Breaker, Columns, varies_numerically
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import ColumnBlueprint, Style
from prepchecks.labels import Label
from prepchecks.rules.correlation.recipes import MaxCorrelationRecipe
from prepchecks.rules.recipes import Recipe, numeric_only, recipe_for
from prepchecks.rules.redundancy.rules import NoDuplicateColumns, NoLinearCombinations


@recipe_for(NoDuplicateColumns)
class NoDuplicateColumnsRecipe(Recipe[NoDuplicateColumns]):
    """Random columns seldom match. To break the rule, copy one."""

    def breaker(self) -> Breaker:
        pair = Columns("two columns", fewest=2, most=2, prefers=_copy_fails_no_other_rule)
        return Breaker(_copy, pair)


def _copy_fails_no_other_rule(column: ColumnBlueprint, spec: Spec) -> bool:
    """A copy of numbers is also correlated with them, and is a linear combination of them."""
    others = [*column.under(MaxCorrelationRecipe), *column.under(NoLinearCombinationsRecipe)]
    return not (others and spec.kind.numeric)


def _copy(attempt: Attempt) -> None:
    draft, label = attempt.draft, attempt.label
    for source in dict.fromkeys([*attempt.partners, *attempt.judged]):
        if source == label:
            continue
        for style in (attempt.style, Style()):
            draft.fill(source, style, attempt.rng)
            cells = draft.columns[source]
            values = draft.specs[label].domain.read(cells.series().dropna())
            if values is not None and cells.missing.sum() <= draft.most_missing(label):
                draft.put(label, values, cells.missing)
                return


@recipe_for(NoLinearCombinations)
class NoLinearCombinationsRecipe(Recipe[NoLinearCombinations]):
    """Random columns are seldom dependent. To break the rule, add or subtract two."""

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        return numeric_only(specs) if self.scope.named else specs

    def breaker(self) -> Breaker:
        terms = Columns("two or three numeric columns", varies_numerically, fewest=2, most=3)
        return Breaker(_combine, terms)


def _combine(attempt: Attempt) -> None:
    draft = attempt.draft
    for label in attempt.partners:
        draft.fill(label, Style(), attempt.rng)
    terms = [draft.columns[label].values.astype(float) for label in attempt.partners]
    a, b = terms[0], terms[-1]
    for sums in (a + b, (a + b) / 2, a - b, (a + b) / 4):
        values = draft.specs[attempt.label].domain.read(pd.Series(sums))
        if values is not None and sums.any():
            draft.put(attempt.label, values)
            return
