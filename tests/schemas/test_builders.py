import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaErrors

import prepchecks as prep

FRAME = pd.DataFrame({"a": [1.0, None, None], "b": [1, 1, 1], "c": [1, 2, 3]})
SCHEMA = prep.build_schema(prep.max_nan_share(), prep.not_constant())


def test_validate_returns_a_frame_of_its_own():
    data = FRAME[["c"]].copy()
    assert isinstance(SCHEMA, pa.DataFrameSchema)
    validated = SCHEMA.validate(data)
    validated.iloc[0, 0] = 9
    assert data["c"].tolist() == [1, 2, 3]
    assert SCHEMA.validate(data, inplace=True) is data


def test_our_failures_and_panderas_come_together():
    columns = {"c": pa.Column(int, pa.Check.lt(3)), "b": pa.Column(int, prep.near_zero_variance())}
    schema = prep.build_schema(
        prep.max_nan_share(), pa.Check(lambda t: len(t) > 5), columns=columns
    )
    with pytest.raises(SchemaErrors) as caught:
        schema.validate(FRAME, lazy=True)
    assert len(caught.value.failure_cases) == 4
    assert {"a", "b", "c"} <= set(caught.value.failure_cases["column"])


def test_panderas_failures_are_findings():
    schema = pa.DataFrameSchema(
        {
            "a": pa.Column(float),
            "b": pa.Column(str),
            "c": pa.Column(int, [pa.Check.lt(3), pa.Check.gt(1, raise_warning=True)]),
            "d": pa.Column(int, prep.not_constant()),
        }
    )
    table = prep.audit(FRAME, schema).to_frame()
    assert set(zip(table["column"], table["rule"], table["status"], strict=True)) == {
        ("a", "not_nullable", "failed"),
        ("b", "dtype", "failed"),
        ("c", "less_than", "failed"),
        ("c", "greater_than", "warned"),
        ("d", "column_in_dataframe", "failed"),
    }


@pytest.mark.parametrize("verb", [prep.audit, prep.fix, lambda data, schema: schema.validate(data)])
@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (np.ones((2, 2)), "expected a .*DataFrame, .* got ndarray"),
        (None, "got NoneType"),
        (FRAME["a"], "for a DataFrame, got a Series"),
        (FRAME[:0], "no rows"),
        (FRAME[["a", "b", "a"]], "duplicate column labels: a"),
    ],
)
def test_bad_input(verb, data, problem):
    with pytest.raises(prep.PrepchecksError, match=problem):
        verb(data, SCHEMA)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: prep.build_schema(prep.not_constant), r"call it: not_constant\(\)"),
        (lambda: prep.build_schema([prep.not_constant()]), "its own argument"),
        (lambda: prep.build_schema(prep.not_constant(columns="y"), target="y"), "protects"),
        (lambda: prep.build_schema(target=FRAME["a"]), "not the data itself"),
        (lambda: prep.build_schema(traget="y"), "traget"),
        (lambda: prep.audit(FRAME, prep.not_constant()), "put the checks in build_schema"),
        (
            lambda: prep.audit(FRAME, pa.DataFrameSchema(checks=prep.nan_class_balance())),
            "no target",
        ),
    ],
)
def test_misuse(call, problem):
    with pytest.raises(prep.PrepchecksError, match=problem):
        call()


def test_building_leaves_the_checks_given_alone():
    check = prep.not_constant()
    prep.build_schema(check, target="b")
    assert check == prep.not_constant()
