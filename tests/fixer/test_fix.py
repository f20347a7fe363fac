from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandas.testing import assert_frame_equal
from pandera.errors import SchemaErrors

import prepchecks as prep
from benchmarks.workloads import five_rules, lab_table
from tests.support.helpers import fixed, on_every_engine

SPIKED = [1, 2, 3, 4, 5, 60]


@on_every_engine
def test_a_doomed_column_costs_no_rows():
    data = {"doomed": [*SPIKED, *[None] * 6], "b": range(12)}
    assert fixed(data, prep.iqr_bounds(action="drop_rows"), prep.max_nan_share()).data.shape == (
        12,
        1,
    )


@on_every_engine
def test_what_a_later_stage_disturbs_is_judged_again():
    data = {"a": [*SPIKED, None], "b": range(7)}
    result = fixed(data, prep.max_nan_share(0.2), prep.iqr_bounds(action="set_nan"))
    assert result.plan.dropped == {"a": "max_nan_share"}
    assert result.plan.bounds.keys() == {"b"}


@on_every_engine
def test_rows_dropped_for_a_column_that_goes_later_are_replayed():
    data = pd.DataFrame({"a": range(1, 7), "b": SPIKED})
    result = fixed(data, prep.iqr_bounds(action="drop_rows"), prep.max_correlation())
    assert result.data.shape == (5, 1)
    assert_frame_equal(result.plan.apply(data, drop_rows=True), result.data)
    assert result.report.losses == (("iqr_bounds", 0, 1), ("max_correlation", 1, 0))


@pytest.mark.parametrize("label", [[0] * 98 + [1] * 2, [*range(99), 10_000]])
def test_the_target_is_untouched(label):
    data = pd.DataFrame({"a": [*range(99), 150], "y": label})
    checks = [prep.near_zero_variance(), prep.iqr_bounds(), prep.max_correlation(0.2)]
    named_once = pa.DataFrameSchema(checks=[*checks, prep.max_nan_share(target="y")])
    for schema in (prep.build_schema(*checks, target="y"), named_once):
        result = prep.fix(data, schema)
        assert result.schema.validate(result.data)["y"].tolist() == label
        assert result.plan.dropped == {}


def test_a_check_on_the_target_itself_is_judged_and_never_repaired():
    columns = {"y": pa.Column(float, prep.max_nan_share(0), nullable=True)}
    schema = prep.build_schema(prep.not_constant(), target="y", columns=columns)
    with pytest.raises(SchemaErrors, match="y: 50% missing"):
        prep.fix(pd.DataFrame({"a": [1, 2], "y": [1, None]}), schema)


@on_every_engine
def test_no_feature_or_row_left_is_an_error():
    with pytest.raises(prep.PrepchecksError, match="no feature: not_constant"):
        fixed(
            {"a": [1, 1], "id": [1, 2], "y": [0, 1]}, prep.not_constant(), target="y", exclude="id"
        )
    with pytest.raises(prep.PrepchecksError, match="no row: within_bounds"):
        fixed({"a": [5, 6]}, prep.within_bounds(0, 1, action="drop_rows"))


@on_every_engine
def test_bounds_that_contradict_each_other_are_an_error():
    with pytest.raises(SchemaErrors, match="outside"):
        fixed({"a": range(100)}, prep.percentile_bounds(0, 0.2), prep.percentile_bounds(0.8, 1))


@on_every_engine
def test_a_failure_without_action_is_fine_once_its_column_is_gone():
    data = {"a": [None] * 6, "b": SPIKED}
    assert list(fixed(data, prep.not_constant(action=None), prep.max_nan_share()).data) == ["b"]


class Visits(pa.DataFrameModel):
    dose: float = pa.Field(le=10, iqr_bounds=1.5)
    note: float = pa.Field(nullable=True, max_nan_share=0.5)
    ward: pd.CategoricalDtype = pa.Field(dtype_kwargs={"categories": ["b", "a"], "ordered": True})
    day: pd.Timestamp

    class Config:
        coerce = True
        strict = True


RAW = pd.DataFrame(
    {"dose": map(str, SPIKED), "note": None, "ward": list("ababab"), "day": "2020-01-02"}
)


def test_a_model_with_panderas_checks_and_coercion(tmp_path):
    result = prep.fix(RAW, Visits)
    assert result.data["dose"].tolist() == [1, 2, 3, 4, 5, 8.5]
    assert list(result.schema.columns) == ["dose", "ward", "day"]
    assert_frame_equal(result.schema.validate(result.data), result.data)
    result.plan.save(tmp_path / "plan.json")
    assert_frame_equal(prep.Plan.load(tmp_path / "plan.json").apply(RAW), result.data)
    assert "note" in Visits.to_schema().columns


def test_what_panderas_checks_still_fail_is_raised():
    with pytest.raises(SchemaErrors, match="less_than_or_equal_to"):
        prep.fix(RAW.assign(dose=range(10, 16)), Visits)
    with pytest.raises(SchemaErrors, match="coerc"):
        prep.fix(RAW.assign(day="soon"), Visits)


def test_pattern_columns_get_their_own_bounds():
    checks = [prep.not_constant(), prep.iqr_bounds()]
    columns = {
        "lab_.*": pa.Column(int, checks, regex=True),
        "x.*": pa.Column(int, checks, regex=True),
    }
    data = pd.DataFrame({"lab_a": SPIKED, "lab_b": np.multiply(SPIKED, 10), "lab_c": 0, "x": 0})
    result = prep.fix(data, pa.DataFrameSchema(columns))
    assert result.plan.bounds == {"lab_a": (-1, 8), "lab_b": (-15, 85)}
    result.schema.validate(result.data)
    assert not prep.audit(result.data.assign(lab_a=20), result.schema).passed


def test_blanking_an_integer_column_updates_its_dtype_in_the_schema():
    schema = pa.DataFrameSchema(
        {"a": pa.Column(int, prep.iqr_bounds(action="set_nan"), nullable=True)}
    )
    result = prep.fix(pd.DataFrame({"a": SPIKED}), schema)
    assert result.schema.validate(result.data)["a"].dtype == "Int64"


@pytest.mark.parametrize("name", [None, "dose"])
def test_a_series(name):
    result = prep.fix(pd.Series(SPIKED, name=name), pa.SeriesSchema(int, prep.iqr_bounds()))
    assert result.schema.validate(result.data).tolist() == [1, 2, 3, 4, 5, 8]
    assert result.data.name == name
    assert result.plan.apply(pd.Series([99], name="any")).tolist() == [8]


def test_column_levels_names_and_attrs_are_kept():
    labels = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("y", 0)], names=["test", "visit"])
    data = pd.DataFrame(np.c_[SPIKED, np.ones(6), SPIKED], columns=labels)
    data.attrs["source"] = "lab"
    result = prep.fix(
        data, prep.build_schema(prep.not_constant(), prep.iqr_bounds(), target=("y", 0))
    )
    assert result.data.columns.equals(labels[[0, 2]])
    assert (result.data.columns.names, result.data.attrs) == (labels.names, data.attrs)


def test_the_plan_does_not_depend_on_the_thread_count(monkeypatch):
    data, plans = lab_table(70_000, 20), []
    for threads in "14":
        monkeypatch.setenv("PREPCHECKS_THREADS", threads)
        plans.append(prep.fix(data, five_rules()).plan)
    assert plans[0] == plans[1]
    assert len(plans[0].dropped) == 7


@dataclass(frozen=True)
class Nudge(prep.CellAction):
    name = "nudge"
    remedy = "nudges it"

    def edit(self, column):
        return column


@dataclass(frozen=True)
class NeverContent(prep.Rule):
    name = "never_content"
    actions = ("nudge",)

    def judge(self, profile, scope):
        return [self.verdict(column, True, "no", repair=Nudge(column)) for column in scope.columns]


@on_every_engine
def test_a_rule_whose_repair_does_not_help_is_an_error():
    with pytest.raises(prep.PrepchecksError, match="never_content still fails"):
        fixed({"a": [1]}, prep.register(NeverContent)())


@pytest.mark.parametrize("dirty", [True, False])
@pytest.mark.parametrize(
    ("dtype", "cell"),
    [("Int64", "7"), (float, "7.5"), ("datetime64[ns]", "2020-01-02"), (str, "7")],
)
def test_coercion_waits_for_the_placeholders(dtype, cell, dirty):
    columns = {"a": pa.Column(dtype, nullable=True, coerce=True), "y": pa.Column(int, coerce=True)}
    schema = prep.build_schema(
        prep.no_placeholders(), prep.labelled_rows(), target="y", columns=columns
    )
    raw = pd.DataFrame({"a": [cell, "?", cell], "y": ["1", "0", "?"]})
    result = prep.fix(raw if dirty else raw[:1], schema)
    expected = schema.validate(pd.DataFrame({"a": [cell, None], "y": [1, 0]}))
    assert_frame_equal(result.plan.apply(raw, drop_rows=True), expected)
    assert_frame_equal(result.schema.validate(result.data), expected[: len(result.data)])


def test_replayed_coercion_allows_gaps():
    blanked = pa.Column(int, prep.iqr_bounds(action="set_nan"), nullable=True, coerce=True)
    schema = prep.build_schema(target="y", columns={"a": blanked, "y": pa.Column(int, coerce=True)})
    result = prep.fix(pd.DataFrame({"a": SPIKED, "y": 1}), schema)
    assert_frame_equal(result.plan.apply(result.data), result.data)
    assert result.plan.apply(pd.DataFrame({"a": [3], "y": [np.nan]}))["y"].isna().all()
