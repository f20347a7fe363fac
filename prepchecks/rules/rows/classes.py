"""The rule on classes that have too few rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from prepchecks.actions.rows import DropClasses
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.rows.evidence import SmallClasses
from prepchecks.rules.targets import TargetRule, read_target
from prepchecks.stats.classes import MAX_CLASSES, Classes
from prepchecks.stats.counts import ValueCounts


@dataclass(frozen=True)
class MinClassSize(TargetRule):
    """Fail if a class of the target has fewer than `n` rows; the fix drops that class's rows.

    Attributes:
        optional: With no target or a continuous one, skip the rule instead of raising.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": range(5), "y": ["cat", "dog", "cat", "dog", "emu"]})
    >>> prep.fix(table, prep.build_schema(prep.min_class_size(2), target="y")).data["y"].tolist()
    ['cat', 'dog', 'cat', 'dog']
    """

    name = "min_class_size"
    concern = Concern.MISLEADS
    topic = "Classes with too few rows"
    warns_of = "classes with too few rows"
    actions = ("drop_rows",)
    turn = -1  # the rules that compare classes should meet only those that stay
    whole_table = True

    n: int

    def check_parameters(self) -> None:
        self.require_number("n", 1, whole=True)

    def freeze(self, findings: Sequence[Finding], single: bool = False) -> Rule | None:
        # Without its small classes, a run of codes has holes and may look like a measurement.
        return replace(self, optional=True) if any(f.repair for f in findings) else self

    def _classes(self, profile: Profile) -> Classes | str:
        """The classes, or the reason for skipping the rule. A single class has a size too."""
        found: Classes | str = read_target(self, profile, numbers=False)
        if isinstance(found, str) and self.target is not None:
            tally = profile.measure([self.target], ValueCounts(MAX_CLASSES))[self.target]
            if tally is not None and len(tally.counts) == 1:
                return Classes.of(tally)
        return found

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        classes = self._classes(profile)
        if isinstance(classes, str):
            yield self.skip(None, classes)
            return
        sizes = zip(classes.labels, classes.sizes, strict=True)
        small = sorted(((name, size) for name, size in sizes if size < self.n), key=lambda p: p[1])
        evidence = SmallClasses(sum(size for _, size in small), dict(small), self.target)
        repair = DropClasses(self.target, tuple(dict(small))) if small else None
        yield self.verdict(
            None, bool(small), evidence, observed=classes.sizes[-1], limit=self.n, repair=repair
        )
