"""Running rules on a table: the one evaluation behind `validate`, `audit` and `fix`."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import pandera
from pandera.errors import SchemaWarning

from prepchecks import errors
from prepchecks.engines.tables import Table
from prepchecks.errors import PrepchecksError, SkippedColumnWarning
from prepchecks.labels import Label, counted, require_columns
from prepchecks.profile import Profile
from prepchecks.progress import report_step
from prepchecks.rules.base import Rule, Scope, Stage
from prepchecks.rules.findings import Finding, grouped, worst_first

# A warning points at the first line outside these folders, which is the user's.
_NOT_THE_CALLER = tuple(
    f"{Path(file).parent}{os.sep}" for file in (errors.__file__, pandera.__file__)
)


@dataclass(frozen=True)
class Placed:
    """A rule and where the schema put it: at frame level, or `attached` to these columns."""

    rule: Rule
    attached: tuple[Label, ...] | None = None

    def check_names(self, labels: Collection[Label]) -> None:
        """Raise unless the table has every column that the rule names."""
        rule = self.rule
        if rule.target is not None:
            require_columns([rule.target], labels, f"{rule.name}: the target")
        elif rule.needs_target:
            rule.give_up("no target is set; pass target= to the rule or to build_schema")
        require_columns(rule.mentioned(), labels, f"{rule.name}: the column")

    def scope(self, labels: Collection[Label]) -> Scope:
        """Where the rule applies among the columns that are left."""
        rule = self.rule
        left_out = rule.left_out
        chosen = labels if rule.named is None else set(rule.named)
        features = [label for label in labels if label in chosen and label not in left_out]
        if self.attached is None:
            return Scope(features, named=rule.named is not None, features=features)
        attached = set(self.attached)
        if rule.across_columns:  # on a column, `columns=` says what to compare it with
            wanted = {*features, *attached} - left_out
            features = [label for label in labels if label in wanted]
        columns = [label for label in features if label in attached]
        return Scope(columns, named=True, attached=True, features=features)

    def judge(self, profile: Profile, *, brief: bool = False) -> list[Finding]:
        """The findings. A skipped column that the user named also gets a warning."""
        scope = replace(self.scope(profile.table.columns), brief=brief)
        findings = self._run(profile, scope)
        if not (scope.columns or scope.named or brief or self.rule.whole_table):
            findings = [self.rule.skip(None, "every column is the target or excluded")]
        if scope.named:
            skipped = [f for f in findings if f.status == "skipped" and f.column is not None]
            _warn(skipped, SkippedColumnWarning)
        return findings

    def failures(self, profile: Profile) -> list[Finding]:
        """Only the failures, for judging a table again."""
        if self._key in profile.passed:
            return []
        findings = self._run(profile, replace(self.scope(profile.table.columns), brief=True))
        return [finding for finding in findings if finding.status == "failed"]

    @cached_property
    def _key(self) -> object:
        return repr(self.rule), self.attached

    def _run(self, profile: Profile, scope: Scope) -> list[Finding]:
        applies = scope.columns or self.rule.whole_table
        report_step(f"{self.rule.name}: judging {counted(len(scope.columns), 'column')}")
        findings = list(self.rule.judge(profile, scope)) if applies else []
        if all(finding.status != "failed" for finding in findings):
            profile.passed.add(self._key)
        return findings


def announce(profile: Profile, rules: Iterable[Placed]) -> None:
    """Let the rules say what they will measure, so that they share passes over partitions."""
    for _ in _announcing(profile, rules):
        pass


def _announcing(profile: Profile, rules: Iterable[Placed]) -> Iterator[object]:
    """Each step lets every rule make its requests for one pass."""
    if not profile.table.partitioned:
        return iter(())
    scopes = [(placed.rule, placed.scope(profile.table.columns)) for placed in rules]
    steps = [rule.announce(profile, scope) for rule, scope in scopes if scope.columns]
    return zip_longest(*steps)


def start_profile(table: Table, rules: Sequence[Placed]) -> Profile:
    """The profile of an input table, once it is known that the rules can run on it."""
    for placed in rules:
        placed.check_names(table.columns)
    profile = Profile(table)
    # Counting the rows takes a pass. A fix gives the rules across columns another table.
    next(_announcing(profile, [p for p in rules if p.rule.stage < Stage.CROSS]), None)
    if not profile.n_rows:
        raise PrepchecksError(
            "the table has no rows, so there is nothing to judge; check the step that produced it"
        )
    return profile


def emit_warnings(findings: Sequence[Finding]) -> None:
    """Give the warnings among the findings as Pandera's `SchemaWarning`."""
    _warn(worst_first(f for f in findings if f.status == "warned"), SchemaWarning)


def _warn(findings: Sequence[Finding], category: type[Warning]) -> None:
    if findings:
        text = "\n".join(grouped(findings, examples=False))
        warnings.warn(text, category, skip_file_prefixes=_NOT_THE_CALLER)
