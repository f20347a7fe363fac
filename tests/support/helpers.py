"""Short ways to run rules in tests.

Each runs on the pandas frame, whose result the test checks. In a test marked `on_every_engine`, it
runs again on each of the other engines, which have to give the same result.
"""

import pandas as pd
import pytest

import prepchecks as prep
from prepchecks.actions.entries import action_entry
from tests.support.engines import ENGINES, cells

CHOSEN = {"engine": "numpy"}
on_every_engine = pytest.mark.usefixtures("engine")


def on_engines(*names):
    """Repeat a slow test on only these engines."""
    repeat = pytest.mark.parametrize("engine", names, indirect=True)
    return lambda test: repeat(on_every_engine(test))


def _close(first, second):
    """Equal, with floats equal to rounding."""
    if isinstance(first, dict):
        return list(first) == list(second) and _close(list(first.values()), list(second.values()))
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(_close, first, second, strict=True))
    return first == second or (
        isinstance(first, float) and first == pytest.approx(second, rel=1e-9)
    )


def assert_same_plan(first, second):
    def decisions(plan):
        steps = [(s.rule, action_entry(s.action), s.observed, s.limit) for s in plan.steps]
        return steps, plan.past, plan.target, plan.protected

    assert _close(decisions(first), decisions(second)), (decisions(first), decisions(second))
    if not any(step.rule == "std_bounds" for step in first.steps):  # quantiles are exact
        assert first.bounds == second.bounds


def findings(data, *checks, **options):
    """The findings of an audit, by column."""
    frame, schema = pd.DataFrame(data), prep.build_schema(*checks, **options)
    found = prep.audit(ENGINES[CHOSEN["engine"]](frame), schema).findings
    if CHOSEN["engine"] != "numpy":
        expected = prep.audit(frame, schema).findings
        verdicts = [
            [(f.rule, f.column, f.status, f.observed) for f in fs] for fs in (found, expected)
        ]
        assert _close(*verdicts), verdicts
        found = expected
    return {finding.column: finding for finding in found}


def statuses(data, *checks, **options):
    return {column: found.status for column, found in findings(data, *checks, **options).items()}


def fixed(data, *checks, **options):
    """The result of a fix, once it has passed its own schema."""
    frame, schema = pd.DataFrame(data), prep.build_schema(*checks, **options)
    given = ENGINES[CHOSEN["engine"]](frame)
    result = prep.fix(given, schema)
    assert type(result.schema.validate(result.data, lazy=True)) is type(result.data) is type(given)
    if CHOSEN["engine"] == "numpy":
        return result
    expected = prep.fix(frame, schema)
    assert_same_plan(result.plan, expected.plan)
    assert _close(cells(result.data), cells(expected.data))
    assert cells(result.dropped_rows) == cells(expected.dropped_rows)
    assert cells(expected.plan.apply(given, drop_rows=True)) == cells(expected.data)
    return expected


def capping_schema(**options):
    """Rules that between them warn, drop and cap, for tests that need one finding of each kind."""
    return prep.build_schema(
        prep.no_placeholders(raise_warning=True),
        prep.no_target_leakage(raise_warning=True, optional=True),
        prep.not_constant(),
        prep.max_nan_share(0.35),
        prep.nan_class_balance(alpha=0.05, min_share=0, min_gap=0.05, optional=True),
        prep.near_zero_variance(raise_warning=True),
        prep.iqr_bounds(3, heavy_tail=0.05),
        prep.no_duplicate_columns(),
        prep.max_correlation(0.95),
        **options,
    )
