"""Columns that are measured together get the answers that pandas gives for each alone."""

import numpy as np
import pandas as pd
import pytest

from prepchecks.engines import open_table
from prepchecks.profile import Profile
from tests.support.engines import ENGINES


def neighbours(n_rows):
    """Columns of few dtypes and unlike contents, so that each block is a mixed one."""
    rng, columns = np.random.default_rng(n_rows), {}
    for at in range(24):
        values = rng.normal(at * 100, 1 + at, n_rows).round(at % 3)
        gaps = rng.random(n_rows) < (0, 0.3, 0.99, 1)[at % 4]
        if at % 5 == 0:
            values[::7] = (np.inf, -np.inf)[at % 2]
        columns[f"f{at}"] = pd.Series(values).mask(gaps)
        whole = rng.integers(-(5**at), 5**at // 3 + 2, n_rows) // (1 + 1000 * (at > 20))
        columns[f"i{at}"] = pd.Series(whole, dtype="Int64").mask(gaps)
    return pd.DataFrame(columns)


def test_spreads_at_the_ends_of_the_float_range_beside_ordinary_ones():
    scales, values = [1e-200, 1.0, 1e300], np.array([-3, 1, np.nan, 4.0])
    frame = pd.DataFrame({scale: values * scale for scale in scales})
    for scale, found in Profile(open_table(frame)).moments(scales).items():
        assert found.std / scale == pytest.approx(np.nanstd(values, ddof=1))


@pytest.mark.parametrize("kind", ["numpy", "arrow", "polars", "dask"])
@pytest.mark.parametrize("n_rows", [9, 1500, 12_000])
def test_each_column_of_a_block_gets_its_own_answer(kind, n_rows):
    frame = neighbours(n_rows)
    labels, profile = list(frame), Profile(open_table(ENGINES[kind](frame)))
    assert profile.missing(labels) == frame.isna().sum().to_dict()
    quantiles, moments = profile.quantiles(labels, 0.1, 0.75), profile.moments(labels)
    counts = profile.frequencies(labels, 50)
    outliers = profile.outliers({label: (-3.0, 100.0 * at) for at, label in enumerate(labels)})
    for at, (label, column) in enumerate(frame.items()):
        present = column.dropna().astype(float)
        finite, tally = present[np.isfinite(present)], column.value_counts()
        assert outliers[label].n == (~present.between(-3, 100 * at)).sum()
        assert quantiles[label] == pytest.approx(finite.quantile([0.1, 0.75]).dropna().tolist())
        assert moments[label].n == len(finite)
        if len(finite) > 1:
            assert moments[label].std == pytest.approx(finite.std())
        if len(tally) <= 50:
            assert counts[label][:3] == (len(tally), *[*tally, 0, 0][:2])
        else:
            assert 50 < counts[label].distinct <= len(tally)
