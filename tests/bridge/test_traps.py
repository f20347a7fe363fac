"""Ways in which Pandera would turn one of our checks into a silent wrong answer."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pp
import polars as pl
import pytest
from pandera.config import config_context
from pandera.errors import SchemaError, SchemaErrors

import prepchecks as prep

GAPPY = pd.DataFrame({"a": [1, np.nan, np.nan, np.nan], "b": [1.0, 2, 3, 4]})


def gap_column(dtype=float, **options):
    return {"a": pa.Column(dtype, prep.max_nan_share(0.5), nullable=True, **options)}


def saved(schema, tmp_path, old="", new=""):
    path = tmp_path / "schema.yaml"
    path.write_text(schema.to_yaml().replace(old, new))
    return path


def test_ignore_na_cannot_hide_gaps(tmp_path):
    class Model(pa.DataFrameModel):
        a: float = pa.Field(max_nan_share=0.5, nullable=True, ignore_na=True)

    plain = pa.DataFrameSchema(gap_column())
    edited = saved(plain, tmp_path, "ignore_na: false", "ignore_na: true")
    for schema in (plain, Model, pa.DataFrameSchema.from_yaml(edited), prep.load_schema(edited)):
        with pytest.raises(SchemaErrors) as caught:
            schema.validate(GAPPY, lazy=True)
        assert "75% missing" in caught.value.failure_cases["failure_case"].item()


def test_a_rule_without_parameters_in_a_model():
    class Model(pa.DataFrameModel):
        b: float = pa.Field(not_constant=True)

        class Config:
            max_nan_share = 0.5

    assert prep.fix(GAPPY.assign(b=1.0, c=2), Model).plan.dropped == {
        "b": "not_constant",
        "a": "max_nan_share",
    }


def test_importing_the_package_is_enough_for_pandera_to_load_our_checks(tmp_path):
    path = saved(pa.DataFrameSchema(gap_column()), tmp_path)
    code = (
        "import sys, prepchecks, pandera.pandas as pa;"
        "print(pa.DataFrameSchema.from_yaml(sys.argv[1]).columns['a'].checks)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, path], capture_output=True, text=True, check=True
    )
    assert "max_nan_share(limit=0.5)" in run.stdout


@pytest.mark.parametrize(
    "schema", [pa.DataFrameSchema(gap_column()), prep.build_schema(prep.max_nan_share())]
)
def test_load_schema_refuses_a_check_it_does_not_know(schema, tmp_path):
    with pytest.raises(
        prep.PrepchecksError, match=r"'max_nan_shar' \(did you mean 'max_nan_share'"
    ):
        prep.load_schema(saved(schema, tmp_path, "max_nan_share", "max_nan_shar"))


def test_numpy_scalars_and_odd_labels_survive_yaml(tmp_path):
    check = prep.max_correlation(np.float32(0.5), min_overlap=np.int64(5), prefer=[("x", 1)])
    schema = prep.build_schema(check, target=np.int64(3), exclude=np.array(["id"]))
    assert prep.load_schema(saved(schema, tmp_path)).checks == schema.checks


def test_a_name_does_not_drop_the_check(tmp_path):
    schema = pa.DataFrameSchema(checks=prep.max_nan_share(0.5, name="mine"))
    assert not prep.audit(GAPPY, pa.DataFrameSchema.from_yaml(saved(schema, tmp_path))).passed


def test_the_error_follows_an_edited_limit(tmp_path):
    path = saved(prep.build_schema(prep.max_nan_share(0.5)), tmp_path, "limit: 0.5", "limit: 0.6")
    for schema in (pa.DataFrameSchema.from_yaml(path), prep.load_schema(path)):
        assert schema.checks[0].error == "max_nan_share(limit=0.6)"


@pytest.mark.parametrize("dtype", ["timedelta64[ns]", "datetime64[ns]"])
def test_a_limit_on_a_time_column_stays_a_number(dtype, tmp_path):
    schema = pa.DataFrameSchema(gap_column(dtype))
    path = saved(schema, tmp_path)
    for loaded in (pa.DataFrameSchema.from_yaml(path), prep.load_schema(path)):
        assert loaded.columns["a"].checks == schema.columns["a"].checks


def test_a_typed_limit_on_a_timedelta_column_is_right_or_refused(tmp_path):
    path = tmp_path / "schema.yaml"
    path.write_text("columns: {a: {dtype: 'timedelta64[ns]', checks: {max_nan_share: 0.5}}}")
    assert prep.load_schema(path).columns["a"].checks == [prep.max_nan_share(0.5)]
    with pytest.raises(prep.PrepchecksError, match="load_schema"):
        pa.DataFrameSchema.from_yaml(path)


def test_saving_leaves_the_check_as_it_was():
    schema = prep.build_schema(prep.max_nan_share())
    assert schema.to_yaml() == schema.to_yaml()
    assert "options" not in schema.checks[0].statistics


def test_each_check_carries_the_target_and_exclusions(tmp_path):
    schema = prep.build_schema(prep.not_constant(), target="y", exclude="id")
    data = GAPPY.assign(y=1, id=1)
    plain = pa.DataFrameSchema.from_yaml(saved(schema, tmp_path))
    assert prep.fix(plain.validate(data), plain).plan.protected == ("y", "id")


def test_drop_invalid_rows_cannot_pass_a_failing_column():
    schema = prep.build_schema(prep.max_nan_share(0.5), drop_invalid_rows=True)
    with pytest.raises(SchemaErrors, match="75% missing"):
        schema.validate(GAPPY, lazy=True)
    plain = pa.DataFrameSchema(gap_column(), drop_invalid_rows=True)
    assert not prep.audit(GAPPY, plain).passed
    assert prep.fix(GAPPY.set_axis([0, 0, 1, 1]), plain).data.shape == (4, 1)


DROPPING = {"checks": prep.max_nan_share(0.5), "drop_invalid_rows": True}


@pytest.mark.parametrize(
    ("schema", "data"),
    [
        (pa.DataFrameSchema(**DROPPING), GAPPY),
        (pa.DataFrameSchema(gap_column(), drop_invalid_rows=True), GAPPY),
        (pa.SeriesSchema(nullable=True, **DROPPING), GAPPY["a"]),
        (pa.DataFrameSchema(gap_column(drop_invalid_rows=True)), GAPPY),
        (pp.DataFrameSchema(**DROPPING), pl.from_pandas(GAPPY)),
        (pp.DataFrameSchema({"a": pp.Column(nullable=True, **DROPPING)}), pl.from_pandas(GAPPY)),
    ],
)
def test_nor_can_it_in_a_plain_schema(schema, data):
    with pytest.raises(SchemaErrors, match="75% missing"):
        schema.validate(data, lazy=True)


def test_rows_are_dropped_again_once_the_rule_passes():
    schema = pa.DataFrameSchema({"b": pa.Column(float, pa.Check.gt(1))}, **DROPPING)
    with pytest.raises(SchemaErrors, match="75% missing"):
        schema.validate(GAPPY, lazy=True)
    assert schema.validate(GAPPY.fillna(0), lazy=True)["b"].tolist() == [2, 3, 4]


def test_panderas_checks_drop_rows_by_position():
    schema = prep.build_schema(
        columns={"b": pa.Column(float, pa.Check.gt(1))}, drop_invalid_rows=True
    )
    valid = schema.validate(GAPPY.set_axis([0, 0, 1, 1]), lazy=True)
    assert (valid.index.tolist(), valid["b"].tolist()) == ([0, 1, 1], [2, 3, 4])


def test_an_ordered_filter_cannot_lose_the_target():
    schema = prep.build_schema(
        target="a", columns={"b": pa.Column()}, strict="filter", ordered=True
    )
    with pytest.raises(prep.PrepchecksError, match="would remove 'a'"):
        schema.validate(GAPPY)


def test_fix_does_not_drop_rows_by_label():
    schema = pa.DataFrameSchema({"b": pa.Column(float, pa.Check.lt(4))}, drop_invalid_rows=True)
    with pytest.raises(SchemaErrors, match="less_than"):
        prep.fix(GAPPY.set_axis([0, 0, 1, 1]), schema)


@pytest.mark.parametrize("subset", [{"head": 1}, {"tail": 1}, {"sample": 1, "random_state": 0}])
def test_rules_judge_the_whole_table_whatever_the_subset(subset):
    with pytest.raises(SchemaError, match=r"3 of 4"):
        prep.build_schema(prep.max_nan_share(0.5)).validate(GAPPY, **subset)


def test_strict_filter_keeps_the_target():
    data = GAPPY.assign(y=[0, 1, 1, 1], junk=np.nan)
    options = {"columns": {"b": pa.Column(float)}, "strict": "filter"}
    schema = prep.build_schema(
        prep.nan_class_balance(), prep.max_nan_share(), target="y", **options
    )
    assert list(schema.validate(data)) == ["b", "y"]
    result = prep.fix(data, pa.DataFrameSchema(checks=prep.nan_class_balance("y"), **options))
    assert list(result.schema.validate(result.data)) == list(result.plan.apply(data)) == ["b", "y"]


@pytest.mark.parametrize("options", [{}, {"dtype": int, "coerce": True}])
def test_a_default_cannot_hide_gaps(options):
    columns = gap_column(default=0, **options)
    with pytest.raises(SchemaError, match="75% missing"):
        prep.build_schema(columns=columns).validate(GAPPY)
    assert not prep.audit(GAPPY, pa.DataFrameSchema(columns)).passed
    assert prep.fix(GAPPY, pa.DataFrameSchema(columns)).plan.dropped == {"a": "max_nan_share"}
    result = prep.fix(GAPPY[:2], pa.DataFrameSchema(columns))
    assert result.schema.validate(result.data)["a"].tolist() == [1, 0]


def test_our_errors_are_not_wrapped_as_check_errors():
    with pytest.raises(prep.PrepchecksError, match="no rows"):
        prep.build_schema(prep.max_nan_share()).validate(GAPPY[:0], lazy=True)


def test_a_pickled_error_still_says_what_failed():
    with pytest.raises(SchemaError) as caught:
        prep.build_schema(prep.max_nan_share()).validate(GAPPY)
    with pytest.warns(UserWarning, match="Pickling"):
        assert "a: 75% missing" in str(pickle.loads(pickle.dumps(caught.value)))


def test_audit_and_fix_ignore_the_switch_that_turns_validation_off():
    schema = prep.build_schema(
        prep.max_nan_share(), columns={"b": pa.Column(float, pa.Check.lt(0))}
    )
    with config_context(validation_enabled=False):
        assert schema.validate(GAPPY) is GAPPY
        assert prep.audit(GAPPY, schema).to_frame()["status"].tolist().count("failed") == 2


def test_repeated_missing_values_are_not_counted_as_zero_failures():
    schema = prep.build_schema(columns={"a": pa.Column(unique=True, nullable=True)})
    (found,) = prep.audit(pd.DataFrame({"a": [1, None, None]}), schema).findings
    assert (found.observed, found.statement) == (None, "failed field_uniqueness")
