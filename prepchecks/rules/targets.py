"""Reading a rule's target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prepchecks.engines.base import Kind
from prepchecks.engines.tables import Part
from prepchecks.labels import Label, show
from prepchecks.profile import Profile
from prepchecks.rules.base import Rule
from prepchecks.stats.classes import MAX_CLASSES, Classes, is_continuous
from prepchecks.stats.counts import ValueCounts
from prepchecks.stats.relevance.variables import Variable

_CLASS_COUNTS = ValueCounts(MAX_CLASSES)


class Labelled(NamedTuple):
    """The labelled rows in memory, and their target.

    Attributes:
        names: The class of each level of `y`. A sample may lack some of the `classes`.
    """

    part: Part
    y: Variable
    classes: Classes | None
    sampled_rows: int | None
    names: Sequence[Any] = ()


@dataclass(frozen=True, kw_only=True)
class TargetRule(Rule):
    """A rule that needs the target.

    Attributes:
        optional: Where there is no target that the rule can use, skip it instead of raising.
    """

    optional: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_flag("optional")

    @property
    def needs_target(self) -> bool:
        return not self.optional


def announce_class_gaps(rule: Rule, profile: Profile, labels: Sequence[Label]) -> Iterator[None]:
    """`Rule.announce` for a rule that counts the missing values in each class of the target."""
    if rule.target is not None and profile.kind(rule.target) is not Kind.NESTED:
        profile.expect([rule.target], _CLASS_COUNTS)
        yield
        tally = profile.measure([rule.target], _CLASS_COUNTS)[rule.target]
        if tally and not is_continuous(profile.kind(rule.target), tally):
            profile.expect_class_gaps(labels, rule.target, Classes.of(tally))


def read_target(rule: Rule, profile: Profile, *, numbers: bool) -> Any:
    """The target's `Classes`, or `None` if it is continuous and the rule takes `numbers`.

    For a target that the rule cannot use, it returns the reason for skipping the rule, or raises
    if the rule needs its target.
    """
    if rule.target is None:
        return "no target is set"
    target, kind = f"the target {show(rule.target)}", profile.kind(rule.target)
    if kind is Kind.NESTED:
        rule.give_up(f"{target} holds lists or records; give each row one label")
    tally = profile.measure([rule.target], _CLASS_COUNTS)[rule.target]
    if is_continuous(kind, tally):
        if numbers and kind.numeric:
            return None
        problem = f"{target} is continuous, and this rule needs classes"
        remedy = "bin it, or if its numbers are class codes, make it a category or text"
        if numbers:
            problem, remedy = f"{target} holds times", "convert it to numbers"
    elif tally is None:
        problem = f"{target} has over {MAX_CLASSES:,} classes, the limit"
        remedy = "check that it is the label, or group its rare classes"
    elif len(tally.counts) < 2:
        return f"{target} has {'one class' if len(tally.counts) else 'no labels'}"
    else:
        return Classes.of(tally)
    if rule.needs_target:
        rule.give_up(f"{problem}; {remedy}")
    return problem


def labelled(
    rule: Rule, profile: Profile, labels: Sequence[Label], *, numbers: bool = True, seed: int = 0
) -> Labelled | str:
    """These columns in the rows that have a label, or the reason for skipping the rule."""
    classes = read_target(rule, profile, numbers=numbers)
    if isinstance(classes, str):
        return classes
    part = profile.in_memory([*labels, rule.target], seed)
    sampled_rows = part.n_rows if part.n_rows < profile.n_rows else None
    column = part.columns[rule.target]
    values = classes.codes(column).astype(np.intp) if classes else column.floats()
    rows = values >= 0 if classes else np.isfinite(values)
    if not rows.all():
        part, values = part.select(rows.nonzero()[0]), values[rows]
    if not len(values) or values.min() == values.max():
        return f"the target {show(rule.target)} does not vary"
    if not classes:
        return Labelled(part, Variable(values), None, sampled_rows)
    y, names = Variable.from_codes(values), classes.labels
    if y.levels < len(names):
        names = tuple(names[at] for at in np.unique(values).tolist())
    return Labelled(part, y, classes, sampled_rows, names)
