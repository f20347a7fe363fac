"""What every fix promises, as properties over messy frames and mixes of rules."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from pandas.testing import assert_frame_equal
from pandera.errors import SchemaErrors
from pandera.pandas import DataFrameSchema

import prepchecks as prep
from prepchecks.strategies import messy_frames
from tests.support.mixes import rule_mixes

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
any_fix = given(messy_frames(target="y"), rule_mixes())


def fix(frame, schema):
    try:
        return prep.fix(frame, schema)
    except prep.PrepchecksError as error:
        if "would leave no" not in str(error):
            raise
        assume(False)


def same(first, second):
    assert_frame_equal(first, second, check_exact=True)


def cells(column):
    """Values in a form that tells -0.0 from 0.0, and one kind of gap from another."""
    return [repr(value) for value in column.tolist()]


@any_fix
def test_the_data_passes_the_result_schema(frame, schema):
    result = fix(frame, schema)
    result.schema.validate(result.data, lazy=True)
    assert prep.audit(result.data, result.schema).passed


@any_fix
def test_the_input_is_unchanged_even_by_later_edits(frame, schema):
    before = frame.copy(deep=True)
    output = fix(frame, schema).data
    for at in range(output.shape[1]):
        output.iat[0, at] = output.iat[-1, at]
    output.index.names = ["edited"] * output.index.nlevels
    same(frame, before)


@any_fix
def test_order_dtypes_and_unnamed_cells_are_kept(frame, schema):
    plan = fix(frame, schema).plan
    output, rules = plan.apply(frame), [check.name for check in schema.checks]
    assert list(output.columns) == [label for label in frame if label not in plan.dropped]
    assert output.index.equals(frame.index)
    for (label, after), before in zip(
        output.items(), (c for label, c in frame.items() if label not in plan.dropped), strict=True
    ):
        if after.dtype != before.dtype:  # only where a NumPy integer column had to take gaps
            assert str(after.dtype).lower() == str(before.dtype)
            assert after.isna().any()
        low, high = plan.bounds.get(label, (None, None))
        for old, new, value in zip(cells(before), cells(after), before.tolist(), strict=True):
            named = (
                low is not None
                and pd.notna(value)
                and (np.isinf(value) or not low <= value <= high)
            )
            assert (
                named
                or old == new
                or (str(value).strip().lower() in ("v1", "v20") and "no_placeholders" in rules)
            )


@any_fix
def test_the_plan_gives_the_data_and_is_idempotent(frame, schema):
    result = fix(frame, schema)
    same(result.plan.apply(frame, drop_rows=True), result.data)
    same(result.plan.apply(result.data, drop_rows=True), result.data)
    once = result.plan.apply(frame)
    same(result.plan.apply(once), once)


@any_fix
def test_the_plan_needs_neither_target_nor_dropped_columns(frame, schema):
    plan = fix(frame, schema).plan
    features = frame.loc[:, [label in plan.kept for label in frame]]
    same(plan.apply(features), plan.apply(frame).iloc[:, :-1])


@any_fix
def test_the_plan_survives_its_file(tmp_path_factory, frame, schema):
    plan = fix(frame, schema).plan
    path = tmp_path_factory.getbasetemp() / "plan.json"
    plan.save(path)
    loaded = prep.Plan.load(path)
    assert loaded == plan
    assert repr((loaded.dropped, loaded.bounds)) == repr((plan.dropped, plan.bounds))
    same(loaded.apply(frame), plan.apply(frame))


@any_fix
def test_every_judged_column_has_bounds_and_every_step_a_reason(frame, schema):
    result = fix(frame, schema)
    for finding in result.report.findings:
        if finding.rule.endswith("_bounds") and finding.status != "skipped":
            assert finding.column in result.plan.bounds or finding.column in result.plan.dropped
    for step in result.plan.steps:
        assert step.observed is not None
        assert step.limit is not None
        if step.action.column is not None:
            assert step.rule in result.plan.explain(step.action.column)


@any_fix
def test_row_labels_make_no_difference(frame, schema):
    result, plain = fix(frame, schema), fix(frame.reset_index(drop=True), schema)
    assert result.plan == plain.plan
    assert result.data.index.equals(frame.index[plain.data.index])


@any_fix
def test_the_target_is_untouched_and_partners_are_kept(frame, schema):
    result = fix(frame, schema)
    assert result.plan.apply(frame)["y"].equals(frame["y"])
    if sum(check.rule.stage is prep.Stage.CROSS for check in schema.checks) == 1:
        for step in result.plan.steps:
            assert step.evidence.get("partner", "y") not in result.plan.dropped


@any_fix
def test_validate_and_audit_agree(frame, schema):
    failed = [str(f) for f in prep.audit(frame, schema).findings if f.status == "failed"]
    for validator in (schema, DataFrameSchema(checks=schema.checks)):
        try:
            validator.validate(frame, lazy=True)
            cases = []
        except SchemaErrors as errors:
            cases = errors.failure_cases["failure_case"].tolist()
        assert sorted(cases) == sorted(failed)


@pytest.mark.parametrize("dtype", ["float64", "Float64", "Int64"])
@pytest.mark.parametrize("rule", [prep.not_constant(), prep.iqr_bounds()], ids=str)
def test_writing_into_the_arrays_of_the_output_leaves_the_input(dtype, rule):
    """Copy-on-write would not see such a write, which `StandardScaler(copy=False)` makes."""
    frame = pd.DataFrame({"a": [1, 2, 3, 4, None, 60], "b": [1, 2, 3, 4, 5, 6]}, dtype=dtype)
    before, result = frame.copy(), fix(frame, prep.build_schema(rule))
    for output in (result.data, result.plan.apply(frame)):
        for label in output:
            cells = output._get_column_array(output.columns.get_loc(label))
            cells[0], cells[4] = np.nan, 7
        assert output.iloc[4].tolist() == [7, 7]
    same(frame, before)
