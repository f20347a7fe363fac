"""What a plan holds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from prepchecks.actions import Action
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.bridge.layout import Layout
from prepchecks.engines.base import Kind
from prepchecks.gate.contract import Contract
from prepchecks.gate.deferred import DeferredHistory
from prepchecks.gate.history import History
from prepchecks.gate.version_1 import Baseline
from prepchecks.labels import Label, show
from prepchecks.rules.findings import Finding

_ROW_VALUES = {"examples", "least", "most"}


class ColumnWarning(NamedTuple):
    """One rule's warning about one column, which a plan keeps in order to explain that column."""

    column: Label
    rule: str
    text: str


def same_label(first: Label, second: Label) -> bool:
    """Whether two labels are the same. NaN can be a label, and does not equal itself."""
    return first == second or first is second


def column_warnings(findings: Iterable[Finding]) -> tuple[ColumnWarning, ...]:
    """The warnings about single columns among these findings."""
    return tuple(
        ColumnWarning(finding.column, finding.rule, finding.text)
        for finding in findings
        if finding.status == "warned" and finding.column is not None
    )


@dataclass(frozen=True)
class Step:
    """One action, with the rule that called for it, its reason and its numbers.

    Attributes:
        text: The reason, without the name of the action's column.
        about_column: Whether the reason is about that column, and not about the whole table.
    """

    action: Action
    rule: str
    text: str
    observed: Any = None
    limit: Any = None
    evidence: Mapping[str, Any] = field(default_factory=dict)
    about_column: bool = True

    @property
    def reason(self) -> str:
        """The message of the finding that called for the action."""
        return f"{show(self.action.column)}: {self.text}" if self.about_column else self.text

    @classmethod
    def of(cls, finding: Finding) -> Step:
        """The step for a finding's repair. Values of single rows stay out of plans."""
        assert finding.repair is not None
        evidence = {key: value for key, value in finding.evidence.items() if key not in _ROW_VALUES}
        own = finding.column is not None and same_label(finding.column, finding.repair.column)
        text = finding.text if own else finding.message
        return cls(
            finding.repair, finding.rule, text, finding.observed, finding.limit, evidence, own
        )


@dataclass(frozen=True)
class Decisions:
    """The content of a plan.

    Attributes:
        steps: The repairs, in order.
        kept: The features that are left, each with what it holds once repaired.
        past: The `inputs` before any cap or row drop, for the gate. `history` gives it.
        target: The target, if there is one.
        protected: The target and the other columns that are not features.
        warnings: What the rules warned of, for `explain`. They change no data.
        edits: What the schema itself does to the frame, before and after the steps.
        sources: The dropped columns that new data must still have, because a kept column is
            made or filled from them. Each comes with what it holds.
        contract: What the schema demands of any later batch.
        baselines: What a plan of format version 1 has in place of `past`.
        reading: How the command read the training file, in plain values.
    """

    steps: tuple[Step, ...]
    kept: Mapping[Label, Kind]
    past: DeferredHistory
    target: Label = None
    protected: tuple[Label, ...] = ()
    warnings: tuple[ColumnWarning, ...] = ()
    edits: FrameEdits = field(default=FrameEdits(), compare=False)
    sources: Mapping[Label, Kind] = field(default_factory=dict)
    contract: Contract = field(default=Contract(), compare=False)
    baselines: Mapping[Label, Baseline] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def history(self) -> History:
        """The summary of the training data."""
        return self.past.get()

    @property
    def added(self) -> dict[Label, str]:
        """Each added column, with the name of the rule that added it."""
        return {label: step.rule for step in self.steps for label in step.action.adds}

    @property
    def dropped(self) -> dict[Label, str]:
        """Each dropped column, with the name of the rule that dropped it."""
        return {label: step.rule for step in self.steps for label in step.action.drops}

    @property
    def inputs(self) -> dict[Label, Kind]:
        """The features that new data must have, each with what it holds."""
        added = self.added
        return {c: kind for c, kind in {**self.kept, **self.sources}.items() if c not in added}


def column_actions(steps: Sequence[Step]) -> list[Action]:
    """The actions that decide the columns of the output.

    That leaves out those that drop rows, and those whose work is dropped before anything reads it.
    """
    unused: set[Label] = set()
    needed = []
    for action in (step.action for step in reversed(steps)):
        made = (*action.writes, *action.adds)
        if action.drops_rows or (made and not action.drops and unused.issuperset(made)):
            continue
        if made:
            unused.difference_update(action.reads)
        unused.update(label for label in action.drops if not made or label not in action.reads)
        needed.append(action)
    return needed[::-1]


def columns_read(actions: Iterable[Action]) -> dict[Label, Label]:
    """Each column from which these actions make or fill another, with one such other column."""
    return {
        label: made
        for action in actions
        for made in (*action.writes, *action.adds)
        for label in action.reads
        if label != made
    }


def contract_for(
    layout: Layout, labels: Collection[Label], steps: Sequence[Step], target: Label
) -> Contract:
    """The schema's contract. A batch may lack values of the target, and those that a step fills."""
    actions = (step.action for step in steps)
    filled = {c for a in actions if not (a.cleans or a.bounds or a.keeps_gaps) for c in a.writes}
    return Contract.of(layout, labels, filled if target is None else {*filled, target})
