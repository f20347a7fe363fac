"""Known exceptions to a schema: what they cover, and which are no longer needed."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label, show, suggest
from prepchecks.rules.base import Labels, as_labels
from prepchecks.rules.findings import Finding

__tracebackhide__ = True

Allow = Mapping[str, Labels | Mapping[Label, float | None]] | Labels

_FORMS = (
    "allow takes {rule: columns}, {rule: {column: ceiling}}, or a list of columns that may fail "
    "any rule"
)


@dataclass(frozen=True)
class Allowance:
    """One known exception. A `rule` of `None` is any rule; a `column` of `None` is the table.

    Attributes:
        ceiling: The worst measured value that it accepts; `None` for any.
    """

    rule: str | None
    column: Label
    ceiling: float | None = field(default=None, compare=False)

    def __str__(self) -> str:
        column = "the whole table" if self.column is None else show(self.column)
        return column if self.rule is None else f"{column} under {show(self.rule)}"


def read_allow(allow: Allow) -> list[Allowance]:
    """The exceptions in an `allow` argument."""
    try:
        if not isinstance(allow, Mapping):
            return [Allowance(None, column) for column in as_labels(allow)]
        if all(isinstance(rule, str) for rule in allow):
            return [each for rule, columns in allow.items() for each in _under(rule, columns)]
    except TypeError:
        pass
    raise ParameterError(f"{_FORMS}; give rules by name and columns by label")


def _under(rule: str, columns: Any) -> list[Allowance]:
    if not isinstance(columns, Mapping):
        return [Allowance(rule, c) for c in ([None] if columns is None else as_labels(columns))]
    found = [Allowance(rule, as_label(column), ceiling) for column, ceiling in columns.items()]
    for each in found:
        if each.ceiling is not None and not _is_number(each.ceiling):
            raise ParameterError(f"the ceiling of {each} must be a number, got {each.ceiling!r}")
    return found


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


def _covering(finding: Finding) -> tuple[Allowance, Allowance]:
    return Allowance(finding.rule, finding.column), Allowance(None, finding.column)


def not_allowed(findings: Iterable[Finding], allowances: Iterable[Allowance]) -> list[Finding]:
    """The findings that no exception covers. One that is past its ceiling is a failure."""
    ceilings = {allowance: allowance.ceiling for allowance in allowances}
    left = []
    for finding in findings:
        allowance = next((each for each in _covering(finding) if each in ceilings), None)
        if allowance is None:
            left.append(finding)
        elif (ceiling := ceilings[allowance]) is not None and (why := _past(finding, ceiling)):
            left.append(replace(finding, status="failed", limit=ceiling, remedy=why))
    return left


def _past(finding: Finding, ceiling: float) -> str | None:
    """The remedy for a failure or a warning that the ceiling does not accept."""
    observed, limit = finding.observed, finding.limit
    if finding.status not in ("failed", "warned"):
        return None
    if not _is_number(observed):
        return "nothing was measured to hold against the ceiling in allow"
    # Where a rule fails values under its limit, as with too few rows, lower is worse.
    if _is_number(limit) and observed < limit:
        accepted = ceiling <= observed
    else:
        accepted = observed <= ceiling
    return None if accepted else "worse than allow accepts"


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
