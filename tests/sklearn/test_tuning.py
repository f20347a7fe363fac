import numpy as np
import pandera.pandas as pa
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from tests.sklearn.test_transformer import ESTIMATORS, X, Y, step
from tests.test_docs import run_example


def test_names():
    estimator = step(
        prep.iqr_bounds(3), columns={"a__b": pa.Column(checks=prep.max_nan_share(0.2))}
    )
    params = estimator.get_params()
    assert params["nan_class_balance__min_share"] == 0.15
    assert (params["iqr_bounds-1__k"], params["iqr_bounds-2__k"]) == (1.5, 3)
    assert params["a__b__max_nan_share__limit"] == 0.2
    assert list(estimator.get_params(deep=False)) == ["schema"]

    changes = {"iqr_bounds-2__k": 9, "a__b__max_nan_share__limit": 0.4}
    changed = estimator.set_params(**changes).get_params()
    assert {k: v for k, v in changed.items() if k != "schema" and v != params[k]} == changes


def test_they_change_the_fit_and_not_the_given_schema():
    original = step(target="died")
    tuned = PrepTransformer(original.schema).set_params(iqr_bounds__k=np.float64(3))
    assert clone(tuned).fit(X, Y).plan_.bounds["dose"] == (-5, 12)
    assert original.fit(X, Y).plan_.bounds["dose"] == (-1, 8)


def test_a_schema_and_dependent_parameters_at_once():
    estimator = PrepTransformer().set_params(
        percentile_bounds__lower=0.96,
        percentile_bounds__upper=0.99,
        schema=prep.build_schema(prep.percentile_bounds()),
    )
    assert estimator.get_params()["percentile_bounds__lower"] == 0.96


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_setting_what_was_got_changes_nothing(estimator):
    again = clone(estimator).set_params(**estimator.get_params()).get_params()
    assert again | {"schema": 0} == estimator.get_params() | {"schema": 0}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"iqr_bound__k": 3}, "did you mean 'iqr_bounds__k'"),
        ({"iqr_bounds__k": -1}, "k must be a number above 0"),
        ({"schema": [prep.iqr_bounds()]}, "put the checks in build_schema"),
        ({"schema": pa.SeriesSchema(int)}, "not a SeriesSchema"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(prep.PrepchecksError, match=message):
        step().set_params(**params).fit(X, Y)


def test_selection_inside_a_pipeline_finds_nothing_in_noise():
    select = PrepTransformer(prep.build_schema(prep.top_features(15, method="anova")))
    y, accuracies = np.arange(60) % 2, []

    def score(noise, *steps):
        return cross_val_score(make_pipeline(*steps, LogisticRegression()), noise, y, cv=3).mean()

    for noise in np.random.default_rng(0).normal(size=(4, 60, 2000)):  # 60 guesses vary too much
        accuracies.append(score(noise, select))
        assert accuracies[-1] == score(noise, SelectKBest(k=15))
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.1)
    assert score(select.fit_transform(noise, y)) > 0.8  # selection before the split


def test_the_example_finds_the_right_parameters(monkeypatch, capsys):
    printed = run_example("sklearn_pipeline.py", monkeypatch, capsys)
    assert "{'prep__iqr_bounds__k': 1.5, 'prep__max_nan_share__limit': 0.5}" in printed
    assert "Features: heat, vibration, pressure_bar\n" in printed
