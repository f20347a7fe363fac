"""What every fix promises, on every engine, over messy frames and mixes of rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from pandas.testing import assert_frame_equal
from pandera.errors import SchemaErrors
from pandera.pandas import DataFrameSchema

import prepchecks as prep
from prepchecks.strategies import messy_frames
from tests.support.engines import ENGINES, PANDAS_ENGINES, to_pandas
from tests.support.mixes import rule_mixes

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@dataclass
class Fix:
    """A fix of `data`, which is `frame` on the engine."""

    engine: str
    frame: pd.DataFrame
    data: Any
    schema: Any
    result: prep.FixResult
    folder: Path

    @property
    def plan(self):
        return self.result.plan


def same(first, second):
    assert type(first) is type(second)
    assert_frame_equal(to_pandas(first), to_pandas(second), check_exact=True)


def spellings(column):
    """Values in a form that tells -0.0 from 0.0, and one kind of gap from another."""
    return [repr(value) for value in column.tolist()]


def the_data_passes_the_result_schema(fix):
    fix.result.schema.validate(fix.result.data, lazy=True)
    assert prep.audit(fix.result.data, fix.result.schema).passed


def order_dtypes_and_unnamed_cells_are_kept(fix):
    table, output = to_pandas(fix.data), to_pandas(fix.plan.apply(fix.data))
    kept = [(label, column) for label, column in table.items() if label not in fix.plan.dropped]
    assert list(output.columns) == [label for label, _ in kept]
    assert output.index.equals(table.index)
    cleans = any(check.name == "no_placeholders" for check in fix.schema.checks)
    for (label, before), (_, after) in zip(kept, output.items(), strict=True):
        if after.dtype != before.dtype:  # only where a NumPy integer column had to take gaps
            assert str(after.dtype).lower() == str(before.dtype)
            assert after.isna().any() or fix.engine == "dask"  # one partition cannot tell
            before = before.astype(after.dtype)
        low, high = fix.plan.bounds.get(label, (None, None))
        for old, new, value in zip(
            spellings(before), spellings(after), before.tolist(), strict=True
        ):
            judged = low is not None and pd.notna(value)
            outside = judged and (np.isinf(value) or not low <= value <= high)
            placeholder = cleans and str(value).strip().lower() in ("v1", "v20")
            assert old == new or outside or placeholder


def the_plan_gives_the_data_and_is_idempotent(fix):
    same(fix.plan.apply(fix.data, drop_rows=True), fix.result.data)
    same(fix.plan.apply(fix.result.data, drop_rows=True), fix.result.data)
    once = fix.plan.apply(fix.data)
    same(fix.plan.apply(once), once)


def the_plan_needs_neither_target_nor_dropped_columns(fix):
    features = ENGINES[fix.engine](fix.frame.loc[:, [c in fix.plan.kept for c in fix.frame]])
    same(to_pandas(fix.plan.apply(features)), to_pandas(fix.plan.apply(fix.data)).iloc[:, :-1])


def the_plan_survives_its_file(fix):
    fix.plan.save(fix.folder / "plan.json")
    loaded = prep.Plan.load(fix.folder / "plan.json")
    assert loaded == fix.plan
    assert repr((loaded.dropped, loaded.bounds)) == repr((fix.plan.dropped, fix.plan.bounds))
    same(loaded.apply(fix.data), fix.plan.apply(fix.data))


def every_judged_column_has_bounds_and_every_step_a_reason(fix):
    for finding in fix.result.report.findings:
        if finding.rule.endswith("_bounds") and finding.status != "skipped":
            assert finding.column in fix.plan.bounds or finding.column in fix.plan.dropped
    for step in fix.plan.steps:
        assert step.observed is not None
        assert step.limit is not None
        if step.action.column is not None:
            assert step.rule in fix.plan.explain(step.action.column)


def the_target_is_untouched_and_partners_are_kept(fix):
    assert to_pandas(fix.plan.apply(fix.data))["y"].equals(to_pandas(fix.data)["y"])
    if sum(check.rule.stage is prep.Stage.CROSS for check in fix.schema.checks) == 1:
        for step in fix.plan.steps:
            assert step.evidence.get("partner", "y") not in fix.plan.dropped


def validate_and_audit_agree(fix):
    failed = [str(f) for f in prep.audit(fix.data, fix.schema).findings if f.status == "failed"]
    plain = [DataFrameSchema(checks=fix.schema.checks)] * (fix.engine in PANDAS_ENGINES)
    for schema in (fix.schema, *plain):
        try:
            schema.validate(fix.data, lazy=True)
            cases = []
        except SchemaErrors as errors:
            cases = list(errors.failure_cases["failure_case"])
        assert sorted(cases) == sorted(failed)


def row_labels_make_no_difference(fix):
    if fix.engine not in ("polars", "lazy", "batches"):  # which have none
        plain = prep.fix(ENGINES[fix.engine](fix.frame.reset_index(drop=True)), fix.schema)
        assert fix.plan == plain.plan
        assert to_pandas(fix.result.data).index.equals(fix.frame.index[to_pandas(plain.data).index])


def edit_in_place(output):
    for at in range(output.shape[1]):
        output.iat[0, at] = output.iat[-1, at]
    output.index.names = ["edited"] * output.index.nlevels


PROMISES = [
    the_data_passes_the_result_schema,
    order_dtypes_and_unnamed_cells_are_kept,
    the_plan_gives_the_data_and_is_idempotent,
    the_plan_needs_neither_target_nor_dropped_columns,
    the_plan_survives_its_file,
    every_judged_column_has_bounds_and_every_step_a_reason,
    the_target_is_untouched_and_partners_are_kept,
    validate_and_audit_agree,
    row_labels_make_no_difference,
]


@pytest.mark.parametrize("engine", ENGINES)
@settings(max_examples=settings().max_examples // 2)
@given(frame=messy_frames(target="y"), schema=rule_mixes())
def test_every_promise_holds(tmp_path_factory, engine, frame, schema):
    """One fix serves all the promises, since the fix is what takes the time."""
    if engine not in PANDAS_ENGINES:  # the others take fewer kinds of label and of object
        frame = frame.infer_objects().set_axis([*"abcdefgh"[: frame.shape[1] - 1], "y"], axis=1)
    if engine == "dask" and frame.index.nlevels > 1:
        frame = frame.reset_index(drop=True)
    data = ENGINES[engine](frame)
    before = to_pandas(data).copy(deep=True)
    try:
        result = prep.fix(data, schema)
    except prep.PrepchecksError as error:
        assume("would leave no" not in str(error))
        raise
    fix = Fix(engine, frame, data, schema, result, tmp_path_factory.getbasetemp())
    for promise in PROMISES:
        promise(fix)
    edit_in_place(to_pandas(result.data))
    same(to_pandas(data), before)


@pytest.mark.parametrize("dtype", ["float64", "Float64", "Int64"])
@pytest.mark.parametrize("rule", [prep.not_constant(), prep.iqr_bounds()], ids=str)
def test_writing_into_the_arrays_of_the_output_leaves_the_input(dtype, rule):
    """Copy-on-write would not see such a write, which `StandardScaler(copy=False)` makes."""
    frame = pd.DataFrame({"a": [1, 2, 3, 4, None, 60], "b": [1, 2, 3, 4, 5, 6]}, dtype=dtype)
    before, result = frame.copy(), prep.fix(frame, prep.build_schema(rule))
    for output in (result.data, result.plan.apply(frame)):
        for label in output:
            cells = output._get_column_array(output.columns.get_loc(label))
            cells[0], cells[4] = np.nan, 7
        assert output.iloc[4].tolist() == [7, 7]
    same(frame, before)
