import dask.dataframe as dd
import numpy as np
import pandas as pd
import pandera.pandas as pa
import polars as pl
import pytest
from pandera.errors import SchemaErrors
from pandera.polars import Column, DataFrameSchema
from polars.testing import assert_frame_equal

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from tests.sklearn import test_transformer
from tests.sklearn.test_transformer import Y, step

X, REPAIRED = pl.from_pandas(test_transformer.X), pl.from_pandas(test_transformer.REPAIRED)


@pytest.mark.parametrize("target", [None, "died"])
@pytest.mark.parametrize(
    "y",
    [
        Y,
        pl.Series(Y),
        pl.Series("dose", list("aaabbb"), dtype=pl.Categorical),
        pl.DataFrame({"leak": Y}),
        pd.Series(Y, index=[0, 3, 1, 5, 2, 4], dtype="category"),
    ],
)
def test_a_polars_frame_stays_one(y, target):
    assert_frame_equal(step(target=target).fit_transform(X, y), REPAIRED)


def test_the_other_container_keeps_the_dtypes():
    to_pandas = step().set_output(transform="pandas").fit_transform(X, Y)
    pd.testing.assert_frame_equal(to_pandas, REPAIRED.to_pandas())
    to_polars = step().set_output(transform="polars").fit_transform(test_transformer.X, Y)
    assert_frame_equal(to_polars, REPAIRED)


def test_fitted_on_one_engine_and_used_on_the_other():
    assert_frame_equal(step().fit(test_transformer.X, pl.Series(Y)).transform(X), REPAIRED)


def test_a_polars_schema_for_x_does_not_judge_y():
    table, y = X.drop("ward"), np.array(list("aaabbb"))
    no_y = pa.Check(lambda data: data.lazyframe.collect().columns == ["dose", "fair"])
    for options in (
        {"columns": {"^.*$": Column(float, regex=True, nullable=True, coerce=True)}},
        {"columns": {label: Column(nullable=True) for label in table.columns}, "strict": True},
        {"dtype": float, "coerce": True},
    ):
        schema = DataFrameSchema(checks=[prep.nan_class_balance(), no_y], **options)
        assert PrepTransformer(schema).fit_transform(table, y).columns == ["dose", "fair"]


def test_panderas_own_checks_still_judge_x():
    with pytest.raises(SchemaErrors, match="less_than"):
        step(pa.Check.lt(7)).fit(X.drop("ward"), Y)


@pytest.mark.parametrize("lazy", [X.lazy(), dd.from_pandas(X.to_pandas(), npartitions=2)])
def test_lazy_frames_are_refused(lazy):
    with pytest.raises(prep.PrepchecksError, match="collect or compute it first"):
        step().fit(lazy, Y)
