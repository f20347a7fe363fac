import datetime
import decimal
import os
import subprocess
import sys

import pandera.pandas
import pandera.polars as pa
import polars as pl
import pytest
from pandera.errors import SchemaError, SchemaErrors, SchemaWarning
from polars.testing import assert_frame_equal

import prepchecks as prep

GAPPY = pl.DataFrame({"a": [float("nan"), None, 1, 2], "b": [1, 2, 3, 4], "y": [0, 0, 1, 1]})


def test_nan_and_null_are_both_missing_and_both_kept():
    assert prep.audit(GAPPY, prep.build_schema(prep.max_nan_share())).findings[0].observed == 0.5
    data = pl.DataFrame({"a": [float("nan"), None, 1, 2, 3, 4, 5, 60]})
    capped = prep.fix(data, prep.build_schema(prep.iqr_bounds())).data
    assert_frame_equal(capped, pl.DataFrame({"a": [float("nan"), None, 1, 2, 3, 4, 5, 8.5]}))


def test_a_lazy_frame_is_judged():
    with pytest.raises(SchemaError, match="a: 50% missing"):
        prep.build_schema(prep.max_nan_share()).validate(GAPPY.lazy())


@pytest.mark.parametrize("action", ["cap", "set_nan", "drop_rows"])
def test_every_dtype_is_kept_and_the_input_is_not_shared(action):
    values = [1, 2, 3, 4, 5, 60, None]
    data = pl.DataFrame(
        {str(dtype): pl.Series(values, dtype=dtype) for dtype in (pl.Int8, pl.UInt64, pl.Float32)}
    )
    texts = pl.Series([*"abcabc", None])
    data = data.with_columns(
        flag=pl.Series([True, False] * 3 + [None]),
        enum=texts.cast(pl.Enum([*"cba"])),
        category=texts.replace("a", "z").cast(pl.Categorical),
        day=pl.Series([datetime.date(2020, 1, day) for day in range(1, 8)]),
        money=pl.Series([decimal.Decimal(day) for day in range(7)]),
        nested=pl.Series([[day] for day in range(7)]),
        nothing=None,
    )
    before = data.clone()
    rules = [prep.not_constant(), prep.no_placeholders(), prep.iqr_bounds(action=action)]
    result = prep.fix(data, prep.build_schema(*rules))
    assert result.data.schema == data.drop("nothing").schema
    assert result.data["UInt64"].max() == (8 if action == "cap" else 5)
    result.data[0, "day"] = datetime.date(1999, 1, 1)
    assert_frame_equal(data, before)


class Model(pa.DataFrameModel):
    a: float = pa.Field(nullable=True, max_nan_share=0.35)
    b: float = pa.Field(coerce=True, lt=9, iqr_bounds=1.5)


@pytest.mark.parametrize(
    "schema",
    [
        Model,
        pa.DataFrameSchema(checks=prep.max_nan_share()),
        pa.DataFrameSchema({"a": pa.Column(float, prep.nan_class_balance("y"), nullable=True)}),
        pa.DataFrameSchema(
            {"^[ab]$": pa.Column(checks=prep.max_nan_share(), nullable=True, regex=True)}
        ),
    ],
)
def test_in_a_plain_polars_schema(schema):
    schema.validate(GAPPY.with_columns(a=1.0))
    with pytest.raises(SchemaErrors) as caught:
        schema.validate(GAPPY, lazy=True)
    assert caught.value.failure_cases["failure_case"].item().startswith("a: 50% missing")
    result = prep.fix(GAPPY.lazy(), schema)
    assert result.schema.validate(result.data.collect()).columns == ["b", "y"]


def test_a_polars_models_coercion_replays_on_both_engines():
    plan = prep.fix(GAPPY, Model).plan
    new = pl.DataFrame({"b": [1, 100], "y": [0, 0]})
    assert plan.apply(new)["b"].to_list() == plan.apply(new.to_pandas())["b"].tolist() == [1, 5.5]
    assert "less_than" in prep.audit(new.with_columns(a=1.0), Model).to_frame()["rule"].tolist()
    with pytest.raises(SchemaErrors, match="less_than"):
        prep.fix(GAPPY.with_columns(pl.col("b") + 10), Model)
    with pytest.raises(prep.PrepchecksError, match="for Polars frames"):
        prep.audit(GAPPY.to_pandas(), Model)


def test_a_warning_in_a_plain_polars_schema():
    with pytest.warns(SchemaWarning, match="50% missing"):
        pa.DataFrameSchema(checks=prep.max_nan_share(raise_warning=True)).validate(GAPPY)


def test_dates_and_wide_integers_under_a_pandas_schema():
    data = pl.DataFrame({"day": [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)]})
    prep.build_schema(columns={"day": pandera.pandas.Column(pandera.pandas.Date)}).validate(data)
    wide = data.with_columns(n=pl.Series([5, 5], dtype=pl.Int128))
    assert prep.fix(wide, prep.build_schema(prep.not_constant())).plan.dropped == {
        "n": "not_constant"
    }
    with pytest.raises(prep.PrepchecksError, match="work on every engine"):
        prep.build_schema(columns={"day": pa.Column(pl.Date)})


NARWHALS = """
import pandas as pd, polars as pl, pandera.pandas, pandera.polars, prepchecks as prep
for engine, pa in ((pd, pandera.pandas), (pl, pandera.polars)):
    column = pa.Column(checks=prep.not_constant())
    for schema in (pa.DataFrameSchema(checks=column.checks), pa.DataFrameSchema({"a": column})):
        schema.validate(engine.DataFrame({"a": [1, 2]}))
        try:
            schema.validate(engine.DataFrame({"a": [1, 1]}), lazy=True)
        except pa.errors.SchemaErrors as errors:
            print(*errors.failure_cases["failure_case"])
"""


def test_on_panderas_narwhals_backend():
    env = os.environ | {"PANDERA_USE_NARWHALS_BACKEND": "True"}
    run = subprocess.run(
        [sys.executable, "-c", NARWHALS], env=env, capture_output=True, text=True, check=False
    )
    assert run.stdout.count("a: all 2 rows hold one value") == 4, run.stdout + run.stderr
