"""Letting the real rules, and Pandera where needed, judge a drafted frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from prepchecks.bridge.native_checks import native_findings
from prepchecks.bridge.preparation import prepare_index, prepare_table
from prepchecks.drafting.draft import Draft
from prepchecks.engines import open_table
from prepchecks.labels import Label, show
from prepchecks.profile import Profile
from prepchecks.rules.base import Scope
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import start_profile
from prepchecks.rules.recipes import Recipe
from prepchecks.strategies.blueprint import Blueprint


@dataclass
class Verdict:
    """What the checks say about a draft. In place of a column, `None` is the whole table.

    Attributes:
        still_passes: Whether the rule or check that is to be broken has not failed.
        faults: Why each column fails, apart from the failure that is wanted.
        to_vary: The faulty columns for which no recipe knows a remedy.
        warned: The columns that would give the user a warning.
    """

    still_passes: bool
    faults: dict[Label, str] = field(default_factory=dict)
    to_vary: set[Label] = field(default_factory=set)
    warned: set[Label] = field(default_factory=set)

    def blame(self, label: Label, reason: str, *, vary: bool) -> None:
        """Record a fault."""
        self.faults.setdefault(label, reason)
        if vary:
            self.to_vary.add(label)


def judge(
    blueprint: Blueprint, draft: Draft, data: Any, check: str | None, *, confirm: bool
) -> Verdict:
    """The rules' verdict on the draft's frame. With `confirm`, Pandera's checks run too.

    `check` names the one of those that is to fail in the edited column, if any is.
    """
    layout, broken = blueprint.layout, blueprint.broken
    verdict = Verdict(still_passes=broken is not None)
    table = open_table(data)
    if getattr(layout.schema, "strict", None) == "filter":
        profile = prepare_table(data, layout).profile
    else:
        profile = start_profile(table, blueprint.placed)
    wanted = broken and (broken.name, "warned" if broken.raise_warning else "failed")
    pairs = list(zip(blueprint.placed, blueprint.recipes, strict=True))
    # The rule to break goes first, because the others do not matter while it passes.
    for placed, recipe in sorted(pairs, key=lambda pair: pair[0].rule != broken):
        rule, scope = placed.rule, placed.scope(profile.table.columns)
        if verdict.still_passes and rule != broken:
            return verdict
        if not (scope.columns or rule.whole_table) or (recipe.cannot_fail(scope) and not confirm):
            continue
        for finding in _findings(recipe, profile, scope, verdict):
            if (rule.name, finding.status) == wanted:
                verdict.still_passes = False
            elif finding.status == "failed":
                verdict.blame(finding.column, _reason(finding), vary=recipe.by_trying)
            elif finding.status == "warned" or (finding.status == "skipped" and scope.named):
                verdict.warned.add(finding.column)
    for label, problem in _against_declarations(draft):
        verdict.blame(label, f"{show(label)}: {problem}", vary=False)
    for _, index in prepare_index(data, layout):
        for placed, _ in index.placed:
            for finding in placed.failures(index.profile):
                verdict.blame(None, _reason(finding), vary=False)
    if confirm and not verdict.faults and not verdict.still_passes:
        verdict.still_passes = check is not None
        for finding in native_findings(layout, table):
            if finding.status != "failed":
                continue
            edited = finding.column in draft.edited or finding.column not in draft.specs
            if finding.rule == check and edited and finding.error is None:
                verdict.still_passes = False
            else:
                verdict.blame(finding.column, _reason(finding), vary=blueprint.by_trying)
    elif check is not None and not verdict.faults:  # no column was edited
        verdict.still_passes = True
    return verdict


def _findings(
    recipe: Recipe[Any], profile: Profile, scope: Scope, verdict: Verdict
) -> list[Finding]:
    """The rule's findings. A user's rule may raise on a dtype that it was not written for."""
    try:
        return list(recipe.rule.judge(profile, scope))
    except Exception as error:
        if not recipe.by_trying:
            raise
        reason = f"{recipe.rule.name} raises {type(error).__name__} ({show(str(error))})"
        verdict.blame(None, reason, vary=True)
        return []


def _reason(finding: Finding) -> str:
    """The failure without its remedy, which is for someone who has the data."""
    where = "" if finding.column is None else f"{show(finding.column)}: "
    error = "" if finding.error is None else f": {show(str(finding.error))}"
    return f"{finding.rule} fails ({where}{finding.statement}{error})"


def _against_declarations(draft: Draft) -> Iterator[tuple[Label, str]]:
    """What Pandera would object to, where that is quick to tell without it."""
    for label, cells in draft.columns.items():
        spec = cells.spec
        if spec.unique or spec.needs_every_value:
            distinct = len(np.unique(cells.values))
            if spec.unique and (distinct < len(cells.values) or cells.missing.sum() > 1):
                yield label, "its values repeat, and it is declared unique"
            elif spec.needs_every_value and distinct < spec.allowed.size:
                yield label, "it lacks a value that unique_values_eq demands"
