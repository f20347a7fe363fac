"""What holds for every rule: it is a Pandera check wherever one can go."""

import datetime
import decimal
import pickle
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaError, SchemaErrors, SchemaWarning
from pandera.typing import DataFrame, Series

import prepchecks as prep

SIZE = 200
RNG = np.random.default_rng(0)
Y = np.arange(SIZE) % 2
OTHER = RNG.uniform(size=SIZE) * 0.6 + Y * 0.4
NOISE = RNG.uniform(size=SIZE)
FINE = NOISE * 0.55 + Y * 0.45
SPIKED = np.append(FINE[1:], 1e3)

# For each rule: its options, and a column `a` that breaks it. `FINE` passes them all.
CASES = {
    "max_nan_share": ({"limit": 0.2}, np.where(FINE < 0.5, np.nan, FINE)),
    "nan_class_balance": ({"target": "y"}, np.where(Y, np.nan, FINE)),
    "not_constant": ({}, np.ones(SIZE)),
    "near_zero_variance": ({"freq_cut": 10}, np.append(np.zeros(SIZE - 1), 1)),
    "iqr_bounds": ({"k": 2}, SPIKED),
    "std_bounds": ({"k": 2.5}, SPIKED),
    "mad_bounds": ({"k": 3}, SPIKED),
    "percentile_bounds": ({"max_share": 0.1}, np.append(FINE[5:], [np.inf] * 5)),
    "within_bounds": ({"low": 0, "high": 1}, SPIKED),
    "max_correlation": ({"limit": 0.95, "method": "spearman"}, OTHER * 2),
    "no_duplicate_columns": ({}, OTHER),
    "no_linear_combinations": ({}, OTHER * 2),
    "no_placeholders": ({"values": ["?"]}, ["?", *FINE[1:]]),
    "min_relevance": ({"method": "anova", "target": "y"}, NOISE),
    "top_features": ({"k": 1, "method": "anova", "target": "y"}, NOISE),
    "no_target_leakage": ({"target": "y"}, Y * 1.0),
    "forbidden_columns": ({"names": ["a"]}, FINE),
    "labelled_rows": ({"target": "y"}, FINE),
    "max_row_nan_share": ({"limit": 0.3}, np.append(FINE[1:], np.nan)),
    "no_multivariate_outliers": ({"method": "elliptic_envelope"}, SPIKED),
}
ON_ROWS = {"labelled_rows", "max_row_nan_share", "no_multivariate_outliers"}
ON_ONE_COLUMN = [name for name in CASES if name.endswith("_bounds")]
ON_ONE_COLUMN += ["max_nan_share", "not_constant", "near_zero_variance", "no_placeholders"]


def frame(a):
    return pd.DataFrame({"other": OTHER, "a": a, "y": Y})


def good(name):
    absent = {"top_features": "other", "forbidden_columns": "a"}
    return frame(FINE).drop(columns=absent.get(name, []))


def bad(name):
    data = frame(CASES[name][1])
    return data.assign(y=data["y"].mask(data.index == 0)) if name == "labelled_rows" else data


def subject(name):
    return None if name in ON_ROWS else "a"


@pytest.fixture(params=CASES)
def name(request):
    return request.param


def make(name, **more):
    return getattr(prep, name)(**CASES[name][0] | more)


def in_field(name):
    class Model(pa.DataFrameModel):
        a: Series[Any] | None = pa.Field(nullable=True, **{name: CASES[name][0]})

    return Model


def in_config(name):
    config = type("Config", (), {name: CASES[name][0] | {"target": "y"}})
    return type("Model", (pa.DataFrameModel,), {"Config": config})


PLACES = {
    "builder": lambda name: prep.build_schema(make(name), target="y"),
    "frame": lambda name: pa.DataFrameSchema(checks=make(name, target="y")),
    "column": lambda name: pa.DataFrameSchema(
        {"a": pa.Column(None, make(name), nullable=True, required=False)}
    ),
    "field": in_field,
    "config": in_config,
}


def assert_enforced(schema, name):
    schema.validate(good(name))
    with pytest.raises(SchemaErrors) as caught:
        schema.validate(bad(name), lazy=True)
    cases = caught.value.failure_cases
    assert cases["column"].tolist() == [subject(name)]
    assert cases["check"].item().startswith(name)


def test_every_public_rule_is_covered():
    assert set(CASES) == {
        name for name in prep.__all__ if name in pa.Check.REGISTERED_CUSTOM_CHECKS
    }


@pytest.mark.parametrize("place", PLACES)
def test_validate_audit_and_fix(name, place):
    schema = PLACES[place](name)
    assert isinstance(make(name), pa.Check)
    assert_enforced(schema, name)
    data = bad(name)
    assert [f.column for f in prep.audit(data, schema).findings if f.status == "failed"] == [
        subject(name)
    ]
    result = prep.fix(data, schema)
    assert not result.data.equals(data)
    result.schema.validate(result.data)


@pytest.mark.parametrize("place", ["builder", "column"])
def test_files_and_pickle(name, place, tmp_path):
    schema = PLACES[place](name)
    schema.to_yaml(tmp_path / "schema.yaml")
    schema.to_json(tmp_path / "schema.json")
    for loaded in (
        pa.DataFrameSchema.from_yaml(tmp_path / "schema.yaml"),
        pa.DataFrameSchema.from_json(tmp_path / "schema.json"),
        prep.load_schema(tmp_path / "schema.yaml"),
        prep.load_schema(tmp_path / "schema.json"),
        pickle.loads(pickle.dumps(schema)),
    ):
        assert loaded.checks == schema.checks
        assert_enforced(loaded, name)


@pytest.mark.parametrize("name", ON_ONE_COLUMN)
def test_series(name):
    schema = pa.SeriesSchema(None, make(name), nullable=True)
    schema.validate(pd.Series(FINE))
    with pytest.raises(SchemaError, match=name):
        schema.validate(pd.Series(CASES[name][1]))
    assert not prep.audit(pd.Series(CASES[name][1]), schema).passed


def test_decorators(name):
    schema, model = PLACES["builder"](name), in_field(name)

    @pa.check_types
    def typed(data: DataFrame[model]):
        return data

    for function in (
        pa.check_input(schema)(lambda data: data),
        pa.check_output(schema)(lambda data: data),
        typed,
    ):
        function(good(name))
        with pytest.raises(SchemaError, match=name):
            function(bad(name))


def test_raise_warning_warns_and_does_not_repair(name):
    check, data = make(name, raise_warning=True, target="y"), bad(name)
    for schema in (prep.build_schema(check), pa.DataFrameSchema(checks=check)):
        with pytest.warns(SchemaWarning, match=name):
            schema.validate(data)
        with pytest.warns(SchemaWarning, match=name):
            assert prep.fix(data, schema).data.equals(data)
        assert "warned" in prep.audit(data, schema).to_frame()["status"].tolist()


def test_no_action_fails_the_fix(name):
    schema = prep.build_schema(make(name, action=None), target="y")
    with pytest.raises(SchemaErrors, match="correct the data or the rule"):
        prep.fix(bad(name), schema)


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"labelled_rows"}))
def test_columns_and_exclude(name):
    data = bad(name)
    for check in (make(name, exclude="a"), make(name, columns=["other"])):
        assert prep.audit(data, prep.build_schema(check, target="y")).passed
    assert prep.audit(data, prep.build_schema(make(name), target="y", exclude="a")).passed


@pytest.mark.parametrize("option", ["columns", "exclude", "target"])
def test_a_misspelt_name_is_an_error(name, option):
    check = make(name, **{"target": "y", option: "othr"})
    with pytest.raises(prep.PrepchecksError, match=r"'othr' is not in .*did you mean 'other'"):
        prep.build_schema(check).validate(frame(FINE))
    with pytest.raises(SchemaError, match="'othr' is not in"):
        pa.DataFrameSchema(checks=check).validate(frame(FINE))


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
    data, schema = (
        pd.DataFrame(columns | {"fine": FINE, "y": Y}),
        prep.build_schema(make(name), target="y"),
    )
    judged = {finding.column for finding in prep.audit(data, schema).findings}
    assert None in judged if name in ON_ROWS else judged >= set(columns)
    result = prep.fix(data, schema)
    assert result.data.dtypes.equals(data.dtypes[result.data.columns])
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
