"""Known exceptions to a schema: what they cover, and which are no longer needed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from prepchecks.errors import ParameterError
from prepchecks.labels import Label, show, suggest
from prepchecks.rules.base import Labels, as_labels
from prepchecks.rules.findings import Finding

__tracebackhide__ = True

Allow = Mapping[str, Labels] | Labels

_FORMS = "allow takes {rule: columns}, or a list of columns that may fail any rule"


class Allowance(NamedTuple):
    """One known exception. A `rule` of `None` is any rule; a `column` of `None` is the table."""

    rule: str | None
    column: Label

    def __str__(self) -> str:
        column = "the whole table" if self.column is None else show(self.column)
        return column if self.rule is None else f"{column} under {show(self.rule)}"


def read_allow(allow: Allow) -> list[Allowance]:
    """The exceptions in an `allow` argument."""
    try:
        if not isinstance(allow, Mapping):
            return [Allowance(None, column) for column in as_labels(allow)]
        if all(isinstance(rule, str) for rule in allow):
            return [
                Allowance(rule, column)
                for rule, columns in allow.items()
                for column in ([None] if columns is None else as_labels(columns))
            ]
    except TypeError:
        pass
    raise ParameterError(f"{_FORMS}; give rules by name and columns by label")


def _covering(finding: Finding) -> tuple[Allowance, Allowance]:
    return Allowance(finding.rule, finding.column), Allowance(None, finding.column)


def not_allowed(findings: Iterable[Finding], allowances: Iterable[Allowance]) -> list[Finding]:
    """The findings that no exception covers."""
    allowed = set(allowances)
    return [finding for finding in findings if allowed.isdisjoint(_covering(finding))]


def needless(findings: Sequence[Finding], allowances: Iterable[Allowance]) -> list[str]:
    """A line for each exception that covers no failure and no warning."""
    covered: dict[Allowance, list[Finding]] = {}
    for finding in findings:
        for allowance in _covering(finding):
            covered.setdefault(allowance, []).append(finding)
    return [
        f"{allowance}: {_why(allowance, covered.get(allowance, []), findings)}"
        for allowance in allowances
        if not any(f.status in ("failed", "warned") for f in covered.get(allowance, []))
    ]


def _why(allowance: Allowance, covered: Sequence[Finding], findings: Sequence[Finding]) -> str:
    if covered and allowance.rule is not None:
        detail = covered[0].text
        return f"passes now, {detail}" if covered[0].status == "passed" else detail
    if covered:
        return "fails no rule now"
    # Pandera's own checks report only failures, so a name without findings may yet be right.
    rules, columns = {f.rule for f in findings}, {f.column for f in findings} - {None}
    if allowance.rule is not None and allowance.rule not in rules:
        hint = f" ({_FORMS})" if allowance.rule in columns else suggest(allowance.rule, rules)
        return f"no check of that name fails{hint}"
    parts = allowance.column if isinstance(allowance.column, tuple) else [allowance.column]
    if not rules.isdisjoint(parts):
        return f"no column of that name fails ({_FORMS})"
    hint = "" if allowance.column in columns else suggest(allowance.column, columns)
    return f"no such failure{hint}"
