"""The options that all rules share, and what they do with bad parameters and unusual dtypes."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaError, SchemaErrors, SchemaWarning

import prepchecks as prep
from tests.rules.cases import CASES, FINE, SIZE, Y, every_rule, frame, make


@every_rule
def test_raise_warning_warns_and_does_not_repair(name):
    check, data = make(name, raise_warning=True, target="y"), CASES[name].bad
    for schema in (prep.build_schema(check), pa.DataFrameSchema(checks=check)):
        with pytest.warns(SchemaWarning, match=name):
            schema.validate(data)
        with pytest.warns(SchemaWarning, match=name):
            assert prep.fix(data, schema).data.equals(data)
        assert "warned" in prep.audit(data, schema).to_frame()["status"].tolist()


@every_rule
def test_no_action_fails_the_fix(name):
    schema = prep.build_schema(make(name, action=None), target="y")
    with pytest.raises(SchemaErrors, match="correct the data or the rule"):
        prep.fix(CASES[name].bad, schema)


NOT_ABOUT_ONE_FEATURE = {"labelled_rows", "min_class_size", "no_duplicate_rows", "no_shared_rows"}


@pytest.mark.parametrize("name", sorted(CASES.keys() - NOT_ABOUT_ONE_FEATURE))
def test_columns_and_exclude(name):
    data = CASES[name].bad
    for check in (make(name, exclude="a"), make(name, columns=["other"])):
        assert prep.audit(data, prep.build_schema(check, target="y")).passed
    assert prep.audit(data, prep.build_schema(make(name), target="y", exclude="a")).passed


@pytest.mark.parametrize("option", ["columns", "exclude", "target"])
@every_rule
def test_a_misspelt_name_is_an_error(name, option):
    check = make(name, **{"target": "y", option: "othr"})
    with pytest.raises(prep.PrepchecksError, match=r"'othr' is not in .*did you mean 'other'"):
        prep.build_schema(check).validate(frame(FINE))
    with pytest.raises(SchemaError, match="'othr' is not in"):
        pa.DataFrameSchema(checks=check).validate(frame(FINE))


@every_rule
def test_any_dtype_gets_a_verdict_or_a_skip(name):
    steps = np.arange(SIZE)
    columns = {
        "none": [None] * SIZE,
        "nan": np.full(SIZE, np.nan),
        "Int64": pd.array([None, *steps[1:]], dtype="Int64"),
        "category": pd.Categorical(steps % 3, categories=range(5)),
        "string": pd.array(steps.astype(str), dtype="string"),
        "datetime": pd.to_datetime(steps),
        "zoned": pd.to_datetime(steps, utc=True),
        "date": [datetime.date(2020, 1, 1 + step % 9) for step in steps],
        "timedelta": pd.to_timedelta(steps),
        "period": pd.period_range("2020", periods=SIZE, freq="D"),
        "interval": pd.interval_range(0, SIZE),
        "complex": steps * 1j,
        "decimal": [decimal.Decimal(int(step)) for step in steps],
        "lists": [[step] for step in steps],
        "mixed": [1, "a", None, 2.5] * (SIZE // 4),
        "sparse": pd.arrays.SparseArray(np.where(steps % 2, np.nan, FINE)),
        "arrow": pd.array(steps.astype(str), dtype="large_string[pyarrow]"),
    }
    data = pd.DataFrame(columns | {"fine": FINE, "y": Y})
    options = {"other": data[:1]} if name == "no_shared_rows" else {}
    schema = prep.build_schema(make(name, **options), target="y")
    judged = {finding.column for finding in prep.audit(data, schema).findings}
    assert None in judged if CASES[name].subject is None else judged >= set(columns)
    result = prep.fix(data, schema)
    converted = {found.column for found in result.report.findings if found.action == "convert"}
    left = [label for label in result.data if label not in converted]
    assert result.data.dtypes[left].equals(data.dtypes[left])
    assert len(repr(result.data.iloc[::2].T)) > 0  # pandas can work with the frame we put together


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (
            lambda: prep.max_nan_share(35),
            r"limit must be .* at most 1, got 35 \(for 35%, write 0.35",
        ),
        (lambda: prep.max_nan_share(float("nan")), "limit must be"),
        (lambda: prep.max_nan_share(limt=0.2), "did you mean 'limit'"),
        (lambda: prep.max_nan_share(0.2, 0.3), "too many"),
        (lambda: prep.max_nan_share(action="cap"), "action must be one of"),
        (lambda: prep.max_nan_share(columns=[]), "columns is empty"),
        (lambda: prep.max_nan_share(columns="a", exclude="a"), "a cannot be in columns"),
        (lambda: prep.nan_class_balance(pd.Series([0, 1])), "not the data itself"),
        (lambda: prep.nan_class_balance(lower=1.5), "lower must be"),
        (lambda: prep.nan_class_balance(alpha=0), "alpha must be"),
        (lambda: prep.near_zero_variance(count_nan="no"), "True or False"),
        (lambda: prep.iqr_bounds(0), "k must be a number above 0"),
        (lambda: prep.std_bounds(tail="uper"), "did you mean 'upper'"),
        (lambda: prep.percentile_bounds(0.9, 0.1), "upper must be a number above 0.9"),
        (lambda: prep.within_bounds(2, 1), "no value lies between"),
        (lambda: prep.max_correlation(method="Pearson"), "did you mean 'pearson'"),
        (lambda: prep.top_features(0), "k must be"),
        (lambda: prep.min_relevance(method="mutual_information"), "did you mean 'mutual_info'"),
        (lambda: prep.no_multivariate_outliers(contamination=0.9), "contamination must be"),
        (lambda: prep.no_placeholders([None]), "texts"),
        (lambda: prep.max_row_nan_share(), "limit"),
        (lambda: prep.forbidden_columns(), "give the names"),
        (lambda: prep.forbidden_columns(patterns="*id"), "not a regular expression"),
        (lambda: prep.max_correlation(prefer="a"), "prefer must be"),
        (lambda: prep.max_correlation(min_overlap=2.5), "whole number"),
    ],
)
def test_a_bad_parameter_raises_when_the_rule_is_made(call, problem):
    with pytest.raises(prep.PrepchecksError, match=problem):
        call()
