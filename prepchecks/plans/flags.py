"""The warnings that a plan keeps, so that it can explain a column that it leaves alone."""

from collections.abc import Iterable
from typing import NamedTuple

from prepchecks.labels import Label
from prepchecks.rules.findings import Finding


class Flag(NamedTuple):
    """One rule's warning about one column."""

    column: Label
    rule: str
    reason: str


def flags_of(findings: Iterable[Finding]) -> tuple[Flag, ...]:
    """The warnings about single columns among these findings."""
    return tuple(
        Flag(finding.column, finding.rule, finding.message)
        for finding in findings
        if finding.status == "warned" and finding.column is not None
    )
