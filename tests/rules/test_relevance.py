import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway
from sklearn import feature_selection as selection

import prepchecks as prep
from prepchecks.rules.relevance.rules import METHODS
from prepchecks.stats.relevance import shuffling
from tests.support.helpers import findings, fixed, on_engines, on_every_engine


def scores(data, method):
    found = findings(data, prep.top_features(method=method), target="y")
    return [finding.observed for finding in found.values()]


def complete(n_rows, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, n_rows) if n_classes else rng.normal(size=n_rows)
    features = np.exp(rng.normal(size=(n_rows, 5)) / 2 + np.outer(y, [0, 0.05, 0.2, 0.5, 1]))
    return pd.DataFrame(features), y


@on_every_engine
@pytest.mark.parametrize("n_classes", [2, 7])
def test_anova_and_chi2_equal_scikit_learns(n_classes):
    features, y = complete(500, n_classes)
    data = features.assign(y=y)
    assert scores(data, "anova") == pytest.approx(selection.f_classif(features, y)[0], rel=1e-8)
    assert scores(data, "chi2") == pytest.approx(selection.chi2(features, y)[0], rel=1e-8)


@on_every_engine
def test_anova_on_a_numeric_target():
    features, y = complete(500, 0)
    groups = np.arange(500) % 3
    data = features.assign(group=pd.Categorical(groups), y=y)
    expected = [
        *selection.f_regression(features, y)[0],
        f_oneway(*(y[groups == g] for g in range(3)))[0],
    ]
    assert scores(data, "anova") == pytest.approx(expected, rel=1e-8)


@on_every_engine
@pytest.mark.parametrize("n_rows", [60, 3000])
@pytest.mark.parametrize("n_classes", [0, 2, 7])
def test_mutual_information_is_scikit_learns(n_rows, n_classes):
    features, y = complete(n_rows, n_classes)
    reference = selection.mutual_info_classif if n_classes else selection.mutual_info_regression
    data = features.assign(constant=0.1, y=y)
    found = scores(data, "mutual_info")
    assert found[:-1] == pytest.approx(reference(features, y, random_state=0), abs=0.01)
    assert found[-1] == 0
    assert found == scores(data, "mutual_info")


@on_every_engine
def test_mutual_information_of_tied_numbers():
    features, y = complete(10_000, 3)
    features = (features * [1, 1, 10, 10, 0.3]).round()
    expected = selection.mutual_info_classif(features, y, random_state=0)
    assert scores(features.assign(y=y), "mutual_info") == pytest.approx(expected, abs=0.02)


def planted(numeric_target, seed=0, n_rows=1000):
    rng = np.random.default_rng(seed)
    size, kind = rng.normal(size=n_rows), rng.choice(list("abc"), n_rows)
    y = size + 2 * (kind == "a") + rng.normal(size=n_rows) / 2
    data = pd.DataFrame(rng.normal(size=(n_rows, 8)) + 10).add_prefix("noise")
    data = data.assign(size=size + 10, colour=rng.choice(list("uvwxyz"), n_rows), kind=kind)
    data = data.mask(rng.random(data.shape) < 0.1)
    return data.assign(id=[f"p{at}" for at in range(n_rows)], y=y if numeric_target else y > 0.6)


@on_engines("polars", "dask")
@pytest.mark.parametrize(
    "rule",
    [lambda m: prep.top_features(2, m), lambda m: prep.min_relevance(None, m)],
    ids=["top", "min"],
)
@pytest.mark.parametrize(
    ("method", "numeric"), [(m, n) for m in METHODS for n in (0, 1) if (m, n) != ("chi2", 1)]
)
def test_planted_signal_is_found_among_gaps_and_categories(rule, method, numeric):
    assert list(fixed(planted(numeric), rule(method), target="y").data) == ["size", "kind", "y"]


@on_every_engine
def test_codes_are_not_read_as_counts():
    data = {"a": pd.Categorical([0, 2] * 10 + [1] * 20), "y": [0] * 20 + [1] * 20}
    found = findings(data, prep.min_relevance(method="chi2"), target="y")["a"]
    assert (found.observed, found.status) == (40, "passed")


@on_every_engine
@pytest.mark.parametrize("unit", [1, 1e-3, 1e6])
def test_units_do_not_change_the_lasso(unit):
    y = np.arange(200) % 2
    data = {"a": y * unit, "noise": np.random.default_rng(0).normal(size=200), "y": y}
    assert list(fixed(data, prep.min_relevance(method="lasso"), target="y").data) == ["a", "y"]


@on_engines("dask")
@pytest.mark.parametrize("n_noise", [1, 5])
def test_noise_does_not_outrank_a_flag_in_extra_trees(n_noise):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 400)
    data = pd.DataFrame(rng.normal(size=(400, n_noise))).assign(
        flag=y ^ (rng.random(400) < 0.25), y=y
    )
    for rule in (prep.min_relevance(method="extra_trees"), prep.top_features(1, "extra_trees")):
        assert list(fixed(data, rule, target="y").data) == ["flag", "y"]


@on_every_engine
def test_a_limit_and_the_ranking():
    found = findings(planted(0), prep.min_relevance(0.05), target="y")
    assert [c for c, f in found.items() if f.status == "passed"] == ["size", "kind"]
    assert sorted(f.evidence["rank"] for f in found.values()) == list(range(1, 13))


@on_every_engine
def test_gaps_carry_information_and_unlabelled_rows_do_not():
    data = {"a": [1.0] * 50 + [None] * 50 + [3] * 9, "y": [0] * 50 + [1] * 50 + [None] * 9}
    assert scores(data, "mutual_info") == pytest.approx([np.log(2)])


@on_every_engine
def test_what_a_method_cannot_take():
    data = planted(0).assign(minus=-1.0, day=pd.date_range("2020", periods=1000))
    found = findings(data, prep.top_features(1, "chi2"), target="y")
    assert "negative values" in found["minus"].message
    assert found["day"].status == found["minus"].status == "skipped"
    with pytest.raises(prep.PrepchecksError, match="continuous"):
        findings(planted(1), prep.top_features(1, "chi2"), target="y")


@on_every_engine
def test_scikit_learn_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    with pytest.raises(prep.PrepchecksError, match=r"prepchecks\[sklearn\]"):
        scores(planted(0), "extra_trees")


@on_every_engine
def test_correlation_can_prefer_the_more_relevant_column():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=500)
    data = {"echo": cause + rng.normal(0, 0.3, 500), "cause": cause, "y": cause > 0}
    assert list(fixed(data, prep.max_correlation(prefer="target"), target="y").data) == [
        "cause",
        "y",
    ]
    assert list(fixed(data, prep.max_correlation(), target="y").data) == ["echo", "y"]


def test_a_weak_signal_beats_shuffled_copies_and_noise_rarely_does():
    schema, kept = prep.build_schema(prep.min_relevance(), target="y"), []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(1000, 11))).assign(y=rng.integers(0, 2, 1000))
        data[0] += 0.5 * data["y"]
        kept.append([f.column for f in prep.audit(data, schema).findings if f.status == "passed"])
    assert all(0 in columns for columns in kept)
    assert sum(len(columns) > 1 for columns in kept) <= 5


def skewed(seed):
    rng = np.random.default_rng(seed)
    noise = pd.DataFrame(rng.lognormal(0, 2, (1000, 20))).add_prefix("noise")
    return noise.assign(y=rng.random(1000) < 0.05)


@pytest.mark.parametrize("method", ["anova", "chi2", "lasso"])
def test_skewed_noise_and_a_rare_class_pass_in_one_table_of_twenty(method):
    schema = prep.build_schema(prep.min_relevance(method=method), target="y")
    reports = (prep.audit(skewed(seed), schema) for seed in range(100))
    assert sum(any(f.status == "passed" for f in report.findings) for report in reports) <= 9


@on_every_engine
@pytest.mark.parametrize("method", ["anova", "chi2", "lasso"])
def test_a_signal_is_kept_among_skewed_noise(method):
    data = skewed(0)
    data["signal"] = np.random.default_rng(1).lognormal(data["y"] * 1.2)
    assert list(fixed(data, prep.min_relevance(method=method), target="y").data) == ["y", "signal"]


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("n_rows", [4, 7])
def test_the_moments_under_shuffling_are_those_of_every_permutation(order, n_rows):
    def described(values):
        if values.dtype == float:
            centred = (values - values.mean())[:, None]
            shape = shuffling.shape_of_numbers(centred.T, n_rows)
        else:
            flags = np.eye(values.max() + 1)[values][:, 1:]
            centred, shape = flags - flags.mean(0), shuffling.shape_of_groups(np.bincount(values))
        return shape, centred @ np.linalg.pinv(centred)

    numbers = np.random.default_rng(0).lognormal(size=(2, 7))
    groups = np.array([[0, 1, 2, 0, 0, 0, 1], [0, 1, 1, 1, 2, 3, 1]])
    orders = np.array(list(permutations(range(n_rows))))
    for pair in (numbers, groups, (numbers[0], groups[0])):
        (x, a), (y, b) = (described(values[:n_rows]) for values in pair)
        traces = (a * b[orders[:, :, None], orders[:, None]]).sum(axis=(1, 2))
        assert shuffling.moment(x, y, order) == pytest.approx(np.mean(traces**order))


@on_every_engine
@pytest.mark.parametrize("method", ["anova", "chi2"])
def test_values_in_one_class_only_have_no_score(method):
    data = {"a": [1.0, None, 2.0, None] * 10, "constant": 1.0, "y": [0, 1] * 20}
    found = findings(data, prep.top_features(1, method), target="y")
    assert (found["a"].status, found["constant"].observed) == ("skipped", 0)
