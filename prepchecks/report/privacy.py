"""Which columns' values have to stay off the page."""

from collections.abc import Iterable

from prepchecks.labels import Label
from prepchecks.report.report import Report
from prepchecks.rules.base import Rule
from prepchecks.rules.findings import Finding

_FORBIDDEN = "forbidden_columns"
_VALUE_FREE = {_FORBIDDEN, "max_nan_share", "not_constant", "no_duplicate_columns"}


def rules_of(findings: Iterable[Finding]) -> list[Rule]:
    """The rules behind these findings, each once."""
    return list({id(f.source): f.source for f in findings if f.source is not None}.values())


def private_columns(report: Report) -> set[Label]:
    """The excluded and the forbidden columns, and copies of the forbidden ones.

    Other rules can still judge one, and their bounds or class names would give its values away.
    """
    findings = report.findings
    forbidden = {f.column for f in findings if f.rule == _FORBIDDEN and f.status != "passed"}
    copies = {
        finding.column
        for finding in findings
        if finding.rule == "no_duplicate_columns" and finding.evidence.get("partner") in forbidden
    }
    return {*report.excluded, *forbidden, *copies} - {None}


def is_withheld(finding: Finding, private: set[Label]) -> bool:
    """Whether the finding's message and numbers could show values of a private column."""
    if finding.rule in _VALUE_FREE and finding.source is not None:
        return False
    return finding.column in private or getattr(finding.source, "target", None) in private


def wording(finding: Finding) -> str:
    """The finding's message without the column's name, and without the text of an exception."""
    return finding.without_error().text
