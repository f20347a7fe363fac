"""A schema as one pytest item for each of its rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

lazy import pytest

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.layout import Layout, map_checks
from prepchecks.errors import PrepchecksError
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import describe
from prepchecks.rules.findings import grouped
from prepchecks.rules.judging import emit_warnings
from prepchecks.testing.allowances import Allow, Allowance, not_allowed, read_allow
from prepchecks.testing.assertions import audited, fail_on, failure_lines, needless_lines
from prepchecks.testing.unchecked import with_unchecked

__tracebackhide__ = True


@dataclass(frozen=True, repr=False)
class RuleTest:
    """One part of a schema, as `each_rule` hands it to a test.

    Attributes:
        name: The id of the test item.
    """

    name: str
    _part: Literal["rule", "pandera", "allow"]
    _schema: Any
    _allowances: Sequence[Allowance]

    def assert_valid(self, frame: Any) -> None:
        """Fail the test unless the frame passes this part; skip it if nothing could be judged."""
        report = audited(frame, self._schema)
        if self._part == "allow":
            fail_on(needless_lines(with_unchecked(report), self._allowances))
            return
        # A rule's schema still declares its columns, for their coercion; another item judges those.
        found = [f for f in report.findings if f.source is not None or self._part == "pandera"]
        findings = not_allowed(found, self._allowances)
        fail_on(failure_lines(findings, report.shape))
        emit_warnings(findings)
        if self._part == "rule" and all(finding.status == "skipped" for finding in found):
            pytest.skip("\n".join(grouped(found)) or f"{self.name} has no column to judge")

    def __repr__(self) -> str:
        return f"<RuleTest {self.name}>"


def each_rule(schema: Any, *, allow: Allow = None) -> list[Any]:
    """Values for `pytest.mark.parametrize`: a `RuleTest` for each rule, with its name as the id.

    Pandera's own checks and dtypes share the item `pandera`. The item `allow` fails when one of
    the exceptions is no longer needed.

    Args:
        schema: Any Pandera schema or model.
        allow: Known exceptions, as in `assert_valid`.

    >>> import pytest, prepchecks as prep
    >>> schema = prep.build_schema(prep.max_nan_share(0.5), prep.not_constant())
    >>> @pytest.mark.parametrize("rule", each_rule(schema))
    ... def test_training_data(train, rule):
    ...     rule.assert_valid(train)
    >>> [item.id for item in each_rule(schema, allow=["site"])]
    ['max_nan_share', 'not_constant', 'allow']
    """
    layout, allowances = Layout(schema), read_allow(allow)
    rules: list[Rule] = []
    for check in (c for part in (*layout.columns.values(), layout.schema) for c in part.checks):
        if isinstance(check, RuleCheck) and check.rule not in rules:  # it can be in many columns
            rules.append(check.rule)
    uses = Counter(rule.name for rule in rules)
    tests = [
        RuleTest(
            rule.name if uses[rule.name] == 1 else describe(rule),
            "rule",
            _with_only(rule, layout.schema),
            allowances,
        )
        for rule in rules
    ]
    if layout.native is not None:
        tests.append(RuleTest("pandera", "pandera", layout.native, allowances))
    if not tests:
        raise PrepchecksError("the schema has no checks, so no test would run; add some")
    if allowances:
        tests.append(RuleTest("allow", "allow", layout.schema, allowances))
    return [pytest.param(test, id=test.name) for test in tests]


def _with_only(rule: Rule, schema: Any) -> Any:
    return map_checks(
        schema, lambda _, c: c if isinstance(c, RuleCheck) and c.rule == rule else None
    )
