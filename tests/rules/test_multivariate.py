import numpy as np
import pandas as pd
import pytest

import prepchecks as prep
from prepchecks.stats.outlier_detectors import FIT_ROWS
from tests.support.helpers import findings, fixed, on_engines, on_every_engine

pytestmark = pytest.mark.filterwarnings("ignore::prepchecks.SkippedColumnWarning")


def gaussian(n_rows=1500, n_columns=6, gaps=0.0, shared=0.0):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_rows, n_columns)) + shared * rng.normal(size=(n_rows, 1))
    values[rng.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values / np.hypot(1, shared))


@on_engines("dask")
@pytest.mark.parametrize("method", FIT_ROWS)
@pytest.mark.parametrize("options", [{}, {"gaps": 0.15, "shared": 2}], ids=["plain", "gappy"])
def test_far_points_go_and_clean_rows_stay(method, options):
    data = gaussian(**options)
    data.iloc[0], data.iloc[1], data.iloc[2, 3], data.iloc[3, 0] = 8, [7, -7] * 3, 9, np.inf
    data = (data * [1, 1e3, 1e-3, 5, 1, 1] + 100).assign(text="x", rare=np.arange(1500) % 100 == 5)
    dropped = fixed(data, prep.no_multivariate_outliers(method)).dropped_rows.index
    assert {0, 1, 2, 3} <= set(dropped)
    assert len(dropped) - 4 < 0.01 * len(data)


@on_every_engine
def test_lof_finds_a_point_between_clusters():
    data = gaussian(600, 2) * 0.3
    data.iloc[300:] += 10
    data.iloc[0] = 5
    assert 0 in fixed(data, prep.no_multivariate_outliers("lof")).dropped_rows.index


@on_every_engine
def test_contamination_sets_the_share():
    assert len(fixed(gaussian(400), prep.no_multivariate_outliers("lof", 0.05)).data) == 380


@on_every_engine
def test_a_sample_is_fitted_and_every_row_scored(monkeypatch):
    monkeypatch.setitem(FIT_ROWS, "one_class_svm", 300)
    data = gaussian()
    data.iloc[::150, 0] = 12
    result = fixed(data, prep.no_multivariate_outliers("one_class_svm"))
    assert set(range(0, 1500, 150)) <= set(result.dropped_rows.index)
    assert "fitted on a sample of 300 rows" in result.report.findings[0].message


@on_every_engine
def test_the_plan_drops_training_rows_only(tmp_path):
    data = gaussian(300)
    data.iloc[5] = 9
    result = fixed(data, prep.no_multivariate_outliers("elliptic_envelope"))
    result.plan.save(tmp_path / "plan.json")
    plan = prep.Plan.load(tmp_path / "plan.json")
    assert len(result.data) < 300
    assert plan.apply(data, drop_rows=True).equals(result.data)
    assert len(plan.apply(data + 1, drop_rows=True)) == len(plan.apply(data)) == 300
    assert result.schema.checks == []


@on_engines("polars", "dask")
@pytest.mark.parametrize("method", FIT_ROWS)
@pytest.mark.parametrize("columns", [None, [0, 1]])
def test_tied_rows_give_a_flag_or_a_reason(method, columns):
    data = pd.DataFrame([(0, 0)] * 16 + [(1, 2), (2, 1), (1, 1), (90, 90)])
    found = findings(data, prep.no_multivariate_outliers(method, columns=columns))[None]
    assert found.status == "skipped" or 19 in found.repair.positions
