"""A card for each affected column: what happens to it, why, and how to overrule that."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from prepchecks.actions import DropColumn, RowAction
from prepchecks.gate.rule import BatchGate
from prepchecks.labels import Label, counted, show
from prepchecks.report.explaining import Explainer
from prepchecks.report.overruling import Overrule, Overruler, table_wide
from prepchecks.report.privacy import is_withheld, rules_of, wording
from prepchecks.report.report import Report
from prepchecks.report.vocabulary import deed, topic
from prepchecks.rules.base import Stage
from prepchecks.rules.findings import Explanation, Finding

_WITHHELD = (
    "The details are left out, as they could show values of an excluded or forbidden column."
)


class Fate(IntEnum):
    """What a failure or a warning means for its column, the gravest first."""

    DROPPED = 0
    UNREPAIRED = 1
    LOSES_ROWS = 2
    CHANGED = 3
    WARNED = 4

    @classmethod
    def of(cls, finding: Finding) -> Fate:
        """The fate that one finding brings."""
        if finding.status == "warned":
            return cls.WARNED
        if finding.repair is None:
            return cls.UNREPAIRED
        if isinstance(finding.repair, DropColumn):
            return cls.DROPPED
        return cls.LOSES_ROWS if isinstance(finding.repair, RowAction) else cls.CHANGED


class Reason(NamedTuple):
    """One finding on a card."""

    rule: str
    status: str
    topic: str
    explanation: Explanation
    action: str
    message: str | None
    overrule: Overrule | None


class Card(NamedTuple):
    """Everything that the rules hold against one column, or against the table's rows."""

    name: str
    tone: str
    badge: str
    reasons: list[Reason]
    overrule: Overrule | None


class Cards:
    """Makes the cards of one report. The values of `private` columns stay off them."""

    def __init__(self, report: Report, private: set[Label]) -> None:
        self._fixed, self._private = report.losses is not None, private
        self._explainer = Explainer(report)
        rules = rules_of(report.findings)
        # The batch gate decides nothing that could be overruled: it only describes a batch.
        self._overrulers = {id(r): Overruler(r) for r in rules if not isinstance(r, BatchGate)}
        # A schema refuses to exclude a column that a rule names, and protects the target anyway.
        self._unexcludable = {None, *(c for r in rules for c in (*(r.named or ()), *r.protected))}
        self._table_wide = table_wide(report)
        self._dropped = {f.column for f in report.findings if isinstance(f.repair, DropColumn)}

    def card(self, findings: Sequence[Finding]) -> Card:
        """The card for one column's failures and warnings, the gravest first."""
        first = findings[0]
        column, fate = first.column, Fate.of(first)
        reasons = [
            self._reason(finding, any(finding.source is f.source for f in findings[:at]))
            for at, finding in enumerate(findings)
        ]
        overrule = None
        excludable = id(first.source) in self._table_wide and column not in self._unexcludable
        if reasons[0].overrule and excludable:
            overrule = self._overrulers[id(first.source)].by_schema(column)
        if fate is Fate.WARNED:
            tone, badge = "warn", "Warning"
        elif self._fixed and fate is not Fate.UNREPAIRED:
            tone, badge = "edit" if fate is Fate.CHANGED else "fail", deed(first).badge
        else:
            tone, badge = "fail", "Failed"
        name = "The table" if column is None else show(column)
        if column is None and all(type(f.evidence.get("n_rows")) is int for f in findings):
            name = counted(sum(finding.evidence["n_rows"] for finding in findings), "row")
            badge = "Dropped" if self._fixed and fate is Fate.LOSES_ROWS else badge
        return Card(name, tone, badge, reasons, overrule)

    def _reason(self, finding: Finding, again: bool) -> Reason:
        """With `again`, the finding's rule has already given a reason on this card."""
        explanation, message, overrule = Explanation(_WITHHELD), None, None
        if not is_withheld(finding, self._private):
            explanation = self._explainer.explain(finding)
            message = None if finding.source is None else wording(finding)
            if finding.status == "failed" and id(finding.source) in self._overrulers and not again:
                overrule = self._overrulers[id(finding.source)].by_rule(finding.column)
        elif finding.source is None and finding.observed:
            explanation = Explanation(f"{counted(finding.observed, 'value')} failed. {_WITHHELD}")
        rule, action = finding.rule, self._action(finding)
        heading = "Again, after other repairs" if again and self._fixed else topic(rule)
        return Reason(show(rule), finding.status, heading, explanation, action, message, overrule)

    def _action(self, finding: Finding) -> str:
        if finding.status == "warned":
            return "This is only a warning, and changes nothing."
        if finding.repair is None:
            if self._fixed:  # or the fix would have raised
                return "This rule repairs nothing, but it no longer fails after the other repairs."
            if isinstance(finding.source, BatchGate):
                return "Check the batch's source."
            return "There is no automatic repair."
        if not self._fixed:
            late = finding.source is not None and finding.source.stage is Stage.CROSS
            return deed(finding).proposed + (
                ", unless earlier repairs settle this." if late else "."
            )
        if "partner" not in finding.evidence:
            return f"{deed(finding).done}."
        partner = finding.evidence["partner"]
        fate = "was later dropped too" if partner in self._dropped else "was kept"
        return f"{deed(finding).done}, and {show(partner)} {fate}."
