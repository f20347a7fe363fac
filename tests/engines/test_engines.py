"""The plan depends neither on the engine nor on the partitioning."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pandera.errors import SchemaError, SchemaErrors

import prepchecks as prep
from benchmarks import workloads
from benchmarks.workloads import five_rules
from examples.quickstart import lab_table
from prepchecks.strategies import messy_frames
from tests.support.engines import ENGINES, cells, in_partitions, to_pandas
from tests.support.helpers import assert_same_plan
from tests.support.mixes import rule_mixes

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
everywhere = pytest.mark.parametrize("convert", ENGINES.values(), ids=ENGINES)


@given(
    messy_frames(target="y"), rule_mixes(), st.lists(st.integers(0, 120), max_size=3), st.booleans()
)
def test_the_same_plan_everywhere(frame, schema, cuts, in_order):
    frame = frame.infer_objects().reset_index(drop=True)
    frame.columns = [*"abcdefgh"[: frame.shape[1] - 1], "y"]
    frame = frame.sort_values("a") if in_order else frame
    try:
        expected = prep.fix(frame, schema)
    except prep.PrepchecksError:
        assume(False)
    for data in (ENGINES["polars"](frame), in_partitions(frame, cuts)):
        result = prep.fix(data, schema)
        assert_same_plan(result.plan, expected.plan)
        assert cells(expected.plan.apply(data, drop_rows=True)) == cells(expected.data)
        assert cells(result.plan.apply(frame, drop_rows=True)) == cells(result.data)


@everywhere
def test_a_table_large_enough_for_slabs_and_threads(convert):
    frame = workloads.lab_table(40_003, 60)[3:]  # the slice starts inside a byte of Arrow's bitmap
    data = convert(workloads.lab_table(40_003, 60))
    data = convert(frame) if not hasattr(data, "shape") or hasattr(data, "dask") else data[3:]
    result, expected = prep.fix(data, five_rules()), prep.fix(frame, five_rules())
    assert result.plan == expected.plan
    repaired = to_pandas(result.data).astype(float)
    assert np.array_equal(repaired, expected.data, equal_nan=True)


@everywhere
def test_the_gate(convert):
    plan = prep.fix(convert(lab_table(6000)), prep.recommended_schema("outcome", "patient_id")).plan
    assert plan == prep.fix(lab_table(6000), prep.recommended_schema("outcome", "patient_id")).plan
    batch = lab_table(300, seed=1)
    assert type(plan.batch_schema().validate(convert(batch))) is type(convert(batch))
    with pytest.raises(SchemaErrors, match="age: 100% are one value"):
        plan.batch_schema().validate(convert(batch.assign(age=50)), lazy=True)


@everywhere
def test_panderas_own_checks_and_coercion(convert):
    columns = {"a": pa.Column(float, pa.Check.lt(50), coerce=True), "b": pa.Column(str)}
    schema = prep.build_schema(prep.iqr_bounds(), columns=columns)
    frame = pd.DataFrame({"a": ["60", "1", "2", "3", "4", "5", "6", "7", "70"], "b": "x"})
    own = prep.audit(convert(frame), schema).findings[0]
    assert (own.rule, own.column, own.observed) == ("less_than", "a", 2)
    with pytest.raises(SchemaError, match="less_than"):
        schema.validate(convert(frame))
    assert cells(schema.validate(convert(frame[1:4])))["a"] == [1.0, 2.0, 3.0]
    assert cells(prep.fix(convert(frame), schema).data)["a"] == [13, 1, 2, 3, 4, 5, 6, 7, 13]
    assert not prep.audit(convert(frame.assign(a="x")), schema).passed
    with pytest.raises(SchemaErrors, match="less_than"):
        prep.fix(convert(frame.assign(a=range(50, 59))), schema)


@everywhere
def test_validate_fills_defaults_after_judging_the_gaps(convert):
    schema = prep.build_schema(prep.max_nan_share(0.5), columns={"a": pa.Column(default=0.0)})
    assert cells(schema.validate(convert(pd.DataFrame({"a": [1.0, None]})))) == {"a": [1, 0]}
    with pytest.raises(SchemaError, match="missing"):
        schema.validate(convert(pd.DataFrame({"a": [1.0, None, None]})))


@everywhere
def test_no_rows(convert):
    with pytest.raises(prep.PrepchecksError, match="no rows"):
        prep.audit(convert(pd.DataFrame({"a": [1.0]})[:0]), prep.recommended_schema())


def test_no_engine_or_extra_is_imported_unasked():
    code = (
        "import sys, pandera.pandas as pa, pandas as pd; frame = pd.DataFrame({'a': [1, 2, 3]});"
        "before = set(sys.modules); import prepchecks as prep;"
        "prep.fix(frame.assign(y=[0, 1, 1]), prep.recommended_schema('y'));"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"polars", "dask", "sklearn", "matplotlib", "hypothesis"} & set(run.stdout.split())
