"""Failed findings as a short table."""

import numbers
from collections import Counter
from collections.abc import Sequence
from typing import Any

from prepchecks.labels import show
from prepchecks.rules.findings import Finding
from prepchecks.wording import beside_limit, figure

_HEADER = ("column", "rule", "measured", "limit", "remedy", "detail")
_ROWS_PER_RULE = 10


def failure_table(failures: Sequence[Finding]) -> list[str]:
    """The lines of a table with the first few failures of each rule, then a count of the rest."""
    counts: Counter[str] = Counter()
    rows: list[tuple[str, ...]] = [_HEADER]
    for finding in failures:
        counts[finding.rule] += 1
        if counts[finding.rule] <= _ROWS_PER_RULE:
            rows.append(_row(finding))
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
    return lines + [
        f"and {count - _ROWS_PER_RULE:,} more under {rule}"
        for rule, count in counts.items()
        if count > _ROWS_PER_RULE
    ]


def _row(finding: Finding) -> tuple[str, ...]:
    column = "(table)" if finding.column is None else show(finding.column)
    shared = finding.without_error()  # a CI log must quote no row
    measured, limit = beside_limit(finding.observed, finding.limit, _cell)
    return column, finding.rule, measured, limit, shared.remedy, shared.statement


def _cell(value: Any, extra: int) -> str:
    if value is None:
        return "-"
    rounded = isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)
    return figure(float(value), extra) if rounded else show(value)
