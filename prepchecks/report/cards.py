"""A card for each affected column: what happens to it, why, and how to overrule that."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from prepchecks.labels import Label, counted, show
from prepchecks.report.overruling import InPython, InShell, Overrule, Overruler, table_wide
from prepchecks.report.privacy import is_withheld
from prepchecks.report.results import Results, dropped_columns, topic
from prepchecks.report.runs import Run
from prepchecks.rules.base import Rule, Stage
from prepchecks.rules.findings import Explanation, Finding, rules_of
from prepchecks.rules.pictures import ShareOfRows

_WITHHELD = (
    "The details are left out, as they could show values of an excluded or forbidden column."
)


class Effect(IntEnum):
    """What a failure or a warning means for its column, the gravest first."""

    DROPPED = 0
    UNREPAIRED = 1
    LOSES_ROWS = 2
    CHANGED = 3
    WARNED = 4

    @classmethod
    def of(cls, finding: Finding) -> Effect:
        """The effect of one finding."""
        if finding.status == "warned":
            return cls.WARNED
        if finding.repair is None:
            return cls.UNREPAIRED
        if finding.repair.drops:
            return cls.DROPPED
        return cls.LOSES_ROWS if finding.repair.drops_rows else cls.CHANGED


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
    """All the failures and warnings of one column, or those of one rule on the table's rows."""

    name: str
    tone: str
    badge: str
    reasons: list[Reason]
    overrule: Overrule | None


class Cards:
    """Makes the cards of one report. The values of `private` columns stay off them."""

    def __init__(self, results: Results, private: set[Label], run: Run | None) -> None:
        self._fixed, self._private = results.losses is not None, private
        self._n_rows = results.shape[0]
        rules = rules_of(results.findings)
        self._overrulers: dict[int, Overruler] = {
            id(rule): InPython(rule) if run is None else InShell(rule, run.schema)
            for rule in rules
            if rule.can_be_overruled and not (run and run.plan)  # a plan's rules are settled
        }
        self._by_command = run is not None
        # A schema refuses to exclude a column that a rule names, and protects the target anyway.
        self._unexcludable = {None, *(c for r in rules for c in (*(r.named or ()), *r.protected))}
        self._table_wide = table_wide(results)
        self._dropped = dropped_columns(results)

    def card(self, findings: Sequence[Finding]) -> Card:
        """The card for one column's failures and warnings, the gravest first."""
        first = findings[0]
        column, effect = first.column, Effect.of(first)
        reasons = [
            self._reason(finding, any(_same_objection(finding, f) for f in findings[:at]))
            for at, finding in enumerate(findings)
        ]
        if effect is Effect.WARNED:
            tone, badge = "warn", "Warning"
        elif self._fixed and first.repair is not None:
            tone, badge = "edit" if effect is Effect.CHANGED else "fail", first.repair.words.badge
        else:
            tone, badge = "fail", "Failed"
        name = "The table" if column is None else show(column)
        if column is None and all(type(f.evidence.get("n_rows")) is int for f in findings):
            name = counted(sum(finding.evidence["n_rows"] for finding in findings), "row")
            badge = "Dropped" if self._fixed and effect is Effect.LOSES_ROWS else badge
        return Card(name, tone, badge, reasons, self._for_every_rule(first))

    def _for_every_rule(self, first: Finding) -> Overrule | None:
        """The line that keeps a dropped column, or else leaves a failed one alone."""
        column, overruler = first.column, self._overrulers.get(id(first.source))
        if overruler is None or first.status != "failed" or is_withheld(first, self._private):
            return None
        wide = id(first.source) in self._table_wide
        # A forbidden column cannot be kept as a feature.
        if Effect.of(first) is Effect.DROPPED and column not in self._private:
            return overruler.keep(column) if wide or self._by_command else None
        return overruler.exclude(column) if wide and column not in self._unexcludable else None

    def _reason(self, finding: Finding, again: bool) -> Reason:
        """One finding's part of a card. `again` says that its objection is on the card already."""
        explanation, message, overrule = Explanation(_WITHHELD), None, None
        if not is_withheld(finding, self._private):
            explanation = self._explain(finding)
            message = None if finding.source is None else finding.text
            if finding.status == "failed" and id(finding.source) in self._overrulers and not again:
                overrule = self._overrulers[id(finding.source)].by_rule(finding.column)
        elif finding.source is None and finding.observed:
            explanation = Explanation(f"{counted(finding.observed, 'value')} failed. {_WITHHELD}")
        rule, action = finding.rule, self._action(finding)
        heading = "Again, after other repairs" if again and self._fixed else topic(finding)
        return Reason(show(rule), finding.status, heading, explanation, action, message, overrule)

    def _explain(self, finding: Finding) -> Explanation:
        sentence, picture = finding.evidence.explain(finding)
        if isinstance(picture, ShareOfRows):
            picture = picture.among(self._n_rows)
        return Explanation(sentence, picture)

    def _action(self, finding: Finding) -> str:
        if finding.status == "warned":
            return "This is only a warning, and changes nothing."
        if finding.repair is None:
            if self._fixed:  # the fix would have raised if the rule still failed
                return "This rule repairs nothing, but it no longer fails after the other repairs."
            return str((finding.source or Rule).no_repair)
        words = finding.repair.words
        if not self._fixed:
            late = finding.source is not None and finding.source.stage is Stage.CROSS
            return words.proposed + (", unless earlier repairs settle this." if late else ".")
        if "partner" not in finding.evidence:
            return f"{words.done}."
        partner = finding.evidence["partner"]
        outcome = "was later dropped too" if partner in self._dropped else "was kept"
        return f"{words.done}, and {show(partner)} {outcome}."


def _same_objection(first: Finding, second: Finding) -> bool:
    return first.source is second.source and first.topic == second.topic
