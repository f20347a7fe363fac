"""What a plan holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from prepchecks.actions import Action, Bounded, CellAction
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.engines.base import Kind
from prepchecks.labels import Label
from prepchecks.plans.flags import Flag
from prepchecks.rules.findings import Finding
from prepchecks.stats.baseline import Baseline

_ROW_VALUES = {"examples", "least", "most"}


def cleans(action: Action) -> bool:
    """Whether an action makes raw cells readable, as opposed to changing what they say."""
    return isinstance(action, CellAction) and not isinstance(action, Bounded)


@dataclass(frozen=True)
class Step:
    """One action, with the rule that called for it, its reason and its numbers."""

    action: Action
    rule: str
    reason: str
    observed: Any = None
    limit: Any = None
    evidence: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, finding: Finding) -> Step:
        """The step for a finding's repair. Values of single rows stay out of plans."""
        assert finding.repair is not None
        evidence = {key: value for key, value in finding.evidence.items() if key not in _ROW_VALUES}
        return cls(
            finding.repair, finding.rule, finding.message, finding.observed, finding.limit, evidence
        )


@dataclass(frozen=True)
class Decisions:
    """The content of a plan.

    Attributes:
        steps: The repairs, in order.
        kept: The features that are left, each with what it holds once repaired.
        baselines: What each of those looked like before any cap or row drop.
        target: The target, if there is one.
        protected: The target and the other columns that are not features.
        warnings: What the rules warned of, for `explain`. They change no data.
        edits: What the schema itself does to the frame, before and after the steps.
    """

    steps: tuple[Step, ...]
    kept: Mapping[Label, Kind]
    baselines: Mapping[Label, Baseline]
    target: Label = None
    protected: tuple[Label, ...] = ()
    warnings: tuple[Flag, ...] = ()
    edits: FrameEdits = field(default=FrameEdits(), compare=False)
