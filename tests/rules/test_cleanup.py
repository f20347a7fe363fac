import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandas.testing import assert_frame_equal

import prepchecks as prep
from tests.support.engines import cells
from tests.support.helpers import findings, fixed, on_every_engine, statuses


def cleaned(cells, dtype=None, **options):
    column = fixed({"a": pd.Series(cells, dtype=dtype)}, prep.no_placeholders(**options)).data["a"]
    return [None if pd.isna(value) else value for value in column.tolist()]


@on_every_engine
@pytest.mark.parametrize("dtype", [None, object, "string", "large_string[pyarrow]"])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", " ? ", "N/A", "", " -2.50", None, "1e3"], [1, None, None, None, -2.5, None, 1000]),
        (["007", "?"], ["007", None]),
        (["+4412", "?"], ["+4412", None]),
        (["1,5", "?"], ["1,5", None]),
        (["inf", "?"], ["inf", None]),
        (["1e999", "?"], ["1e999", None]),
        (["9007199254740993", "?"], [9007199254740993, None]),
        (["9007199254740993", "0.5", "?"], ["9007199254740993", "0.5", None]),
        (["NA", "none", "null", "-", "Nan"], ["NA", "none", "null", "-", "Nan"]),
    ],
)
def test_placeholders_go_and_nothing_else_is_lost(values, expected, dtype):
    assert cleaned(values, dtype) == expected


@on_every_engine
def test_other_columns_and_own_placeholders():
    assert cleaned([1, "?", 2.5], object) == [1, None, 2.5]
    assert cleaned(["1", "?"], "category") == ["1", None]
    assert cleaned(["x", "Unknown", "?"], values="unknown") == ["x", None, "?"]


@on_every_engine
def test_new_data_is_cleaned_as_the_training_data_was():
    train = {"raw": ["1", "?"], "clean": [1, 2], "code": ["01", "?"]}
    plan = fixed(train, prep.no_placeholders()).plan
    new = pd.DataFrame({"raw": ["3", "4"], "clean": ["?", "5"], "code": ["7", "8"]})
    expected = pd.DataFrame({"raw": [3.0, 4], "clean": [np.nan, 5], "code": ["7", "8"]})
    assert_frame_equal(plan.apply(new), expected)
    with pytest.raises(prep.PrepchecksError, match="raw: the plan expects numbers"):
        plan.apply(new.assign(raw="high"))


@on_every_engine
def test_labels_are_cleaned_first_and_excluded_columns_not_at_all():
    data = {"a": [1, 2, 3], "id": ["?", "?", "x"], "y": ["1", "?", "0"]}
    result = fixed(data, prep.labelled_rows(), prep.no_placeholders(), target="y", exclude="id")
    assert result.data.to_dict("list") == {"a": [1, 3], "id": ["?", "x"], "y": [1, 0]}
    assert result.dropped_rows.values.tolist() == [[2, "?", "?", "labelled_rows: y is missing"]]
    assert len(result.plan.apply(pd.DataFrame({"a": [1]}), drop_rows=True)) == 1


def test_a_declared_dtype_follows_the_conversion():
    schema = pa.DataFrameSchema({"a": pa.Column(str, prep.no_placeholders(), nullable=True)})
    result = prep.fix(pd.DataFrame({"a": ["1", "?"]}), schema)
    assert result.schema.validate(result.data)["a"].dtype == float


def test_labelled_rows_on_the_label_column():
    columns = {"y": pa.Column(float, prep.labelled_rows(), nullable=True)}
    data = pd.DataFrame({"a": [1, 2], "y": [1, None]})
    for schema in (pa.DataFrameSchema(columns), prep.build_schema(target="y", columns=columns)):
        with pytest.raises(pa.errors.SchemaError, match="1 of 2 rows have no label"):
            schema.validate(data)
        assert prep.fix(data, schema).data["a"].tolist() == [1]


@on_every_engine
def test_row_shares_are_over_the_features_that_are_left():
    data = {"doomed": [None] * 4, "a": [1, None, None, 4], "b": [1, 2, None, 4], "y": [None] * 4}
    result = fixed(data, prep.max_row_nan_share(0.5), prep.max_nan_share(0.5), target="y")
    assert result.data.index.tolist() == [0, 1, 3]


@on_every_engine
def test_row_shares_replay_without_the_dropped_columns():
    data = {"a": [1, 2, 3], "twin": [1, 2, 3], "b": [5, 1, 9]}
    plan = fixed(data, prep.max_row_nan_share(0.4), prep.no_duplicate_columns()).plan
    assert plan.apply(pd.DataFrame({"a": [1, None], "b": [1, 1]}), drop_rows=True).shape == (1, 2)


@on_every_engine
@pytest.mark.parametrize(
    ("options", "forbidden"),
    [
        ({"names": "name"}, [" Name"]),
        ({"names": ["ssn", 7, "dose [mg]"]}, [7, "dose [mg]"]),
        ({"names": "*_id"}, ["patient_id"]),
        ({"names": r".*_id$"}, ["patient_id"]),
        ({"names": re.compile("name")}, [" Name", "drug_name"]),
        ({"patterns": "^pat"}, ["patient_id"]),
    ],
)
def test_forbidden_columns(options, forbidden):
    data = dict.fromkeys([" Name", "drug_name", "patient_id", 7, "dose [mg]"], (1,))
    found = statuses(data, prep.forbidden_columns(**options))
    assert [label for label, status in found.items() if status == "failed"] == forbidden


@on_every_engine
def test_a_forbidden_column_is_dropped_for_that_reason():
    result = fixed(
        {"name": ["x", "x"], "a": [1, 2]}, prep.not_constant(), prep.forbidden_columns("name")
    )
    assert result.plan.dropped == {"name": "forbidden_columns"}


@on_every_engine
def test_the_recommended_schema_only_warns_of_placeholders():
    data = pd.DataFrame({"a": ["?", "x", "z", "x"] * 10, "leak": [0, 1] * 20, "y": [0, 1] * 20})
    with pytest.warns(pa.errors.SchemaWarning):
        result = prep.fix(data.assign(twin=data["a"]), prep.recommended_schema("y"))
    assert result.data.equals(data.drop(columns="leak"))
    warned = {(f.rule, f.column) for f in result.report.findings if f.status == "warned"}
    assert {("no_placeholders", "a"), ("no_target_leakage", "leak")} <= warned
    assert (
        findings(data, *prep.recommended_schema().checks)[None].message
        == "skipped, no target is set"
    )


@on_every_engine
def test_replay_does_not_round_large_integers():
    plan = fixed({"a": [1, 2]}, prep.no_placeholders()).plan
    assert plan.apply(pd.DataFrame({"a": ["9007199254740993", "?"]}))["a"].iloc[0] == 2**53 + 1


@on_every_engine
@pytest.mark.parametrize("values", [[-999], ["-999"], -999.0])
def test_a_number_can_be_a_placeholder(values, tmp_path):
    data = {"int": [1, -999, 2**60 + 1], "float": [0.5, -999, None], "text": ["1", "-999.0", "2"]}
    data["unsigned"] = np.array([1, 25, 3], dtype="uint8")
    result = fixed(data, prep.no_placeholders(values))
    expected = {"int": [1, None, 2**60 + 1], "float": [0.5, None, None], "text": [1, None, 2]}
    assert cells(result.data) == {**expected, "unsigned": [1, 25, 3]}
    assert result.report.findings[0].message.endswith("; fix blanks them")
    result.plan.save(tmp_path / "plan.json")
    batch = pd.DataFrame({column: [Decimal("-999.00"), Decimal("2.50")] for column in data})
    replayed = prep.Plan.load(tmp_path / "plan.json").apply(batch)
    assert cells(replayed) == {column: [None, Decimal("2.50")] for column in data}


@on_every_engine
def test_a_placeholder_matches_as_a_narrow_float_holds_it():
    data = {"a": np.array([-999.9, 1, np.inf], dtype="float32")}
    assert cells(fixed(data, prep.no_placeholders([-999.9, 1e300])).data)["a"] == [None, 1, np.inf]


@on_every_engine
def test_placeholders_are_not_looked_for_in_times():
    data = {"a": pd.to_datetime(["1900-01-01", "2020-01-01"])}
    assert statuses(data, prep.no_placeholders("1900-01-01")) == {"a": "skipped"}
