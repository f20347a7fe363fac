"""The order of repairs. Each stage works on the output of the one before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from prepchecks.actions import BlankText, Cap, CellAction, DropColumn, RowAction
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label
from prepchecks.plans.steps import cleans
from prepchecks.profile import Profile
from prepchecks.report.results import Loss
from prepchecks.rules.base import Stage
from prepchecks.rules.findings import Finding, grouped
from prepchecks.rules.judging import Placed

_MOST_ROUNDS = 100


@dataclass(frozen=True)
class Progress:
    """A fix so far. It is immutable, so that the fixer can return to an earlier point.

    Attributes:
        cleaned: The table with its cells made readable, and no cap or row drop: the gate's view.
        repaired: The findings whose repairs were made, in order.
        judged: For each rule, by its place in the list, the findings to report.
    """

    profile: Profile
    cleaned: Profile
    protected: frozenset[Label]
    judged: tuple[tuple[Finding, ...], ...]
    repaired: tuple[Finding, ...] = ()
    losses: tuple[Loss, ...] = ()

    def note(self, at: int, findings: Sequence[Finding]) -> Progress:
        """Record a rule's findings, in place of its earlier ones that led to no repair."""
        renewed = {finding.column for finding in findings}
        earlier = [f for f in self.judged[at] if f.repair or f.column not in renewed]
        judged = (*self.judged[:at], (*earlier, *findings), *self.judged[at + 1 :])
        return replace(self, judged=judged)

    def repair(self, findings: Sequence[Finding]) -> Progress:
        """Make one rule's repairs."""
        findings = [finding for finding in findings if finding.repair is not None]
        if not findings:
            return self
        before = self.profile
        actions = [f.repair for f in findings if f.repair and not _idle(f, before)]
        after = before.after(actions)
        cleaning = [a for a in actions if isinstance(a, DropColumn) or cleans(a)]
        in_step = self.cleaned is before and len(cleaning) == len(actions)
        cleaned = after if in_step else self.cleaned.after(cleaning)
        columns = after.table.columns
        if not after.n_rows or (self.protected.issuperset(columns) and _drops_columns(findings)):
            failed = grouped(finding for finding in findings if finding.status == "failed")
            raise PrepchecksError(
                f"the fix would leave no {'feature' if after.n_rows else 'row'}: "
                f"{findings[0].rule} removes the last; relax it or exclude some columns\n"
                + "\n".join(failed)
            )
        lost = len(before.table.columns) - len(columns), before.n_rows - after.n_rows
        losses = (*self.losses, Loss(findings[0].rule, *lost)) if any(lost) else self.losses
        repaired = (*self.repaired, *findings)
        return replace(self, profile=after, cleaned=cleaned, repaired=repaired, losses=losses)


def _idle(finding: Finding, profile: Profile) -> bool:
    if profile.table.partitioned and isinstance(finding.repair, CellAction):
        return False  # a partition may hold text where the frame declares numbers
    return finding.status == "passed" and getattr(finding.source, "idle_if_passed", False)


def _drops_columns(findings: Sequence[Finding]) -> bool:
    return any(isinstance(finding.repair, DropColumn) for finding in findings)


def run_stages(
    profile: Profile,
    rules: Sequence[Placed],
    protected: frozenset[Label],
    coercions: Sequence[Finding],
) -> Progress:
    """Repair the table until no rule with an action fires. `coercions` follow the clean-up."""
    in_turn = sorted(range(len(rules)), key=lambda at: rules[at].rule.turn)
    stage = {s: [at for at in in_turn if rules[at].rule.stage is s] for s in Stage}
    early = stage[Stage.CLEAN] + stage[Stage.COLUMN] + stage[Stage.ROW]
    progress = Progress(profile, profile, protected, ((),) * len(rules))
    progress = _clean(progress, rules, stage[Stage.CLEAN], coercions)
    progress = _in_turn(progress, rules, stage[Stage.COLUMN] + stage[Stage.ROW])
    progress = _outliers(progress, rules, stage[Stage.OUTLIER])
    # Columns that the outlier repairs ruined go now, so that none is kept as another's partner.
    settled = _settle(progress, rules, early)
    while True:
        progress = _in_turn(settled, rules, stage[Stage.CROSS])
        progress = _settle(progress, rules, early + stage[Stage.CROSS])
        since = progress.repaired[len(settled.repaired) :]
        partners = {
            finding.evidence["partner"] for finding in since if "partner" in finding.evidence
        }
        lost = [
            (at, finding)
            for at in early
            for finding in progress.judged[at]
            if isinstance(finding.repair, DropColumn) and finding.column in partners
        ]
        if not lost:
            return _for_new_rows(progress, rules, stage[Stage.ROW])
        for at, finding in lost:  # a partner went after all: drop it first, and choose again
            settled = settled.note(at, [finding]).repair([finding])


def _clean(
    progress: Progress, rules: Sequence[Placed], order: Sequence[int], coercions: Sequence[Finding]
) -> Progress:
    coerced = {finding.column for finding in coercions}
    for at in order:
        findings = [  # the schema says what these columns are to become
            replace(f, repair=replace(f.repair, dtype=None))
            if isinstance(f.repair, BlankText) and f.column in coerced
            else f
            for f in rules[at].judge(progress.profile)
        ]
        progress = progress.note(at, findings).repair(findings)
    _, refused = progress.profile.after_conversions([f.repair for f in coercions if f.repair])
    return progress.repair([finding for finding in coercions if finding.column not in refused])


def _for_new_rows(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    """State the row rules over the columns that are left, since new data may have only those."""
    for at in order:
        latest = next((f.repair for f in reversed(progress.repaired) if f.repair), None)
        if rules[at].rule.repairs:
            findings = rules[at].judge(progress.profile)
            progress = progress.repair([f for f in findings if f.repair != latest])
    return progress


def _in_turn(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    for at in order:
        findings = rules[at].judge(progress.profile)
        progress = progress.note(at, findings).repair(findings)
    return progress


def _outliers(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    """Every rule learns from the same table; then rows go, then cells are blanked, then capped."""
    found = [rules[at].judge(progress.profile) for at in order]
    for at, findings in zip(order, found, strict=True):
        progress = progress.note(at, findings)

    def turn(findings: Sequence[Finding]) -> int:
        action = next((finding.repair for finding in findings if finding.repair), None)
        return 0 if isinstance(action, RowAction) else 2 if isinstance(action, Cap) else 1

    for findings in sorted(found, key=turn):
        progress = progress.repair(findings)
    return progress


def _settle(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    """Judge again whatever a later repair may have disturbed, until nothing fires."""
    again = {
        at: replace(rules[at], rule=frozen)
        for at in order
        if rules[at].rule.repairs and (frozen := rules[at].rule.freeze(progress.judged[at]))
    }
    for _ in range(_MOST_ROUNDS):
        before = progress
        for at, placed in again.items():
            if failures := [f for f in placed.failures(progress.profile) if f.repair]:
                progress = progress.note(at, failures).repair(failures)
        if progress is before:
            return progress
    raise PrepchecksError(
        f"{progress.repaired[-1].rule} still fails after {_MOST_ROUNDS} rounds of its own repair; "
        "a rule that learns from the data has to freeze what it learned"
    )
