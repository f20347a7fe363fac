"""Fixed bounds on numbers and times, and what all bounds rules share."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from decimal import Decimal
from typing import Any, ClassVar

from prepchecks.actions import Action, Blank, Cap, CapDecimals, DropRows
from prepchecks.engines.base import Kind
from prepchecks.engines.times import Clock
from prepchecks.labels import Label, as_label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, Stage, not_numeric
from prepchecks.rules.bounds.evidence import NumbersOutside, TimesOutside
from prepchecks.rules.bounds.limits import read_bound, round_past, span, widened, write_bound
from prepchecks.rules.findings import Finding
from prepchecks.stats.exact import Clocks, clock_between
from prepchecks.stats.ranges import Outliers

Bounds = tuple[Any, Any]
_MOMENTS = {Clock.NAIVE, Clock.ZONED}


@dataclass(frozen=True, kw_only=True)
class BoundsRule(Rule):
    """A rule whose action caps or blanks the values outside some bounds, or drops their rows."""

    stage = Stage.OUTLIER
    actions = ("cap", "drop_rows", "set_nan")
    learns_bounds: ClassVar[bool] = False

    def _repair(self, label: Label, bounds: Bounds, found: Outliers, scale: int | None) -> Action:
        low, high = bounds
        if self.action == "drop_rows":
            return DropRows(label, low, high)
        if self.action == "set_nan":
            return Blank(label, low, high)
        extreme = None if clock_between(low, high) else _extreme(low, high, found)
        if scale is None:
            return Cap(label, low, high, extreme)
        return CapDecimals(label, low, high, extreme, scale)

    def _finding(
        self,
        label: Label,
        bounds: Bounds,
        found: Outliers,
        n_values: int,
        max_share: float,
        scale: int | None,
    ) -> Finding:
        share = found.n / max(n_values, 1)
        failed = share > max_share
        shared: dict[str, Any] = {"n_values": n_values, "judged_by": bounds, "widened_to": None}
        if found.n and not failed:
            # The plan bounds new data, but it must not change values that the check accepted.
            bounds = shared["widened_to"] = widened(*bounds, found.least, found.most)
        low, high = bounds
        evidence: TimesOutside | NumbersOutside
        if clock_between(low, high):
            evidence = TimesOutside(low, high, found.n, found.examples, **shared)
        else:
            if isinstance(low, Decimal) or isinstance(high, Decimal):  # reports draw with floats
                low, high = float(low), float(high)
            extremes = found.least, found.most
            evidence = NumbersOutside(
                low, high, found.n, found.examples, *extremes, self.learns_bounds, **shared
            )
        repair = self._repair(label, bounds, found, scale) if self.repairs else None
        return self.verdict(label, failed, evidence, observed=share, limit=max_share, repair=repair)


def _extreme(low: float, high: float, found: Outliers) -> float | None:
    """Where a cap moves an infinity, if one side is open."""
    if math.isinf(low) == math.isinf(high):
        return None
    furthest, closed, side = (found.least, high, -1) if math.isinf(low) else (found.most, low, 1)
    return round_past(furthest, closed, side) if math.isfinite(furthest) else closed


@dataclass(frozen=True)
class WithinBounds(BoundsRule):
    """Hold values within fixed bounds. `result.schema` has learned bounds in this form.

    Attributes:
        low: The lower bound of every column judged: a number, a date, a time or a duration, or
            `None` for no bound.
        high: The upper bound.
        by_column: In place of those, `{column: (low, high)}`.
        max_share: The share of values that may lie outside before the check fails.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"age": [34, 51, 999]})
    >>> prep.fix(table, prep.build_schema(prep.within_bounds(0, 120))).data["age"].tolist()
    [34, 51, 120]
    """

    name = "within_bounds"
    topic = "Out of bounds"

    low: Any = None
    high: Any = None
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
        """Plain numbers or text, with `None` for an open side, which files can hold."""
        low, high = self._read(low, -math.inf), self._read(high, math.inf)
        try:
            Blank(None, low, high)
        except ValueError:
            self.refuse(f"no value lies between {low} and {high}")
        return (
            None if low == -math.inf else write_bound(low),
            None if high == math.inf else write_bound(high),
        )

    def _read(self, given: Any, open_side: float) -> Any:
        try:
            return open_side if given is None else read_bound(given)
        except TypeError, ValueError:
            self.refuse(f"a bound must be a number, a time, a duration or None, got {given!r}")

    def mentioned(self) -> tuple[Label, ...]:
        return (*super().mentioned(), *(row[0] for row in self.by_column or ()))

    def without(self, dropped: Collection[Label]) -> Rule | None:
        rule = Rule.without(self, dropped)
        if not isinstance(rule, WithinBounds) or self.by_column is None or rule is self:
            return rule
        rows = [row for row in self.by_column if row[0] not in dropped]
        return replace(rule, by_column=rows) if rows else None

    def renamed(self, names: Mapping[Label, Label]) -> Rule:
        rows = self.by_column and [(names.get(c, c), *bounds) for c, *bounds in self.by_column]
        return Rule.renamed(replace(self, by_column=rows), names)

    def bounds(self, labels: Iterable[Label]) -> dict[Label, Bounds]:
        """The bounds of those of these columns that have any; an open side is infinite."""
        given = {row[0]: row[1:] for row in self.by_column or ()}
        pairs = {c: given.get(c, (self.low, self.high)) for c in labels if not given or c in given}
        return {
            label: (_held(low, -math.inf), _held(high, math.inf))
            for label, (low, high) in pairs.items()
        }

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        bounds = self.bounds(scope.columns)
        gaps = profile.missing(bounds)
        timed = [c for c, b in bounds.items() if clock_between(*b) and profile.kind(c) is Kind.TIME]
        clocks = profile.measure(timed, Clocks())
        fit = {
            c: pair for c, pair in bounds.items() if _suits(profile.kind(c), clocks.get(c), pair)
        }
        unsure = {c: pair for c, pair in fit.items() if not profile.held_within(c, *pair)}
        outliers, scales = profile.outliers(unsure), profile.scales(fit)
        chosen = scope.named or self.by_column is not None
        for label, pair in bounds.items():
            if scope.brief and label in fit and label not in unsure:
                continue
            n_values, kind = profile.n_rows - gaps[label], profile.kind(label)
            if label in fit or (not n_values and (chosen or _may_suit(kind, pair))):
                found = outliers.get(label, Outliers())
                yield self._finding(label, pair, found, n_values, self.max_share, scales.get(label))
                continue
            wanted, held = clock_between(*pair), clocks.get(label)
            reason = f"holds {held or f'{kind.value} values'}, not {wanted}"
            reason = reason if wanted else not_numeric(kind)
            # A column of the wrong kind fails if it was named, or if only its time zone is wrong.
            if chosen or {wanted, held} == _MOMENTS:
                text = f"{reason}, expected values in {span(*pair)}"
                yield replace(self, action=None).verdict(label, True, text)
            else:
                yield self.skip(label, reason)


def _held(bound: Any, open_side: float) -> Any:
    return open_side if bound is None else read_bound(bound) if isinstance(bound, str) else bound


def _suits(kind: Kind, clock: Clock | None, bounds: Bounds) -> bool:
    wanted = clock_between(*bounds)
    return clock is wanted if wanted else kind.numeric


def _may_suit(kind: Kind, bounds: Bounds) -> bool:
    """Whether a column of nothing but gaps may hold values like the bounds in other data."""
    return kind is Kind.TEXT or (kind is Kind.TIME) == bool(clock_between(*bounds))
