"""The rule on a column that is another column, or the target, under other labels."""

from collections.abc import Iterable
from dataclasses import dataclass

from prepchecks.engines.base import Kind
from prepchecks.labels import Label, counted, show
from prepchecks.profile import Profile
from prepchecks.rules.base import GLANCE_ROWS, UNCOUNTABLE, Rule, Scope, Stage
from prepchecks.rules.findings import Concern, Evidence, Explanation, Finding
from prepchecks.stats.identifiers import has_fractions
from prepchecks.stats.patterns import ColumnPattern, Pattern

_ROWS_PER_LABEL = 4
_LEAST_SURPRISE = 14  # bits, so that a short table's flags do not match by chance
_MOST_CLASSES = 50


@dataclass(frozen=True)
class Relabelled(Evidence):
    """Each of the column's `n_labels` values goes with exactly one of the `partner`'s."""

    partner: Label
    n_labels: int

    def _of_target(self, finding: Finding) -> bool:
        return bool(self.partner == finding.source.target)

    def concern(self, finding: Finding) -> Concern:
        return Concern.GIVES_AWAY if self._of_target(finding) else Concern.REDUNDANT

    def statement(self, finding: Finding) -> str:
        partner = "the target " * self._of_target(finding) + show(self.partner)
        return f"its {counted(self.n_labels, 'value')} match those of {partner} one to one"

    def explain(self, finding: Finding) -> Explanation:
        so = "gives the answer away" if self._of_target(finding) else "adds nothing"
        return Explanation(
            f"Each of its {counted(self.n_labels, 'value')} goes with exactly one value of "
            f"{show(self.partner)}. It is that column under other labels, so it {so}."
        )


@dataclass(frozen=True)
class NoRelabelledCopies(Rule):
    """Fail a column that is another one, or the target, under other labels; the fix drops it.

    >>> import pandas as pd, prepchecks as prep
    >>> sides = {"side": ["N", "S", "E"] * 9, "name": ["north", "south", "east"] * 9}
    >>> prep.fix(pd.DataFrame(sides), prep.build_schema(prep.no_relabelled_copies())).plan.dropped
    {'name': 'no_relabelled_copies'}
    """

    name = "no_relabelled_copies"
    stage = Stage.CROSS
    turn = -1
    across_columns = finds_copies = True
    reveals_values = False
    topic = "Copy under other labels"

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        labels = [*([] if self.target is None else [self.target]), *scope.features]
        patterns = self._patterns(
            profile, [c for c in labels if profile.kind(c) is not Kind.NESTED]
        )
        originals: dict[bytes, Label] = {}
        partners: dict[Label, Label] = {}
        for label in sorted(patterns, key=lambda c: self._turn(c, profile, patterns[c])):
            digest = patterns[label].digest
            of_target = self.target is not None and originals.get(digest, label) == self.target
            if of_target or _are_labels(patterns[label], profile.kind(label)):
                partners[label] = originals.setdefault(digest, label)
        partners = {label: partner for label, partner in partners.items() if partner != label}
        for label in scope.columns:
            if label in partners:
                evidence = Relabelled(partners[label], len(patterns[label].counts))
                yield self.verdict(label, True, evidence, observed=1, limit=0)
            elif profile.kind(label) is Kind.NESTED:
                yield self.skip(label, UNCOUNTABLE)
            elif not scope.brief:
                yield self.verdict(label, False, "copies no other column", observed=0, limit=0)

    def _patterns(self, profile: Profile, labels: list[Label]) -> dict[Label, Pattern]:
        """The patterns of the columns that match another in a sample, if they show enough."""
        alike: dict[bytes, list[Label]] = {}
        for label, column in profile.sample(labels, GLANCE_ROWS).columns.items():
            if not has_fractions(column):
                codes, values = column.codes()
                if len(values) < len(codes):  # any two keys match one to one
                    alike.setdefault(codes.astype(int).tobytes(), []).append(label)
        suspects = {label for group in alike.values() if len(group) > 1 for label in group}
        found = profile.measure([c for c in labels if c in suspects], ColumnPattern())
        return {
            label: pattern
            for label, pattern in found.items()
            if 1 < len(pattern.counts) <= pattern.counts.total() / _ROWS_PER_LABEL
            and pattern.surprise >= _LEAST_SURPRISE
            and (label != self.target or len(pattern.counts) <= _MOST_CLASSES)
        }

    def _turn(self, label: Label, profile: Profile, pattern: Pattern) -> tuple[bool, ...]:
        """The target stays, then a column to keep, then text: its codes suggest a false order."""
        ordered = profile.kind(label).numeric and len(pattern.counts) > 2
        return label != self.target, label not in self.kept, ordered


def _are_labels(pattern: Pattern, kind: Kind) -> bool:
    """Other numbers, and times, say more than which rows are alike: a town's size, or age²."""
    if len(pattern.counts) == 2:
        return True
    return pattern.consecutive if kind.numeric else kind is not Kind.TIME
