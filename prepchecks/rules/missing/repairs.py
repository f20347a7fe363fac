"""The repairs that keep a column which fails a rule on missing values."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from itertools import batched

from prepchecks.actions import Action, DropColumn
from prepchecks.actions.missing import FillMissing, FlagMissing
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.findings import Finding
from prepchecks.stats.distributions import distribution_of

REPAIRS = (DropColumn.name, FlagMissing.name, FillMissing.name)

_SAMPLE_ROWS, _COLUMNS_AT_ONCE = 100_000, 256
_NOTHING_TO_DRAW = (
    "its values are too few or too varied to fill it unnoticed, so fix drops the column "
    '(action="flag" would keep it)'
)

type Judge[R] = Callable[[R, Profile, Scope], Iterable[Finding]]


def flagging_or_filling[R: Rule](judge: Judge[R]) -> Judge[R]:
    """Give the failures of a `judge` method the repair that the rule's `action` asks for."""

    @wraps(judge)
    def judged(rule: R, profile: Profile, scope: Scope) -> Iterable[Finding]:
        findings = list(judge(rule, profile, scope))
        failed = [finding.column for finding in findings if finding.action]
        if rule.action == FlagMissing.name:
            repairs = {label: FlagMissing.of(label) for label in failed}
            return [_with(f, repairs[f.column]) if f.action else f for f in findings]
        if rule.action == FillMissing.name:
            fills = _fills(profile, failed)
            return [_with(f, fills.get(f.column)) if f.action else f for f in findings]
        return findings

    return judged


def _fills(profile: Profile, labels: list[Label]) -> dict[Label, Action]:
    """The fill for each of these columns that has values to draw from."""
    fills: dict[Label, Action] = {}
    for batch in batched(labels, _COLUMNS_AT_ONCE, strict=False):
        for label, column in profile.sample(batch, _SAMPLE_ROWS).columns.items():
            if distribution := distribution_of(column):
                fills[label] = FillMissing.of(label, distribution)
    return fills


def _with(finding: Finding, repair: Action | None) -> Finding:
    if repair is None:
        drop = DropColumn(finding.column)
        return replace(finding, action=drop.name, repair=drop, remedy=_NOTHING_TO_DRAW)
    return replace(finding, repair=repair, remedy=f"fix {repair.remedy}")
