"""The state of a fix: the table so far, what the rules found, and the repairs that were made."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from prepchecks.actions import Action, DropColumn
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, show
from prepchecks.plans.steps import columns_read
from prepchecks.profile import Profile
from prepchecks.report.results import Loss
from prepchecks.rules.findings import Finding, grouped


@dataclass(frozen=True)
class Progress:
    """A fix so far. It is immutable, so that the fixer can return to an earlier point.

    Attributes:
        output: The table after the repairs.
        profile: The same without the added columns, which is what the rules judge.
        cleaned: The table with only its cells made readable, which is what the gate will see.
        judged: For each rule, by its place in the list, the findings to report.
        repaired: The findings whose repairs were made, in order.
        added: The columns that the repairs added.
        sources: The columns from which a repair made or filled another.
    """

    output: Profile
    profile: Profile
    cleaned: Profile
    protected: frozenset[Label]
    judged: tuple[tuple[Finding, ...], ...]
    repaired: tuple[Finding, ...] = ()
    losses: tuple[Loss, ...] = ()
    added: tuple[Label, ...] = ()
    sources: frozenset[Label] = frozenset()

    def note(self, at: int, findings: Sequence[Finding]) -> Progress:
        """Record a rule's findings, in place of its earlier ones that led to no repair."""
        renewed = {finding.column for finding in findings}
        earlier = [f for f in self.judged[at] if f.repair or f.column not in renewed]
        judged = (*self.judged[:at], (*earlier, *findings), *self.judged[at + 1 :])
        return replace(self, judged=judged)

    def repair(self, findings: Sequence[Finding]) -> Progress:
        """Make one rule's repairs. A column that two rules ask for is added once."""
        findings = [
            f for f in findings if f.repair and not (f.repair.adds and self.has_made(f.repair))
        ]
        if not findings:
            return self
        before = self.output
        actions = [f.repair for f in findings if f.repair and not _can_wait(f, before)]
        read = columns_read(actions)
        _require_sources(findings[0].rule, read, before, actions)
        after = before.after(actions)
        if not after.n_rows or (
            self.protected.issuperset(after.table.columns) and any(a.drops for a in actions)
        ):
            failed = grouped(finding for finding in findings if finding.status == "failed")
            raise PrepchecksError(
                f"the fix would leave no {'feature' if after.n_rows else 'row'}: "
                f"{findings[0].rule} removes the last; relax it or exclude some columns\n"
                + "\n".join(failed)
            )
        added = (*self.added, *(label for action in actions for label in action.adds))
        sources = self.sources.union(read)
        cleaning = [action for action in actions if action.cleans or _only_drops(action, sources)]
        in_step = self.cleaned is before and len(cleaning) == len(actions)
        lost = len(before.table.columns) - len(after.table.columns), before.n_rows - after.n_rows
        return replace(
            self,
            output=after,
            profile=after.after([DropColumn(label) for label in added]),
            cleaned=after if in_step else self.cleaned.after(cleaning),
            repaired=(*self.repaired, *findings),
            losses=(*self.losses, Loss(findings[0].rule, *lost)) if any(lost) else self.losses,
            added=added,
            sources=sources,
        )

    def has_made(self, action: Action) -> bool:
        """Whether this repair has been made, and making it again could not help.

        A later edit can undo a repair, as when blanking outliers makes new missing values. No edit
        undoes the adding of a column.
        """
        for at, earlier in reversed(self._actions_on.get(action.column, ())):
            if action.repeats(earlier):
                later = (f.repair for f in self.repaired[at + 1 :] if f.repair)
                return bool(action.adds) or not any(action.column in a.writes for a in later)
        return False

    @cached_property
    def _actions_on(self) -> dict[Label, list[tuple[int, Action]]]:
        """For each column, the repairs that were made to it, with their places in `repaired`."""
        found: dict[Label, list[tuple[int, Action]]] = {}
        for at, finding in enumerate(self.repaired):
            if finding.repair:
                found.setdefault(finding.repair.column, []).append((at, finding.repair))
        return found


def _require_sources(
    rule: str, read: Mapping[Label, Label], profile: Profile, actions: Sequence[Action]
) -> None:
    """Raise if a repair lacks a column that it reads, since it would silently do nothing."""
    for label, made in read.items():
        if label not in profile.table.columns and all(label not in a.adds for a in actions):
            raise PrepchecksError(
                f"{rule}: the repair of {show(made)} reads {show(label)}, which is not in the "
                "table or has been dropped; correct the name, or keep that column"
            )


def _only_drops(action: Action, needed: Collection[Label]) -> bool:
    """Whether the action does nothing but drop columns that new data need not have."""
    if not action.drops or action.writes or action.adds:
        return False
    return not any(label in needed for label in action.drops)


def _can_wait(finding: Finding, profile: Profile) -> bool:
    """Whether the repair is only for new data, because it would not change this table."""
    assert finding.repair is not None
    if finding.repair.adds or (profile.table.partitioned and finding.repair.writes):
        return False  # a partition may hold text where the frame declares numbers
    return finding.status == "passed" and getattr(finding.source, "idle_if_passed", False)
