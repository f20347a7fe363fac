"""Recipes: how to build columns that meet a rule, and how to break it, for the strategies.

A rule needs no recipe. Without one, the strategies try columns and let the rule judge them. A
rule that only needs help to fail takes one line, in its family's `recipes.py`:

    break_with(NoZeros, column_edit(lambda column, attempt: column.mask(attempt.some_rows(), 0)))
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from prepchecks.drafting.breaking import Breaker
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import Constraint
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.labels import Label
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.calls import describe
from prepchecks.rules.targets import TargetRule

_RECIPES: dict[type, type[Recipe[Any]]] = {}


@dataclass(eq=False)
class Recipe[R: Rule](Constraint):
    """What the strategies ask about one rule. Override only what the rule needs.

    The methods here are asked once for a schema, and those of `Constraint` for every column that
    is built. The rule itself judges each frame afterwards, so a recipe may be approximate.

    Attributes:
        scope: Where the rule applies. It is empty until the frame's columns are settled, which is
            after `breaker`, `forbids`, `needs_columns` and `room_for_columns` are asked.
    """

    by_trying: ClassVar[bool] = False
    """Whether a column that fails is drawn again at random, and not just more plainly."""

    rule: R
    scope: Scope

    def breaker(self) -> Breaker | None:
        """How to make the rule fail; `None` to try the stock of awkward edits."""
        return None

    def forbids(self, label: Label) -> bool:
        """Whether the rule fails a column of this name, whatever it holds."""
        return False

    def needs_columns(self, declared: Collection[Label]) -> Sequence[Label]:
        """The columns that a frame has to have, although the rule's options do not name them."""
        return ()

    def room_for_columns(self, labels: Collection[Label]) -> float:
        """How many columns the rule allows beside these."""
        return math.inf

    def looks_at(self, label: Label) -> bool:
        """Whether the rule's verdicts depend on this column, other than as their target."""
        return label in (self.scope.features if self.rule.across_columns else self.scope.columns)

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        """The column's specs without the dtypes and the values that the rule excludes."""
        return specs

    def needs_classes(self) -> bool:
        """Whether the rule raises on a continuous target."""
        return False

    def row_multiple(self) -> int | None:
        """A column can be exactly on the limit only if its length is a multiple of this."""
        return None

    def cannot_fail(self, scope: Scope) -> bool:
        """Whether the rule is sure to pass on these columns, so that judging can be saved."""
        return False


class TriedRecipe[R: Rule](Recipe[R]):
    """The recipe of a rule that does not say how to meet it."""

    by_trying = True


def recipe_for[T: type[Recipe[Any]]](rule_class: type) -> Callable[[T], T]:
    """Register the decorated class as the recipe of this rule and of its subclasses."""

    def register(recipe: T) -> T:
        _RECIPES[rule_class] = recipe
        return recipe

    return register


def break_with(rule_class: type[Rule], way: Breaker) -> None:
    """Register how to break a rule that is met by trying; see `column_edit` and `rows_edit`."""

    @recipe_for(rule_class)
    class OnlyBreaks(TriedRecipe[Rule]):
        def breaker(self) -> Breaker:
            return way


def recipe_of(rule: Rule, scope: Scope | None = None) -> Recipe[Any]:
    """The recipe that is registered for the rule, or else the one that tries and judges."""
    kind = next((_RECIPES[base] for base in type(rule).__mro__ if base in _RECIPES), TriedRecipe)
    return kind(rule, scope or Scope([]))


def breaker_of(rule: Rule) -> Breaker | None:
    """How the rule's recipe breaks it. Raise if the rule cannot fail at all."""
    if isinstance(rule, TargetRule) and rule.target is None:
        raise CannotGenerateError("the rule is skipped without a target; pass target=")
    return recipe_of(rule).breaker()


def numeric_only(specs: list[Spec]) -> list[Spec]:
    """For `narrow`: the numeric dtypes, if the column may have any."""
    return [spec for spec in specs if spec.kind.numeric] or specs


def with_values_left(rule: Rule, specs: list[Spec], narrowed: list[Spec]) -> list[Spec]:
    """For `narrow`: the narrowed specs that can still vary, or else those with one value left."""
    varied = [spec for spec in narrowed if spec.domain.size > 1]
    left = varied or [spec for spec in narrowed if spec.domain.size]
    if not left and not rule.raise_warning:
        raise CannotGenerateError(
            f"none of the values that its dtype and checks allow passes {describe(rule)}; "
            "loosen one of them"
        )
    return left or specs
