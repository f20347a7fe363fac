"""Rules that learn a numeric column's bounds from its own values."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from prepchecks.actions import Action
from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope, not_numeric
from prepchecks.rules.bounds.evidence import HEAVY_TAIL, NumbersOutside
from prepchecks.rules.bounds.fixed import Bounds, BoundsRule, WithinBounds
from prepchecks.rules.bounds.limits import inward_decimals, widened
from prepchecks.rules.findings import Finding
from prepchecks.stats.counts import DISCRETE_VALUES, discrete_limit
from prepchecks.stats.moments import ColumnMoments
from prepchecks.stats.ranges import Outliers, round_inward

Learned = dict[Label, tuple[Any, Any] | str]  # a column's bounds, or why it has none
_MAD_TO_STD = 1.4826


@dataclass(frozen=True, kw_only=True)
class _LearnedBounds(BoundsRule):
    """Bounds learned from the column itself.

    Attributes:
        tail: `"both"`, `"lower"` or `"upper"`.
        max_share: The share of values that may lie outside before the check fails.
        heavy_tail: A column with more than this share outside gets a warning and no repair.
    """

    topic = "Extreme values"
    learns_bounds = True

    tail: str = "both"
    max_share: float = 0
    heavy_tail: float | None = None

    def check_parameters(self) -> None:
        self.require_choice("tail", ("both", "lower", "upper"))
        self.require_number("max_share", 0, 1)
        self.require_number("heavy_tail", 0, 1, optional=True)

    @abstractmethod
    def learn(self, profile: Profile, labels: list[Label]) -> Learned:
        """Each column's two bounds, or the reason why it has none."""

    @property
    @abstractmethod
    def shares(self) -> tuple[float, ...]:
        """The quantiles that `learn` starts from; with none, it uses the mean and the spread."""

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        numeric = [label for label in scope.columns if profile.kind(label).numeric]
        if not scope.named:
            profile.expect_frequencies(numeric, DISCRETE_VALUES)
        if self.shares:
            yield from profile.expect_quantiles(numeric, *self.shares)
        else:
            profile.expect(numeric, ColumnMoments())

    def likely_repairs(self, profile: Profile, scope: Scope) -> list[Action]:
        by_counts = self.max_share or self.heavy_tail is not None or self.tail != "both"
        if by_counts or not self.repairs or self.action != "cap":
            return []
        bounds, _, scales = self._learned(profile, scope)
        return [self._repair(c, pair, Outliers(), scales.get(c)) for c, pair in bounds.items()]

    def _learned(
        self, profile: Profile, scope: Scope
    ) -> tuple[dict[Label, Bounds], dict[Label, Finding], dict[Label, int]]:
        """The bounds in each column's dtype, why the others have none, and decimals' scales."""
        skips = unfit_for_bounds(self, profile, scope.columns, named=scope.named)
        bounds: dict[Label, Bounds] = {}
        candidates = [label for label in scope.columns if label not in skips]
        scales = profile.scales(candidates)
        for label, learned in self.learn(profile, candidates).items():
            dtype, scale = profile.table.columns[label].dtype, scales.get(label)
            rounded = learned if isinstance(learned, str) else self._round(learned, dtype, scale)
            if isinstance(rounded, str):
                skips[label] = self.skip(label, rounded)
            else:
                bounds[label] = rounded
        return bounds, skips, scales

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        bounds, skips, scales = self._learned(profile, scope)
        outliers, gaps = profile.outliers(bounds), profile.missing(bounds)
        finite: dict[Label, Bounds] = {}
        for label in scope.columns:
            if label in skips:
                yield skips[label]
                continue
            n_values = profile.n_rows - gaps[label]
            found, scale = outliers[label], scales.get(label)
            finding = self._finding(label, bounds[label], found, n_values, self.max_share, scale)
            heavy = self.heavy_tail is not None and finding.observed > self.heavy_tail
            if not heavy or finding.status == "passed":
                yield finding
            elif found.infinite:
                finite[label] = widened(*bounds[label], found.least, found.most)
            else:
                yield _as_heavy_tail(finding)
        # A heavy tail is left as it is, but its infinite values are still repaired.
        for label, found in profile.outliers(finite).items():
            n_values = profile.n_rows - gaps[label]
            yield self._finding(label, finite[label], found, n_values, 0, scales.get(label))

    def _round(self, learned: Bounds, dtype: Any, scale: int | None) -> Bounds | str:
        low = -math.inf if self.tail == "upper" else learned[0]
        high = math.inf if self.tail == "lower" else learned[1]
        if scale is not None:
            low, high = inward_decimals(low, high, scale)
        rounded = round_inward(low, high, dtype)
        if not rounded[0] <= rounded[1]:
            return f"no {dtype if scale is None else 'decimal'} value lies between its bounds"
        return (
            low if self.tail == "upper" else rounded[0],
            high if self.tail == "lower" else rounded[1],
        )

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        bounds = {
            finding.column: (evidence.low, evidence.high)
            for finding in findings
            if isinstance(evidence := finding.evidence, NumbersOutside) and not evidence.heavy_tail
        }
        if not bounds:
            return None
        options: dict[str, Any] = {"action": self.action, "raise_warning": self.raise_warning}
        options |= {"target": self.target, "protect": self.protect}
        if self.max_share and not self.repairs:  # infinities that were accepted stay in the data
            options["max_share"] = self.max_share
        if single:
            return WithinBounds(*next(iter(bounds.values())), **options)
        return WithinBounds(by_column=bounds, **options)


def unfit_for_bounds(
    rule: Rule, profile: Profile, labels: list[Label], *, named: bool
) -> dict[Label, Finding]:
    """The rule's skip for each column in which no value is an outlier."""
    kinds = {label: profile.kind(label) for label in labels}
    skips = {c: rule.skip(c, not_numeric(kind)) for c, kind in kinds.items() if not kind.numeric}
    if named:
        return skips
    reasons = {label: "boolean" for label, kind in kinds.items() if kind is Kind.BOOLEAN}
    numeric = [label for label in labels if label not in skips and label not in reasons]
    gaps = profile.missing(numeric)
    for label, counts in profile.frequencies(numeric, DISCRETE_VALUES).items():
        if 1 < counts.distinct <= discrete_limit(profile.n_rows - gaps[label]):
            reasons[label] = f"discrete ({counts.distinct} distinct values)"
    force = "name it in columns= to judge it anyway"
    return skips | {c: replace(rule.skip(c, why), remedy=force) for c, why in reasons.items()}


def _as_heavy_tail(finding: Finding) -> Finding:
    assert isinstance(finding.evidence, NumbersOutside)
    evidence = replace(finding.evidence, heavy_tail=True)
    return replace(
        finding, status="warned", action=None, repair=None, remedy=HEAVY_TAIL, evidence=evidence
    )


_NO_VALUES = "no finite values"


@dataclass(frozen=True)
class _Multiple(_LearnedBounds):
    k: float = 1

    def check_parameters(self) -> None:
        super().check_parameters()
        self.require_number("k", 0, above=True)


@dataclass(frozen=True)
class IqrBounds(_Multiple):
    """Hold values within Q1 - k·IQR and Q3 + k·IQR; the fix caps them.

    Also takes `action` (`"cap"`, `"drop_rows"`, `"set_nan"`), `tail`, `max_share`, `heavy_tail`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]})
    >>> prep.fix(table, prep.build_schema(prep.iqr_bounds(1.5))).data["a"].tolist()
    [1, 2, 3, 4, 5, 8]
    """

    name = "iqr_bounds"
    shares = (0.25, 0.75)

    k: float = 1.5

    def learn(self, profile: Profile, labels: list[Label]) -> Learned:
        learned: Learned = {}
        for label, found in profile.quantiles(labels, *self.shares).items():
            if not found or found[0] == found[1]:
                learned[label] = "no spread (the IQR is 0)" if found else _NO_VALUES
                continue
            q1, q3 = found
            reach = (q3 - q1) * (Fraction(self.k) if isinstance(q3 - q1, Fraction) else self.k)
            learned[label] = (q1 - reach, q3 + reach)
        return learned


@dataclass(frozen=True)
class StdBounds(_Multiple):
    """Hold values within the mean ± k sample standard deviations; the fix caps them.

    Also takes `action` (`"cap"`, `"drop_rows"`, `"set_nan"`), `tail`, `max_share`, `heavy_tail`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1.0, 2.0, 3.0]})
    >>> prep.fix(table, prep.build_schema(prep.std_bounds(3))).plan.bounds
    {'a': (-1.0, 5.0)}
    """

    name = "std_bounds"
    shares = ()

    k: float = 3

    def learn(self, profile: Profile, labels: list[Label]) -> Learned:
        learned: Learned = {}
        for label, found in profile.moments(labels).items():
            if found.std:
                learned[label] = (found.mean - self.k * found.std, found.mean + self.k * found.std)
            else:
                learned[label] = (
                    "no spread (the standard deviation is 0)" if found.n else _NO_VALUES
                )
        return learned


@dataclass(frozen=True)
class MadBounds(_Multiple):
    """Hold values within the median ± k · 1.4826 · MAD; the fix caps them.

    Also takes `action` (`"cap"`, `"drop_rows"`, `"set_nan"`), `tail`, `max_share`, `heavy_tail`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 50]})
    >>> prep.fix(table, prep.build_schema(prep.mad_bounds(3.5))).plan.bounds
    {'a': (-2, 8)}
    """

    name = "mad_bounds"
    shares = (0.5,)

    k: float = 3.5

    def learn(self, profile: Profile, labels: list[Label]) -> Learned:
        learned: Learned = dict.fromkeys(labels, _NO_VALUES)
        found = profile.quantiles(labels, *self.shares)
        medians = {label: float(middle[0]) for label, middle in found.items() if middle}
        for label, (mad,) in profile.distances(medians, 0.5).items():
            reach = self.k * _MAD_TO_STD * mad
            bounds = (medians[label] - reach, medians[label] + reach)
            learned[label] = bounds if mad else "no spread (the MAD is 0)"
        return learned


@dataclass(frozen=True)
class PercentileBounds(_LearnedBounds):
    """Hold values between the `lower` and `upper` quantiles; the fix caps them.

    Also takes `action` (`"cap"`, `"drop_rows"`, `"set_nan"`), `tail`, `max_share`, `heavy_tail`.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": range(101)})
    >>> prep.fix(table, prep.build_schema(prep.percentile_bounds(0.05, 0.95))).plan.bounds
    {'a': (5, 95)}
    """

    name = "percentile_bounds"

    lower: float = 0.05
    upper: float = 0.95

    def check_parameters(self) -> None:
        super().check_parameters()
        self.require_number("lower", 0, 1)
        self.require_number("upper", self.lower, 1, above=True)

    @property
    def shares(self) -> tuple[float, ...]:
        return self.lower, self.upper

    def learn(self, profile: Profile, labels: list[Label]) -> Learned:
        learned: Learned = {}
        for label, found in profile.quantiles(labels, *self.shares).items():
            if found and found[0] < found[1]:
                learned[label] = (found[0], found[1])
            else:
                learned[label] = "no spread (both quantiles are equal)" if found else _NO_VALUES
        return learned
