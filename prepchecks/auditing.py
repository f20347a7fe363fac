"""Judging a table without changing it."""

from typing import Any

from prepchecks.bridge.layout import Layout
from prepchecks.bridge.native_checks import native_findings
from prepchecks.bridge.preparation import prepare_index, prepare_table
from prepchecks.report.report import Report
from prepchecks.rules.judging import announce


def audit(data: Any, schema: Any) -> Report:
    """Judge every check on the data as it is. Bad data is a finding, not an exception.

    Args:
        data: The frame, or a series for a `SeriesSchema`.
        schema: Any Pandera schema or model. Failures of Pandera's own checks are findings too.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"a": [7, 7, 7], "b": [1, 2, 3]})
    >>> report = prep.audit(table, prep.build_schema(prep.not_constant()))
    >>> report.passed, report.to_frame()["status"].tolist()
    (False, ['failed', 'passed'])
    """
    layout = Layout(schema)
    prepared = prepare_table(data, layout)
    findings = native_findings(layout, prepared.given)
    for part in (prepared, *(index for _, index in prepare_index(prepared.data, layout))):
        announce(part.profile, [placed for placed, _ in part.placed])
        for placed, _ in part.placed:
            findings += placed.judge(part.profile)
    shape = (prepared.profile.n_rows, len(prepared.source.columns))
    labels = prepared.source.columns
    checked = {f.column for f in findings if f.status != "skipped" or f.evidence.checked_in_part}
    checked.update(label for key in layout.columns for label in layout.matches(key, labels))
    passed_over = () if layout.series else tuple(c for c in labels if c not in checked)
    return Report(tuple(findings), shape, excluded=layout.excluded, passed_over=passed_over)
