"""The order of repairs. Each stage works on the output of the one before."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from prepchecks.actions import Action
from prepchecks.errors import PrepchecksError
from prepchecks.fixer.progress import Progress
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import Stage
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed, announce

_MOST_ROUNDS = 100


def cleaned_first(rules: Sequence[Placed], labels: Collection[Label]) -> set[Label]:
    """The columns whose placeholders have to be blanked before the schema can convert them."""
    cleaners = [placed for placed in rules if placed.rule.placeholders and placed.rule.repairs]
    return {label for placed in cleaners for label in placed.scope(labels).columns}


def run_stages(
    profile: Profile,
    rules: Sequence[Placed],
    protected: frozenset[Label],
    coercions: Sequence[Finding],
) -> Progress:
    """Repair the table until no rule has a repair left. `coercions` follow the clean-up."""
    in_turn = sorted(range(len(rules)), key=lambda at: rules[at].rule.turn)
    stage = {s: [at for at in in_turn if rules[at].rule.stage is s] for s in Stage}
    early = stage[Stage.CLEAN] + stage[Stage.COLUMN] + stage[Stage.ROW]
    progress = Progress(profile, profile, profile, protected, ((),) * len(rules))
    before_repairs = [rules[at] for at in early + stage[Stage.OUTLIER]]
    announce(profile, before_repairs)
    progress = _clean(progress, rules, stage[Stage.CLEAN], coercions)
    announce(progress.profile, before_repairs[len(stage[Stage.CLEAN]) :])
    progress = _in_turn(progress, rules, stage[Stage.COLUMN] + stage[Stage.ROW])
    _look_past_caps(progress, rules, stage[Stage.OUTLIER], early, stage[Stage.CROSS])
    progress = _outliers(progress, rules, stage[Stage.OUTLIER])
    # A column that fails after the outlier repairs is dropped now. Otherwise the rules across
    # columns might keep it, and drop a good column for being similar to it.
    announce(progress.profile, _after_outliers(progress, rules, early, stage[Stage.CROSS]))
    before_cross = _settle(progress, rules, early)
    while True:
        progress = _in_turn(before_cross, rules, stage[Stage.CROSS])
        progress = _settle(progress, rules, early + stage[Stage.CROSS])
        since = progress.repaired[len(before_cross.repaired) :]
        partners = {
            finding.evidence["partner"] for finding in since if "partner" in finding.evidence
        }
        lost = [
            (at, finding)
            for at in early
            for finding in progress.judged[at]
            if finding.repair
            and finding.column in finding.repair.drops
            and finding.column in partners
        ]
        if not lost:
            return _for_new_rows(progress, rules, stage[Stage.ROW])
        for at, finding in lost:  # a partner was dropped later, so drop it first and choose again
            before_cross = before_cross.note(at, [finding]).repair([finding])


def settled_columns(progress: Progress, rules: Sequence[Placed]) -> list[set[Label]]:
    """For each rule, the columns that still fail although its repair has been made.

    For example, flagging missing values leaves them missing. The rule asks no more of that column.
    """
    settled = []
    for placed, findings in zip(rules, progress.judged, strict=True):
        repairs = (finding.repair for finding in findings if finding.repair)
        may_settle = any(action.repeats(action) for action in repairs)
        frozen = placed.rule.freeze(findings) if may_settle else None
        failures = replace(placed, rule=frozen).failures(progress.profile) if frozen else []
        settled.append({f.column for f in failures if f.repair and progress.has_made(f.repair)})
    return settled


def _clean(
    progress: Progress, rules: Sequence[Placed], order: Sequence[int], coercions: Sequence[Finding]
) -> Progress:
    coerced = {finding.column for finding in coercions}
    for at in order:
        findings = [  # the schema says what these columns are to become
            replace(f, repair=f.repair.before_conversion())
            if f.repair and f.column in coerced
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


def _after_outliers(
    progress: Progress, rules: Sequence[Placed], early: Sequence[int], cross: Sequence[int]
) -> Iterator[Placed]:
    """The rules that judge the table once its outliers have been repaired.

    In memory nobody asks for them, and so none is frozen.
    """
    yield from _frozen(progress, rules, early).values()
    yield from (rules[at] for at in cross)


def _look_past_caps(
    progress: Progress,
    rules: Sequence[Placed],
    order: Sequence[int],
    early: Sequence[int],
    cross: Sequence[int],
) -> None:
    """Let the pass that counts the outliers also measure the capped table for the later rules."""
    profile = progress.profile
    announce(profile, [rules[at] for at in order])
    if profile.table.partitioned and len(order) == 1 and not progress.added:
        placed = rules[order[0]]
        if caps := placed.rule.likely_repairs(profile, placed.scope(profile.table.columns)):
            announce(profile.expect_repairs(caps), _after_outliers(progress, rules, early, cross))


def _outliers(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    """Let every rule learn from the same table, and then make the repairs in their turns."""
    found = [rules[at].judge(progress.profile) for at in order]
    for at, findings in zip(order, found, strict=True):
        progress = progress.note(at, findings)

    def turn(findings: Sequence[Finding]) -> int:
        action = next((finding.repair for finding in findings if finding.repair), None)
        return (action or Action).turn

    for findings in sorted(found, key=turn):
        progress = progress.repair(findings)
    return progress


def _frozen(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> dict[int, Placed]:
    """Those of the rules that a later repair may make fail again, with what they have learned."""
    return {
        at: replace(rules[at], rule=frozen)
        for at in order
        if rules[at].rule.repairs and (frozen := rules[at].rule.freeze(progress.judged[at]))
    }


def _settle(progress: Progress, rules: Sequence[Placed], order: Sequence[int]) -> Progress:
    """Judge again whatever a later repair may have disturbed, until no repair is left to make."""
    again = _frozen(progress, rules, order)
    for _ in range(_MOST_ROUNDS):
        before = progress
        announce(progress.profile, again.values())
        for at, placed in again.items():
            failures = placed.failures(progress.profile)
            if failures := [f for f in failures if f.repair and not progress.has_made(f.repair)]:
                progress = progress.note(at, failures).repair(failures)
        if progress is before:
            return progress
    raise PrepchecksError(
        f"{progress.repaired[-1].rule} still fails after {_MOST_ROUNDS} rounds of its own repair; "
        "a rule that learns from the data has to freeze what it learned"
    )
