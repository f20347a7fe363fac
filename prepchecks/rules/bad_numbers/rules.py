"""Rules on codes for a missing value, and on gross errors such as a slipped decimal point."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prepchecks.actions import Blank, BlankNumbers
from prepchecks.engines.base import Array, Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.bad_numbers.evidence import HoldsCodes, HoldsErrors
from prepchecks.rules.base import Rule, Scope, Stage, as_labels, not_numeric
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.identifiers.rules import identifiers, sample_sizes
from prepchecks.rules.targets import labelled
from prepchecks.stats.association import target_groups
from prepchecks.stats.bad_numbers import (
    LEAST_VALUES,
    ColumnReach,
    FarValues,
    Reach,
    find_codes,
    find_far_values,
)
from prepchecks.stats.identifiers import named_like_a_code
from prepchecks.stats.significance import class_p_values
from prepchecks.stats.text import FindPlaceholders

_NINES = (99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9)
_FEW, _CHANCE = 0.05, 1e-3
CODES = (-9, *(-code for code in _NINES), *_NINES)


def _suspects(
    profile: Profile, scope: Scope, suspicious: Callable[[Label, Reach], bool]
) -> tuple[dict[Label, Array], dict[Label, str], dict[Label, int]]:
    """Each suspicious column's finite values, the reasons for skips, and the `sample_sizes`."""
    kinds = {label: profile.kind(label) for label in scope.columns}
    skipped = {c: not_numeric(k) for c, k in kinds.items() if not k.numeric or k is Kind.BOOLEAN}
    reach = profile.measure([c for c in kinds if c not in skipped], ColumnReach())
    skipped |= {
        c: "it has no values" for c, n in profile.missing(reach).items() if n == profile.n_rows
    }
    labels = [label for label, found in reach.items() if suspicious(label, found)]
    if not scope.named:
        names = {*filter(named_like_a_code, labels), *identifiers(profile, labels)[0]}
        skipped |= dict.fromkeys(names, "it is an id, a code or a date, and measures nothing")
    labels = [label for label in labels if label not in skipped]
    columns, values = profile.in_memory(labels).columns if labels else {}, {}
    for label in labels:
        floats = columns[label].floats()
        # A sample of a partitioned table may lack the extremes.
        ends = [end for end in reach[label][:2] if end not in floats]
        values[label] = np.append(floats[np.isfinite(floats)], [*filter(math.isfinite, ends)])
    return values, skipped, sample_sizes(profile, columns)


@dataclass(frozen=True)
class NoMissingCodes(Rule):
    """Fail a column in which a number such as -999 stands for missing; the fix blanks those cells.

    A code counts only where it lies far from the column's other values, or is negative in a column
    that otherwise is not. One that is only suspect gets a warning.

    Attributes:
        codes: The numbers to look for, in place of the usual runs of nines.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"pulse": [61, 99, 72, 80, 66, 75], "kg": [70, 82, -999, 64, 91, 77]})
    >>> prep.fix(table, prep.build_schema(prep.no_missing_codes())).data.isna().sum().to_dict()
    {'pulse': 0, 'kg': 1}
    """

    name = "no_missing_codes"
    stage = Stage.CLEAN
    actions = ("set_nan",)
    topic = "Numbers that stand for missing"
    concern = Concern.WRONG_VALUES

    codes: Any = CODES

    def check_parameters(self) -> None:
        codes: Any = as_labels(self.codes)
        if not codes or not all(type(c) in (int, float) and math.isfinite(c) for c in codes):
            self.refuse(f"codes must be one or more numbers, got {self.codes!r}")
        self._set(codes=codes)

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None  # a later cap or row drop could leave a real 99 standing apart

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        spellings: dict[Any, dict[float, str]] = {}

        def codes_of(label: Label) -> dict[float, str]:
            dtype = profile.table.columns[label].dtype
            if dtype not in spellings:  # float32 holds 99.9 as another number
                held = dtype.type if dtype == np.float32 else float
                spellings[dtype] = {float(held(code)): str(code) for code in self.codes}
            return spellings[dtype]

        values, skipped, sampled = _suspects(
            profile, scope, lambda c, reach: not codes_of(c).keys().isdisjoint(reach[:2])
        )
        found = {c: find_codes(np.sort(v), codes_of(c)) for c, v in values.items()}
        found = {c: codes for c, codes in found.items() if any(codes)}
        tallies = profile.measure(found, FindPlaceholders(frozenset(map(str, self.codes))))
        for label in scope.columns:
            if label in skipped:
                yield self.skip(label, skipped[label])
            elif label in found:
                certain, suspected = found[label]
                texts = tuple(codes_of(label)[code] for code in certain or suspected)
                n = sum(tallies[label].counts[text] for text in texts)
                evidence = HoldsCodes(texts, bool(certain))
                repair = BlankNumbers(label, texts)
                finding = self.verdict(label, True, evidence, observed=n, limit=0, repair=repair)
                finding = finding.sampled(sampled.get(label))
                yield finding if certain else finding.as_warning()
            elif not scope.brief:
                finding = self.verdict(label, False, "no code stands apart", observed=0, limit=0)
                yield finding.sampled(sampled.get(label))


@dataclass(frozen=True)
class NoGrossErrors(Rule):
    """Fail a column with infinities or with slips of the decimal point; the fix blanks them.

    A long tail passes, and a far value that could be real gets a warning.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"kg": [60, 72, 65, 81, 77] * 8 + [74000]})
    >>> prep.fix(table, prep.build_schema(prep.no_gross_errors())).data["kg"].tail(2).tolist()
    [77, <NA>]
    """

    name = "no_gross_errors"
    stage = Stage.OUTLIER
    actions = ("set_nan",)
    topic = "Values far beyond the rest"
    concern = Concern.WRONG_VALUES

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        return None  # each round would take the next value for the furthest

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        values, skipped, sampled = _suspects(
            profile, scope, lambda _, reach: reach.infinite or reach.may_have_far_values
        )
        reach = profile.measure(values, ColumnReach())
        far = {label: find_far_values(column) for label, column in values.items()}
        far = self._doubting_what_follows_the_target(profile, far)
        # An infinity is an error for certain, and must not take a mere suspect with it.
        far = {c: f for c, f in far.items() if f and (f.certain or not reach[c].infinite)}
        fences = {c: math.inf for c in values if reach[c].infinite}
        fences |= {c: found.fence for c, found in far.items() if found}
        outside = profile.outliers({c: (-fence, fence) for c, fence in fences.items()})
        n_missing = profile.missing(scope.columns)
        for label in scope.columns:
            if label in skipped:
                yield self.skip(label, skipped[label])
            elif label in fences:
                found, fence = far.get(label), fences[label]
                factor = None if found is None else float(f"{found.factor:.1g}")
                # Many infinities mean something, such as an event that never came.
                certain = found.certain if found else outside[label].n <= _FEW * profile.n_rows
                evidence = HoldsErrors(certain, outside[label].examples, fence, factor)
                numbers: Any = {"observed": outside[label].n, "limit": 0}
                repair = Blank(label, -fence, fence)
                finding = self.verdict(label, True, evidence, repair=repair, **numbers)
                finding = finding.sampled(sampled.get(label))
                yield finding if evidence.certain else finding.as_warning()
            elif profile.n_rows - n_missing[label] < LEAST_VALUES:
                yield self.skip(label, f"it has fewer than {LEAST_VALUES} values")
            elif not scope.brief:
                text = "no value is far beyond the others"
                yield self.verdict(label, False, text, observed=0).sampled(sampled.get(label))

    def _doubting_what_follows_the_target(
        self, profile: Profile, far: dict[Label, FarValues | None]
    ) -> dict[Label, FarValues | None]:
        """Errors know nothing of the target. Huge amounts that are all fraud are the signal."""
        certain = {label: found for label, found in far.items() if found and found.certain}
        if not certain or isinstance(data := labelled(self, profile, list(certain)), str):
            return far
        groups = np.unique(target_groups(data.y), return_inverse=True)[1]
        sizes = np.bincount(groups)
        for label, found in certain.items() if len(sizes) > 1 else ():
            beyond = np.abs(data.part.columns[label].floats()) > found.fence
            counts = np.bincount(groups[beyond], minlength=len(sizes))
            if class_p_values(counts[None], sizes)[0] < _CHANCE:
                far[label] = found._replace(certain=False)
        return far
