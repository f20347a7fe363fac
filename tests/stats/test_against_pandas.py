"""The statistics agree with pandas and NumPy, whole or in any partitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prepchecks.engines import open_table
from prepchecks.profile import Profile
from prepchecks.stats.classes import Classes
from prepchecks.stats.counts import ValueCounts
from prepchecks.strategies import messy_frames
from tests.support.engines import in_partitions

cuts = st.none() | st.lists(st.integers(0, 120), max_size=4)
numeric_frames = messy_frames(target="y", numeric_only=True)


def profile_of(frame, cuts):
    return Profile(open_table(frame if cuts is None else in_partitions(frame, cuts)))


def finite(column):
    values = column.dropna().to_numpy(dtype=float)
    return values[np.isfinite(values)]


def numeric(frame):
    return {label: column for label, column in frame.items() if column.notna().any()}


@given(messy_frames(target="y"), cuts)
def test_counts(frame, cuts):
    profile, labels = profile_of(frame, cuts), list(frame)
    gaps, frequencies = profile.missing(labels), profile.frequencies(labels, 200)
    classes = Classes.of(profile.measure(["y"], ValueCounts(10))["y"])
    by_class = profile.class_gaps(labels, "y", classes)
    for at, (label, column) in enumerate(frame.items()):
        counts = pd.Series(
            [0.0 if v == 0 else v for v in column.dropna()], dtype=object
        ).value_counts()
        assert gaps[label] == column.isna().sum()
        assert frequencies[label] == (len(counts), *[*counts, 0, 0][:2], True)
        expected = column.isna().groupby(frame["y"].to_numpy()).sum()
        assert by_class[at].tolist() == expected[list(classes.labels)].tolist()


@given(numeric_frames, cuts)
def test_quantiles_moments_and_outliers(frame, cuts):
    columns, shares = numeric(frame), (0, 0.05, 0.25, 0.5, 0.95, 1)
    profile = profile_of(
        frame.astype({c: float for c in columns if frame[c].dtype == object}), cuts
    )
    found, moments = profile.quantiles(columns, *shares), profile.moments(columns)
    outliers = profile.outliers(dict.fromkeys(columns, (1.0, 25.0)))
    for label, column in columns.items():
        values = finite(column)
        assert found[label] == (np.quantile(values, shares).tolist() if len(values) else [])
        assert moments[label].n == len(values)
        if len(values) > 1:
            assert moments[label].mean == pytest.approx(values.mean(), rel=1e-12, abs=1e-12)
            assert moments[label].std == pytest.approx(values.std(ddof=1), rel=1e-12, abs=1e-12)
        outside = column.dropna()[lambda c: (c < 1) | (c > 25)]
        assert outliers[label].n == len(outside)
        assert list(outliers[label].examples) == list(outside.head(3).items())


@pytest.mark.parametrize("order", ["shuffled", "sorted", "tied"])
@pytest.mark.parametrize("cuts", [None, [0, 0, 7, 30_000, 30_001, 90_000], range(0, 300_000, 8000)])
def test_long_columns(order, cuts):
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=300_000) + 1e8
    values = {"shuffled": values, "sorted": np.sort(values), "tied": values.round()}[order]
    values[rng.random(len(values)) < 0.2] = np.nan
    values[:5], values[-5:] = -np.inf, np.inf
    column = pd.Series(values)
    profile, clean = profile_of(column.to_frame("a"), cuts), finite(column)
    shares = (0.001, 0.25, 0.5, 0.75, 0.999)
    assert profile.quantiles(["a"], *shares)["a"] == np.quantile(clean, shares).tolist()
    around = profile.distances({"a": 1e8 + 1}, 0.5)
    assert around["a"] == [np.median(np.abs(clean - (1e8 + 1)))]
    assert profile.moments(["a"])["a"].std == pytest.approx(clean.std(ddof=1), rel=1e-12)
    outliers = profile.outliers({"a": (-np.inf, 1e8 + 50)})["a"]
    assert outliers.n == (column > 1e8 + 50).sum() + 5
    assert (outliers.least, outliers.most) == (clean.min(), clean.max())


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_moments_at_the_ends_of_the_float_range(scale):
    values = np.array([1.0, 2, 4, 9])
    moments = profile_of(pd.DataFrame({"a": values * scale}), [2]).moments(["a"])["a"]
    assert moments.std / scale == pytest.approx(values.std(ddof=1))
    assert moments.mean / scale == pytest.approx(4)
