"""The text of `plan.explain`: what happens to one column, and why."""

from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, counted, show, suggest
from prepchecks.plans.steps import Decisions, Step, column_actions, columns_read, same_label


def explanation(plan: Decisions, label: Label) -> str:
    """A sentence on the column's fate, and below it a line for each reason."""
    dropped = plan.dropped
    steps = [step for step in plan.steps if _concerns(step, label)]
    warnings = [warning for warning in plan.warnings if same_label(warning.column, label)]
    lines = []
    for step in steps:
        own = same_label(step.action.column, label)
        lines.append(f"{show(step.rule)}: {show(step.text if own else step.reason)}")
        if (partner := step.evidence.get("partner")) in dropped:
            lines.append(f"{show(partner)} was then dropped by {dropped[partner]}")
    if label not in dropped:
        lines += [f"schema: {edit}" for edit in plan.edits.touches(label)]
    fate = _fate(plan, label, changed=bool(lines), n_warnings=len(warnings))
    if label in plan.sources:
        made = columns_read(column_actions(plan.steps))[label]
        lines.append(f"new data must still have it, because {show(made)} depends on it")
    lines += [f"{show(f'{w.rule} warns')}: {show(w.text)}" for w in warnings]
    lines += [
        f"stands in for {show(step.reason)}"
        for step in plan.steps
        if "partner" in step.evidence and step.evidence["partner"] == label
    ]
    return "\n  ".join([f"{show(label)} is {fate}.", *lines])


def _concerns(step: Step, label: Label) -> bool:
    action = step.action
    return label in (action.column, *action.writes, *action.adds, *action.drops)


def _fate(plan: Decisions, label: Label, *, changed: bool, n_warnings: int) -> str:
    dropped, added = plan.dropped, plan.added
    if label in dropped:
        return f"dropped by {dropped[label]}"
    if label in added:
        return f"added by {added[label]}"
    if label in plan.protected:
        return (
            f"{'the target' if label == plan.target else 'excluded'}, so no rule drops or caps it"
        )
    if label not in plan.kept:
        hint = suggest(label, [*plan.kept, *dropped, *plan.protected])
        raise PrepchecksError(f"the plan has no column {label!r}{hint}")
    if n_warnings:
        return f"kept, with {counted(n_warnings, 'warning')}"
    return "kept" if changed else "kept as it is"
