"""Which columns' values have to stay off the page."""

from prepchecks.labels import Label
from prepchecks.report.results import Results
from prepchecks.rules.findings import Finding


def private_columns(results: Results) -> set[Label]:
    """The excluded columns, those that a rule makes private, and copies of the latter.

    Other rules can still judge one, and their bounds or class names would give its values away.
    """
    findings = [f for f in results.findings if f.source is not None and f.status != "passed"]
    private = {finding.column for finding in findings if finding.source.makes_private}
    copies = {
        finding.column
        for finding in findings
        if finding.source.finds_copies and finding.evidence.get("partner") in private
    }
    return {*results.excluded, *private, *copies} - {None}


def is_withheld(finding: Finding, private: set[Label]) -> bool:
    """Whether the finding's message and numbers could show values of a private column."""
    rule = finding.source
    if rule is None:
        return finding.column in private
    return rule.reveals_values and (finding.column in private or rule.target in private)
