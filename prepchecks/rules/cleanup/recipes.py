"""How the strategies meet and break the rules for raw tables."""

import fnmatch
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from prepchecks.drafting.breaking import (
    Attempt,
    Breaker,
    Columns,
    change_nothing,
)
from prepchecks.drafting.counts import most_within
from prepchecks.drafting.domains import Listed, Spec
from prepchecks.drafting.draft import Draft, Limits
from prepchecks.engines import open_table
from prepchecks.engines.base import Mask
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Scope
from prepchecks.rules.cleanup.rules import (
    ForbiddenColumns,
    LabelledRows,
    MaxRowNanShare,
    NoPlaceholders,
)
from prepchecks.rules.recipes import Recipe, recipe_for, with_values_left
from prepchecks.stats.text import normalised


@recipe_for(NoPlaceholders)
class NoPlaceholdersRecipe(Recipe[NoPlaceholders]):
    """Leave the placeholders out of the values. To break the rule, put some in."""

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        narrowed = [
            replace(spec, domain=spec.domain.only(~self._are_placeholders(spec.domain)))
            if isinstance(spec.domain, Listed)
            else spec
            for spec in specs
        ]
        return with_values_left(self.rule, specs, narrowed)

    def breaker(self) -> Breaker:
        column = Columns(
            "a text column whose checks allow a placeholder",
            lambda spec: not spec.kind.numeric and spec.domain.size < spec.allowed.size,
        )
        return Breaker(self._add_placeholders, column, words=tuple(self.rule.values))

    def _are_placeholders(self, domain: Listed) -> Mask:
        texts = set(self.rule.values)
        return np.array([normalised(value) in texts for value in domain.cells], dtype=np.bool_)

    def _add_placeholders(self, attempt: Attempt) -> None:
        attempt.draft.fill(attempt.label, attempt.style, attempt.rng)
        cells = attempt.draft.columns[attempt.label]
        allowed, count = cells.spec.allowed, len(cells.values)
        assert isinstance(allowed, Listed)
        found = allowed.points[self._are_placeholders(allowed)]
        if len(found):
            rows = attempt.rng.permutation(count)[: _one_or_many(attempt, count)]
            cells.values[rows] = attempt.rng.choice(found, len(rows))


def _one_or_many(attempt: Attempt, count: int) -> int:
    """How many of `count` cells to change."""
    many = attempt.far and not attempt.draft.specs[attempt.label].unique
    return 1 + many * (count // 4)


@recipe_for(LabelledRows)
class LabelledRowsRecipe(Recipe[LabelledRows]):
    """Give every row a label. To break the rule, remove some."""

    def looks_at(self, label: Label) -> bool:
        return super().looks_at(label) if self.rule.target is None else label == self.rule.target

    def limits(self) -> Limits:
        return Limits(missing_share=0)

    def breaker(self) -> Breaker:
        target = Columns(
            "a nullable target whose dtype can hold missing values", lambda spec: spec.nullable
        )
        return Breaker(_remove_labels, target)


def _remove_labels(attempt: Attempt) -> None:
    cells, n_rows = attempt.draft.columns[attempt.label], attempt.draft.n_rows
    # Labels that an earlier attempt left are kept, because the other columns were built for them.
    if not cells.missing.any():
        missing = attempt.rng.permutation(n_rows) < _one_or_many(attempt, n_rows)
        attempt.draft.put(attempt.label, cells.values[~missing], missing)


@recipe_for(MaxRowNanShare)
class MaxRowNanShareRecipe(Recipe[MaxRowNanShare]):
    """Put no more missing values in a row that is at the limit. To break the rule, empty a row."""

    def rows_open_to_missing(self, draft: Draft, label: Label) -> Mask | bool:
        features = [each for each in self.scope.features if each in draft.specs]
        others = [each for each in features if each in draft.columns and each != label]
        counts = sum(draft.columns[each].missing for each in others)
        return counts < most_within(self.rule.limit, len(features))

    def breaker(self) -> Breaker:
        return Breaker(_empty_a_row, Columns("nullable columns", lambda s: s.nullable, most=None))


def _empty_a_row(attempt: Attempt) -> None:
    draft, labels = attempt.draft, [attempt.label, *attempt.partners]
    count = len(labels) if attempt.far else most_within(attempt.rule.limit, len(attempt.judged)) + 1
    row = np.arange(draft.n_rows) == attempt.rng.integers(draft.n_rows)
    for label in labels[:count]:
        draft.fill(label, attempt.style, attempt.rng, row)


@recipe_for(ForbiddenColumns)
class ForbiddenColumnsRecipe(Recipe[ForbiddenColumns]):
    """Avoid the forbidden names. To break the rule, add a column that has one."""

    def forbids(self, label: Label) -> bool:
        if label in self.rule.left_out:
            return False
        profile = Profile(open_table(pd.Series([0], name=label)))
        return any(found.status != "passed" for found in self.rule.judge(profile, Scope([label])))

    def breaker(self) -> Breaker:
        return Breaker(change_nothing, Columns("a forbidden column"), names=self._likely_names)

    def _likely_names(self, matching: Callable[[str], Iterable[str]]) -> Iterator[Label]:
        names = self.rule.names
        for name in names:
            yield name.replace("*", "x").replace("?", "x") if isinstance(name, str) else name
        wildcards = (fnmatch.translate(name) for name in names if isinstance(name, str))
        for pattern in (*self.rule.patterns, *wildcards):
            yield from matching(pattern)
