"""Rules on columns that add nothing to the earlier ones."""

from collections.abc import Iterable
from dataclasses import dataclass

from prepchecks.engines.base import Kind
from prepchecks.labels import Label, counted
from prepchecks.profile import Profile
from prepchecks.rules.base import UNCOUNTABLE, Rule, Scope, Stage, not_numeric
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.redundancy.evidence import Duplicate, LinearCombination
from prepchecks.stats.digests import Digest
from prepchecks.stats.linear_combinations import (
    MAX_COLUMNS,
    TOLERANCE,
    complete_rows,
    linear_combinations,
)

_FIRST_LOOK_ROWS = 128


def _alike(digests: dict[Label, bytes]) -> list[list[Label]]:
    groups: dict[bytes, list[Label]] = {}
    for label, digest in digests.items():
        groups.setdefault(digest, []).append(label)
    return [group for group in groups.values() if len(group) > 1]


@dataclass(frozen=True)
class NoDuplicateColumns(Rule):
    """Fail a column that equals an earlier one, gaps included, in any dtype; the fix drops it.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 2, 3], "b": [1.0, 2.0, 3.0]})
    >>> prep.fix(table, prep.build_schema(prep.no_duplicate_columns())).plan.dropped
    {'b': 'no_duplicate_columns'}
    """

    name = "no_duplicate_columns"
    concern = Concern.REDUNDANT
    topic = "Copy of another column"
    reveals_values = False
    finds_copies = True
    stage = Stage.CROSS
    turn = -1
    across_columns = True

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        labels = [label for label in scope.features if profile.kind(label) is not Kind.NESTED]
        suspects = _alike(profile.measure(labels, Digest(_FIRST_LOOK_ROWS)))
        groups = _alike(profile.measure([c for group in suspects for c in group], Digest()))
        groups = [sorted(group, key=lambda label: label not in self.kept) for group in groups]
        originals = {label: group[0] for group in groups for label in group[1:]}
        for label in scope.columns:
            if label in originals:
                evidence = Duplicate(originals[label], profile.n_rows)
                yield self.verdict(label, True, evidence, observed=1, limit=0)
            elif profile.kind(label) is Kind.NESTED:
                yield self.skip(label, UNCOUNTABLE)
            elif not scope.brief:
                yield self.verdict(label, False, "equals no earlier column", observed=0, limit=0)


@dataclass(frozen=True)
class NoLinearCombinations(Rule):
    """Fail a column that is a linear combination of earlier ones, as caret does; the fix drops it.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, 5, 2, 8], "b": [3, 1, 4, 1], "total": [4, 6, 6, 9]})
    >>> prep.fix(table, prep.build_schema(prep.no_linear_combinations())).plan.dropped
    {'total': 'no_linear_combinations'}
    """

    name = "no_linear_combinations"
    concern = Concern.REDUNDANT
    topic = "Follows from other columns"
    stage = Stage.CROSS
    turn = 1
    across_columns = True

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        numeric = [label for label in scope.features if profile.kind(label).numeric]
        self.require_at_most(numeric, MAX_COLUMNS)
        usable = {c: None for c, gaps in profile.missing(numeric).items() if gaps < profile.n_rows}
        complete = complete_rows(profile.table, list(usable))
        enough = complete >= len(usable) > 0
        found = (
            linear_combinations(profile.table, complete, profile.moments(usable)) if enough else {}
        )
        too_few = f"{counted(complete, 'complete row')} cannot tell {len(usable):,} columns apart"
        for label in scope.columns:
            if label not in usable:
                kind = profile.kind(label)
                yield self.skip(label, "no values" if kind.numeric else not_numeric(kind))
            elif not enough:
                yield self.skip(label, too_few)
            elif label in found:
                partners, residual = found[label]
                evidence = LinearCombination(partners, complete)
                yield self.verdict(label, True, evidence, observed=residual, limit=TOLERANCE)
            elif not scope.brief:
                text = "not a linear combination of earlier columns"
                yield self.verdict(label, False, text, limit=TOLERANCE)
