"""A user's action that fills missing values, on every engine and dtype."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import pandera.pandas as pandera
import polars as pl
import pyarrow as pa
import pytest

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from tests.support.engines import ENGINES, cells, in_partitions, to_pandas
from tests.support.own_actions import complete

every_engine = pytest.mark.parametrize("on", ENGINES.values(), ids=ENGINES)
NOON = dt.datetime(2020, 1, 1, 12)
HOUR = dt.timedelta(hours=1)
ARROW = pd.ArrowDtype

# A value that the column holds, the value to fill in, and the dtypes.
CASES = [
    (1.5, 2.25, ["float64", "float32", "Float64", "double[pyarrow]", "Sparse[float]", object]),
    (1, 2**60 + 1, ["Int64", "int64[pyarrow]", object]),
    (True, False, ["boolean", "bool[pyarrow]", object]),
    ("x", "new", ["str", "string", object, "category", ARROW(pa.string())]),
    ("x", "new", [ARROW(pa.dictionary(pa.int8(), pa.string()))]),
    (NOON, NOON + HOUR, ["datetime64[s]", "datetime64[ns]", "timestamp[us][pyarrow]", object]),
    (
        pd.Timestamp(NOON, tz="Asia/Tokyo"),
        pd.Timestamp(NOON, tz="UTC"),
        ["datetime64[us, Asia/Tokyo]", ARROW(pa.timestamp("ms", "Asia/Tokyo"))],
    ),
    (NOON.date(), dt.date(2021, 2, 3), ["date32[pyarrow]", object]),
    (NOON.time(), dt.time(1, 2), ["time64[us][pyarrow]", object]),
    (HOUR, 2 * HOUR, ["timedelta64[s]", "duration[ms][pyarrow]"]),
    (Decimal("1.50"), Decimal("2.25"), [ARROW(pa.decimal128(9, 2)), object]),
]


def filled(data, value):
    return prep.fix(data, prep.build_schema(complete(value=value, action="fill")))


@pytest.mark.parametrize("engine", ["pandas", "polars", "dask"])
@pytest.mark.parametrize(
    ("held", "value", "dtype"), [(*pair, d) for *pair, dtypes in CASES for d in dtypes], ids=str
)
def test_every_dtype_is_filled_and_kept(held, value, dtype, engine, tmp_path):
    table = pd.DataFrame({"a": pd.Series([held, None, None, held], dtype=dtype)})
    if engine == "polars":
        table = ENGINES["polars"](table)
    elif engine == "dask":
        table = in_partitions(table, [1, 1, 2])
    result = filled(table, value)
    result.plan.save(tmp_path / "plan.json")
    for data in (result.data, prep.Plan.load(tmp_path / "plan.json").apply(table)):
        assert cells(data) == {"a": [held, value, value, held]}
        assert str(to_pandas(data)["a"].dtype) == str(to_pandas(table)["a"].dtype)
    assert prep.audit(result.data, result.schema).passed


def test_an_enum_grows():
    table = pl.DataFrame({"a": ["x", None]}, schema={"a": pl.Enum(["z", "x"])})
    column = filled(table, "new").data["a"]
    assert (column.to_list(), column.dtype) == (["x", "new"], pl.Enum(["z", "x", "new"]))


def test_the_result_schema_allows_a_new_category():
    dtype = pd.CategoricalDtype(["x"])
    column = pandera.Column(dtype, complete("new", action="fill"))
    table = pd.DataFrame({"a": pd.Series(["x", None], dtype=dtype)})
    result = prep.fix(table, pandera.DataFrameSchema({"a": column}, strict=True))
    assert result.schema.validate(result.data)["a"].tolist() == ["x", "new"]


@pytest.mark.parametrize("value", ["text", 2.5, NOON])
@pytest.mark.parametrize(
    "batch", [pd.DataFrame({"a": [None]}), pl.DataFrame({"a": [None]})], ids=["pandas", "polars"]
)
def test_a_batch_without_any_value_is_filled_whatever_its_dtype(batch, value):
    plan = filled(pd.DataFrame({"a": [value, None]}), value).plan
    assert cells(plan.apply(batch)) == {"a": [value]}


@pytest.mark.parametrize(
    ("dtype", "value", "error"),
    [
        ("Int64", 2.5, "round them first"),
        ("float64", "x", "cannot hold"),
        ("str", 1, "cannot hold"),
    ],
)
def test_a_value_that_does_not_suit_the_column_is_refused(dtype, value, error):
    with pytest.raises(prep.PrepchecksError, match=f"^a: .*{error}"):
        filled(pd.DataFrame({"a": pd.Series([1, None], dtype=dtype)}), value)


@every_engine
def test_each_row_can_be_filled_from_a_column_that_is_then_dropped(on):
    table = pd.DataFrame({"a": [1, None, None, 4, None], "b": [9, 8, None, None, 5]})
    rules = complete("b", action="copy", columns="a"), prep.max_nan_share(0.3)
    result = prep.fix(on(table), prep.build_schema(*rules))
    assert cells(result.data) == cells(result.plan.apply(on(table))) == {"a": [1, 8, None, 4, 5]}
    assert prep.audit(result.data, result.schema).passed
    with pytest.raises(prep.PrepchecksError, match="column 'b' is not in the table"):
        result.plan.apply(on(table[["a"]]))


@every_engine
def test_values_that_a_later_repair_blanks_are_filled_too(on):
    table = on(pd.DataFrame({"a": [1, None, 3, 99]}))
    rules = complete(2, action="fill"), prep.within_bounds(0, 10, action="set_nan")
    result = prep.fix(table, prep.build_schema(*rules))
    assert cells(result.data) == cells(result.plan.apply(table)) == {"a": [1, 2, 3, 2]}


def test_the_gate_sees_the_missing_values_before_they_are_filled():
    table = pd.DataFrame({"a": [None, *range(199)]})
    gate = filled(table, 7).plan.batch_schema()
    assert prep.audit(table, gate).passed
    report = prep.audit(table.where(table["a"] % 2 == 0), gate)
    assert "batch_missing" in [f.rule for f in report.findings if f.status == "failed"]


def test_the_transformer_fills():
    step = PrepTransformer(prep.build_schema(complete(7, action="fill")))
    assert step.fit_transform([[1.0], [float("nan")]]).tolist() == [[1], [7]]


def test_filling_from_a_column_that_was_dropped_earlier_is_an_error():
    schema = prep.build_schema(prep.not_constant(), complete("b", action="copy"))
    with pytest.raises(prep.PrepchecksError, match="the repair of a reads b, which is not in"):
        prep.fix(pd.DataFrame({"a": [1, 2, None], "b": 0}), schema)
