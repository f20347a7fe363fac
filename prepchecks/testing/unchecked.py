"""Rules that could judge no column, as findings that a test cannot overlook."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from prepchecks.bridge.checks import RuleCheck
from prepchecks.labels import show_some
from prepchecks.report.report import Report
from prepchecks.rules.calls import describe
from prepchecks.rules.findings import Finding, Status, rules_of, unchecked
from prepchecks.schemas.preset import recommended_schema

_REASONS_SHOWN = 3


def with_unchecked(report: Report) -> Report:
    """The report with a finding on the whole table for each rule that judged no column.

    That is a failure if the user chose the rule, and a warning if it came with the preset or
    can only warn. A rule with `optional=True` may be skipped, and adds no finding.
    """
    groups = unchecked(report.findings)
    preset = _preset_rules(report) if groups else ()
    added = [
        _objection(skipped, preset)
        for skipped in groups
        if not getattr(skipped[0].source, "optional", False)
    ]
    return replace(report, findings=(*report.findings, *added))


@cache
def _recommended() -> frozenset[str]:
    return frozenset(
        describe(check.rule)
        for check in recommended_schema().checks
        if isinstance(check, RuleCheck)
    )


def _preset_rules(report: Report) -> Collection[str]:
    """The preset's rules, if the report has most of them.

    The preset leaves no mark on its rules, and it may have been saved, edited or frozen by a fix.
    """
    shared = _recommended() & set(map(describe, rules_of(report.findings)))
    return shared if 2 * len(shared) > len(_recommended()) else ()


def _objection(skipped: Sequence[Finding], preset: Collection[str]) -> Finding:
    rule = skipped[0].source
    status: Status = "warned" if rule.raise_warning or describe(rule) in preset else "failed"
    remedy = f"correct the data, or allow={{{rule.name!r}: None}}"
    statement = f"could judge no column: {_reasons(skipped)}"
    return Finding(rule.name, None, status, statement=statement, remedy=remedy, source=rule)


def _reasons(skipped: Sequence[Finding]) -> str:
    """The first few reasons for skipping, each after its columns."""
    columns: dict[str, list[object]] = {}
    for finding in skipped:
        labels = columns.setdefault(finding.statement, [])
        labels += [] if finding.column is None else [finding.column]
    reasons = [
        f"{show_some(labels, 3)}: {reason}" if labels else reason
        for reason, labels in columns.items()
    ]
    return "; ".join(reasons[:_REASONS_SHOWN])
