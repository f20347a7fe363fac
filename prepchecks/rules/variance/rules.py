"""Rules on columns that hardly vary."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import UNCOUNTABLE, Rule, Scope
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.variance.evidence import Constant, FrequencyRatio, NoSecondValue
from prepchecks.stats.counts import Frequencies


def _countable(profile: Profile, scope: Scope) -> list[Label]:
    return [label for label in scope.columns if profile.kind(label) is not Kind.NESTED]


def _frequencies(
    profile: Profile, scope: Scope, most: int, count_nan: bool
) -> Iterator[tuple[Label, Frequencies | None]]:
    """Each column's frequencies, or `None` if its values cannot be counted."""
    countable = _countable(profile, scope)
    found = profile.frequencies(countable, most)
    gaps = profile.missing(countable) if count_nan else {}
    for label in scope.columns:
        counts = found.get(label)
        if counts and gaps.get(label):
            top, second, _ = sorted((counts.top, counts.second, gaps[label]), reverse=True)
            counts = Frequencies(counts.distinct + 1, top, second, counts.exact)
        yield label, counts


@dataclass(frozen=True)
class NotConstant(Rule):
    """Fail a column with one value, missing counted as a value; the fix drops it.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [7, 7, 7], "b": [7, 7, None]})
    >>> prep.fix(table, prep.build_schema(prep.not_constant())).plan.dropped
    {'a': 'not_constant'}
    """

    name = "not_constant"
    concern = Concern.REDUNDANT
    topic = "One value only"
    reveals_values = False

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        profile.expect_frequencies(_countable(profile, scope), 1)
        yield

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        gaps = profile.missing(scope.columns)
        for label, counts in _frequencies(profile, scope, 1, count_nan=True):
            if counts is None:
                yield self.skip(label, UNCOUNTABLE)
            elif counts.distinct > 1:
                if not scope.brief:
                    yield self.verdict(label, False, "has more than one value", limit=2)
            else:
                evidence = Constant(profile.n_rows, all_missing=gaps[label] > 0)
                yield self.verdict(label, True, evidence, observed=1, limit=2)


@dataclass(frozen=True)
class NearZeroVariance(Rule):
    """Fail a column that one value dominates, as caret's `nearZeroVar` does; the fix drops it.

    Attributes:
        freq_cut: The highest ratio of the commonest value's count to the next one's.
        unique_cut: A column with more distinct values than this percentage of its rows passes.
        count_nan: Count missing as a value.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [0] * 99 + [1], "b": [0, 1] * 50})
    >>> prep.fix(table, prep.build_schema(prep.near_zero_variance())).plan.dropped
    {'a': 'near_zero_variance'}
    """

    name = "near_zero_variance"
    concern = Concern.REDUNDANT
    topic = "Hardly varies"
    warns_of = "a column that one value dominates, as caret's `nearZeroVar` does"

    freq_cut: float = 19
    unique_cut: float = 10
    count_nan: bool = False

    def check_parameters(self) -> None:
        self.require_number("freq_cut", 1)
        self.require_number("unique_cut", 0, 100)
        self.require_flag("count_nan")

    def _most_values(self, profile: Profile) -> int:
        return math.floor(self.unique_cut * profile.n_rows / 100) + 1

    def announce(self, profile: Profile, scope: Scope) -> Iterator[None]:
        if not profile.table.counted:
            yield
        profile.expect_frequencies(_countable(profile, scope), self._most_values(profile))

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        n_rows, limit, most = profile.n_rows, self.freq_cut, self._most_values(profile)
        varied = f"over {self.unique_cut:g}% of its rows are distinct values"
        for label, counts in _frequencies(profile, scope, most, self.count_nan):
            if counts is None:
                yield self.skip(label, UNCOUNTABLE)
            elif counts.distinct <= 1:
                alone = NoSecondValue(counts.distinct)
                yield self.verdict(label, True, alone, observed=math.inf, limit=limit)
            elif 100 * counts.distinct / n_rows > self.unique_cut:
                if not scope.brief:
                    yield self.verdict(label, False, varied, limit=limit)
            else:
                ratio = counts.top / counts.second
                evidence = FrequencyRatio(counts.distinct, counts.top, counts.second, n_rows)
                yield self.verdict(label, ratio > limit, evidence, observed=ratio, limit=limit)
