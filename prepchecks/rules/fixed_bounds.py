"""Fixed bounds on numeric columns, and what all bounds rules share."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from prepchecks.actions import Action, Blank, Cap, DropRows
from prepchecks.findings import Finding, number, percent
from prepchecks.labels import Label, as_label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage, not_numeric
from prepchecks.stats.ranges import Outliers

Bounds = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class BoundsRule(Rule):
    """A rule whose action caps or blanks the values outside some bounds, or drops their rows."""

    stage = Stage.OUTLIER
    actions = ("cap", "drop_rows", "set_nan")

    def _repair(self, label: Label, low: float, high: float, found: Outliers) -> Action:
        if self.action == "drop_rows":
            return DropRows(label, low, high)
        if self.action == "set_nan":
            return Blank(label, low, high)
        if math.isinf(low) == math.isinf(high):
            return Cap(label, low, high)
        extreme = found.least if math.isinf(low) else found.most
        closed_side = high if math.isinf(low) else low
        return Cap(label, low, high, extreme if math.isfinite(extreme) else closed_side)

    def _finding(
        self, label: Label, bounds: Bounds, found: Outliers, n_values: int, max_share: float
    ) -> Finding:
        low, high = bounds
        share = found.n / max(n_values, 1)
        text = f"{found.n:,} of {n_values:,} values ({percent(share)}) outside {_span(low, high)}"
        failed = share > max_share
        if max_share:
            text += f", limit {percent(max_share)}"
        if found.n and not failed:
            # What the check accepts must survive the plan, which still has to bound new data.
            low, high = min(low, found.least), max(high, found.most)
            text += f"; new data is held to {_span(low, high)}" if self.repairs else ""
        return self.verdict(
            label,
            failed,
            text,
            observed=share,
            limit=max_share,
            repair=self._repair(label, low, high, found) if self.repairs else None,
            low=low,
            high=high,
            n_outliers=found.n,
            examples=found.examples,
            least=found.least,
            most=found.most,
        )


def _span(low: float, high: float) -> str:
    return f"[{number(low)}, {number(high)}]"


@dataclass(frozen=True)
class WithinBounds(BoundsRule):
    """Hold values within fixed bounds. `result.schema` has learned bounds in this form.

    Attributes:
        low: The lower bound of every column judged; `None` for no bound.
        high: The upper bound.
        by_column: In place of those, `{column: (low, high)}`.
        max_share: The share of values that may lie outside before the check fails.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"age": [34, 51, 999]})
    >>> prep.fix(table, prep.build_schema(prep.within_bounds(0, 120))).data["age"].tolist()
    [34, 51, 120]
    """

    name = "within_bounds"

    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    by_column: Any = None
    max_share: float = 0

    def check_parameters(self) -> None:
        self.require_number("max_share", 0, 1)
        if (self.by_column is None) == (self.low is None and self.high is None):
            self.refuse("give low or high, or else by_column")
        if self.by_column is None:
            low, high = self._checked(self.low, self.high)
            self._set(low=low, high=high)
            return
        given = self.by_column
        try:
            rows = (
                [(c, *pair) for c, pair in given.items()] if isinstance(given, Mapping) else given
            )
            self._set(by_column=tuple((as_label(c), *self._checked(a, b)) for c, a, b in rows))
        except (TypeError, ValueError) as error:
            self.refuse(f"by_column must map each column to (low, high): {error}")

    def _checked(self, low: Any, high: Any) -> tuple[Any, Any]:
        """Plain numbers, with `None` for an open side, which files can hold."""
        sides = []
        for side, given in ((-math.inf, as_label(low)), (math.inf, as_label(high))):
            try:
                value = side if given is None else given if type(given) is int else _number(given)
            except TypeError, ValueError:
                self.refuse(f"a bound must be a number or None, got {given!r}")
            sides.append(value)
        low, high = sides
        if not (low <= high and low < math.inf and high > -math.inf):
            self.refuse(f"no value lies between {low} and {high}")
        return (None if low == -math.inf else low, None if high == math.inf else high)

    def mentioned(self) -> tuple[Label, ...]:
        return (*super().mentioned(), *(row[0] for row in self.by_column or ()))

    def without(self, dropped: Collection[Label]) -> Rule | None:
        rule = Rule.without(self, dropped)
        if not isinstance(rule, WithinBounds) or self.by_column is None or rule is self:
            return rule
        rows = [row for row in self.by_column if row[0] not in dropped]
        return replace(rule, by_column=rows) if rows else None

    def bounds(self, labels: Iterable[Label]) -> dict[Label, Bounds]:
        """The bounds of those of these columns that have any; an open side is infinite."""
        given = {row[0]: row[1:] for row in self.by_column or ()}
        pairs = {c: given.get(c, (self.low, self.high)) for c in labels if not given or c in given}
        return {
            label: (-math.inf if low is None else low, math.inf if high is None else high)
            for label, (low, high) in pairs.items()
        }

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        bounds = self.bounds(scope.columns)
        numeric = {label: None for label in bounds if profile.kind(label).numeric}
        unsure = {c: bounds[c] for c in numeric if not profile.held_within(c, *bounds[c])}
        outliers, gaps = profile.outliers(unsure), profile.missing(bounds)
        chosen = scope.named or self.by_column is not None
        for label, pair in bounds.items():
            if scope.brief and label in numeric and label not in unsure:
                continue
            n_values = profile.n_rows - gaps[label]
            if profile.kind(label).numeric or not n_values:
                found = outliers.get(label, Outliers())
                yield self._finding(label, pair, found, n_values, self.max_share)
            elif chosen:  # text where numbers were promised must not pass
                text = f"{not_numeric(profile.kind(label))}, expected values in {_span(*pair)}"
                yield replace(self, action=None).verdict(label, True, text)
            else:
                yield self.skip(label, not_numeric(profile.kind(label)))


def _number(given: Any) -> float:
    if isinstance(given, bool):
        raise TypeError(given)
    return int(given) if isinstance(given, str) and given.lstrip("-").isdecimal() else float(given)
