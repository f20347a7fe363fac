"""Moving a column's values inside a bounds rule, onto its bounds, or past them.

The bounds are always the rule's own: it is asked again after each move.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.drafting.counts import most_within
from prepchecks.drafting.domains import Domain
from prepchecks.engines import open_table
from prepchecks.engines.base import Array
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Scope
from prepchecks.rules.bounds.fixed import BoundsRule

_MOVES = 6
_LEAPS = (0, 0.01, 0.1, 1, 10, 1000)  # past a bound, in spans of the values


@dataclass(frozen=True)
class Fence:
    """One bounds rule on one column.

    Attributes:
        rule: The rule, set to tolerate no outlier.
        share: The share of outliers that the schema's rule tolerates.
    """

    rule: BoundsRule
    share: float
    label: Label
    named: bool

    @classmethod
    def of(cls, rule: Any, label: Label, named: bool) -> Fence:
        """The fence of a rule. A tolerant one reports bounds that are widened to its outliers."""
        return cls(
            replace(rule, max_share=0) if rule.max_share else rule, rule.max_share, label, named
        )

    def bounds(self, values: Array) -> tuple[Any, Any] | None:
        """The rule's bounds for these values; `None` if it does not judge them."""
        if not len(values):
            return None
        column = pd.Series(values, copy=False)
        column.name = self.label
        scope = Scope([self.label], self.named)
        for finding in self.rule.judge(Profile(open_table(column)), scope):
            if "low" in finding.evidence:
                return finding.evidence["low"], finding.evidence["high"]
        return None

    def outside(self, values: Array) -> int:
        """How many of the values lie outside."""
        low, high = self.bounds(values) or (-np.inf, np.inf)
        return sum(not low <= value <= high for value in values.tolist())

    def tolerated(self, values: Array) -> int:
        """How many of the values may lie outside."""
        return most_within(self.share, len(values))

    @property
    def sides(self) -> list[bool]:
        """The sides that the rule may close: true for the upper one."""
        return {"upper": [True], "lower": [False]}.get(
            getattr(self.rule, "tail", ""), [True, False]
        )


def pulled_in(values: Array, fences: Sequence[Fence]) -> Array:
    """The values with each outlier moved to the furthest value that is inside."""
    for _ in range(_MOVES):
        before = values
        for fence in fences:
            low, high = fence.bounds(values) or (-np.inf, np.inf)
            inside = [value for value in values.tolist() if low <= value <= high]
            if 0 < len(inside) < len(values):
                values = values.clip(min(inside), max(inside))
        if values is before:
            break
    return values


def on_the_bound(values: Array, fences: Sequence[Fence], domain: Domain, up: bool) -> Array:
    """The values with the furthest one moved out, until the tightest of the bounds stops it."""
    at = values.argmax() if up else values.argmin()
    reached = values
    for _ in range(_MOVES):  # a bound from the mean gives way as the value nears it
        found = [bounds for fence in fences if (bounds := fence.bounds(values))]
        if not all(
            low <= values.min().item() <= values.max().item() <= high for low, high in found
        ):
            break
        reached = values
        ends = [bounds[up] for bounds in found if abs(bounds[up]) < np.inf]
        end = domain.nearest((min if up else max)(ends), up=not up) if ends else None
        if end is None or end == values[at].item():
            break
        values = values.copy()
        values[at] = end
    return reached


def past_the_bound(
    values: Array, fence: Fence, domain: Domain, count: int, up: bool, far: bool
) -> Array | None:
    """The values with the furthest `count` moved outside; `None` if there is no room there."""
    bounds = fence.bounds(values) if 0 < count <= len(values) else None
    if bounds is None or abs(bounds[up]) == np.inf:
        return None
    rows = np.argsort(values)[-count:] if up else np.argsort(values)[:count]
    span = (values.max().item() - values.min().item() or 1) * (1 if up else -1)
    leaps = [bounds[up] + span * leap if leap else bounds[up] for leap in _LEAPS]
    for start in (*leaps[3:], *leaps[2::-1]) if far else leaps:
        moved, value = values.copy(), domain.nearest(start, up, strict=True)
        if value is None:
            continue
        for row in rows:  # distinct values where there is room, for a column that is unique
            moved[row] = value
            following = domain.nearest(value, up, strict=True)
            value = value if following is None else following
        if fence.outside(moved) >= count:
            return moved
    return None
