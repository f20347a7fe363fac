"""The data of a report, which its text and its page are both made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from prepchecks.labels import Label
from prepchecks.rules.findings import Finding, unchecked


class Loss(NamedTuple):
    """The columns and rows that one rule's repairs removed."""

    rule: str
    columns: int
    rows: int


@dataclass(frozen=True, repr=False)
class Results:
    """The findings of an audit or a fix. `Report` describes the fields."""

    findings: tuple[Finding, ...]
    shape: tuple[int, int]
    losses: tuple[Loss, ...] | None = None
    excluded: tuple[Label, ...] = ()
    passed_over: tuple[Label, ...] = ()
    supplied: tuple[Label, ...] = ()
    defaulted: tuple[Label, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether nothing failed. Warnings and skipped columns do not count."""
        return all(finding.status != "failed" for finding in self.findings)

    @property
    def unchecked(self) -> tuple[str, ...]:
        """The names of the rules that could judge none of their columns."""
        return tuple(dict.fromkeys(skipped[0].rule for skipped in unchecked(self.findings)))


def shape_after(results: Results) -> tuple[int, int]:
    """The rows and the columns that a fix left."""
    (rows, columns), losses = results.shape, results.losses or ()
    return rows - sum(loss.rows for loss in losses), columns - sum(loss.columns for loss in losses)


def dropped_columns(results: Results) -> set[Label]:
    """The columns that a fix dropped, or that an audit proposes to drop."""
    return {label for f in results.findings if f.repair for label in f.repair.drops}


def added_columns(results: Results) -> set[Label]:
    """The columns that a fix added."""
    return {label for f in results.findings if f.repair for label in f.repair.adds}


def changed_columns(findings: Iterable[Finding]) -> set[Label]:
    """The columns whose values are changed by the repairs of these findings' failures."""
    return {c for f in findings if f.status == "failed" and f.repair for c in f.repair.writes}


def is_undeclared(finding: Finding) -> bool:
    """Whether the schema itself drops the column, as it does with `strict="filter"`."""
    return finding.source is None and finding.repair is not None and bool(finding.repair.drops)


def topic(finding: Finding) -> str:
    """The heading that the page puts a finding under."""
    return "Not declared in the schema" if is_undeclared(finding) else finding.topic
