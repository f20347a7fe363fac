"""Asserting that a table passes its schema."""

from collections.abc import Sequence
from typing import Any

from prepchecks.auditing import audit
from prepchecks.errors import PrepchecksError
from prepchecks.labels import counted, table_size
from prepchecks.report.report import Report
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import emit_warnings
from prepchecks.testing.allowances import Allow, Allowance, needless, not_allowed, read_allow
from prepchecks.testing.failures import failure_table
from prepchecks.testing.unchecked import with_unchecked

# These keep the module's frames out of the tracebacks of pytest and of unittest.
__tracebackhide__ = True
__unittest = True


def assert_valid(frame: Any, schema: Any, *, allow: Allow = None) -> None:
    """Raise `AssertionError`, with a table of the failures, unless the frame passes the schema.

    A rule that could judge none of its columns fails too. One of the preset's gives a warning.

    Args:
        frame: Anything that `audit` takes.
        schema: Any Pandera schema or model.
        allow: Known exceptions: `{rule: columns}`, or a list of columns that may fail any rule.
            `{rule: {column: ceiling}}` accepts a measured value only up to the ceiling. An
            exception that is no longer needed fails the assertion too.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
    >>> schema = prep.build_schema(prep.max_nan_share(0.5))
    >>> assert_valid(table, schema, allow={"max_nan_share": ["a"]})
    >>> assert_valid(table, schema)
    Traceback (most recent call last):
    AssertionError: 1 failure in a table of 4 rows, 2 columns
    column  rule           measured  limit  remedy                detail
    a       max_nan_share  0.75      0.5    fix drops the column  75% missing (3 of 4), limit 50%
    """
    allowances = read_allow(allow)
    report = with_unchecked(audited(frame, schema))
    findings = not_allowed(report.findings, allowances)
    fail_on(failure_lines(findings, report.shape) + needless_lines(report, allowances))
    emit_warnings(findings)


def audited(frame: Any, schema: Any) -> Report:
    """`audit`, whose errors point at the test that called us."""
    try:
        return audit(frame, schema)
    except PrepchecksError as error:
        raise error.with_traceback(None) from None


def failure_lines(findings: Sequence[Finding], shape: tuple[int, int]) -> list[str]:
    """The part of a message about the failures, if there are any."""
    failures = [finding for finding in findings if finding.status == "failed"]
    if not failures:
        return []
    size = table_size(shape)
    return [f"{counted(len(failures), 'failure')} in a table of {size}", *failure_table(failures)]


def needless_lines(report: Report, allowances: Sequence[Allowance]) -> list[str]:
    """The part of a message about exceptions that are not needed, if there are any."""
    lines = needless(report.findings, allowances)
    if not lines:
        return []
    total = counted(len(lines), "needless exception")
    return [f"{total}, to remove from allow", *(f"  {line}" for line in lines)]


def fail_on(lines: Sequence[str]) -> None:
    """Fail the test if there is anything to say."""
    if lines:
        raise AssertionError("\n".join(lines))
