"""What it takes to break a rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.rules.base import Rule
from prepchecks.strategies.blueprint import Slot
from prepchecks.strategies.declared import Spec
from prepchecks.strategies.draft import Draft, Style


@dataclass(frozen=True)
class Blow:
    """One attempt at breaking a rule.

    Attributes:
        label: The column that is to fail.
        partners: Further columns that suit the breaker, if it asked for several.
        far: Whether to go well past the limit, or only just.
    """

    draft: Draft
    rule: Any
    label: Label
    partners: list[Label]
    style: Style
    far: bool
    rng: Generator


@dataclass(frozen=True)
class Breaker:
    """How to break one kind of rule.

    Attributes:
        fits: Whether a column can take part.
        needs: The same in words, for when too few can.
        fewest: How many such columns it takes.
        best: How many it uses if they are there; `None` for all.
        prefers: Which dtypes to choose for them, where there is a choice.
    """

    strike: Callable[[Blow], None]
    fits: Callable[[Spec], bool]
    needs: str
    fewest: Callable[[Any], int] = lambda rule: 1
    best: int | None = 1
    prefers: Callable[[Slot, Spec], bool] = lambda slot, spec: True

    def specs(self, slot: Slot, rule: Rule) -> list[Spec]:
        """The ways to fill a column that would let it take part."""
        seen = any(judge == rule for judge, _ in slot.rules)
        specs = [spec for spec in slot.specs if seen and self.fits(spec)]
        return [spec for spec in specs if self.prefers(slot, spec)] or specs


def takes_gaps(spec: Spec) -> bool:
    """Whether the column may have many gaps."""
    return spec.nullable and not spec.unique


def repeats(spec: Spec) -> bool:
    """Whether a few values may fill the column."""
    return not spec.unique and not spec.complete


def measures(spec: Spec) -> bool:
    """Whether the column holds integers or floats that can vary."""
    return spec.kind in (Kind.INTEGER, Kind.FLOAT) and spec.allowed.size > 1
