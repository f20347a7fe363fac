import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import median_abs_deviation

import prepchecks as prep
from prepchecks.rules.bounds.limits import round_past
from tests.support.helpers import findings, fixed, on_every_engine, statuses

RULES = [prep.iqr_bounds, prep.std_bounds, prep.percentile_bounds, prep.mad_bounds]
SKEWED = pd.Series(np.random.default_rng(0).lognormal(size=500))


@on_every_engine
@pytest.mark.parametrize(
    ("rule", "centre", "reach"),
    [
        (
            prep.iqr_bounds,
            SKEWED.quantile([0.25, 0.75]).mean(),
            2 * np.ptp(SKEWED.quantile([0.25, 0.75])),
        ),
        (prep.std_bounds, SKEWED.mean(), 3 * SKEWED.std()),
        (prep.mad_bounds, SKEWED.median(), 3.5 * 1.4826 * median_abs_deviation(SKEWED)),
        (
            prep.percentile_bounds,
            SKEWED.quantile([0.05, 0.95]).mean(),
            np.ptp(SKEWED.quantile([0.05, 0.95])) / 2,
        ),
    ],
)
def test_bounds_agree_with_pandas_and_scipy(rule, centre, reach):
    result = fixed({"a": SKEWED}, rule())
    assert result.plan.bounds["a"] == pytest.approx((centre - reach, centre + reach))
    assert result.data["a"].equals(SKEWED.clip(*result.plan.bounds["a"]))


@on_every_engine
def test_a_gap_is_not_an_outlier():
    data = fixed({"a": [1, 2, 3, 4, 5, 60, None]}, prep.iqr_bounds(action="drop_rows")).data
    assert data.index.tolist() == [0, 1, 2, 3, 4, 6]


@on_every_engine
@pytest.mark.parametrize("rule", RULES)
def test_infinity_is_outside_finite_bounds(rule):
    result = fixed({"a": [1, 2, 3, 4, np.inf]}, rule())
    low, high = result.plan.bounds["a"]
    assert math.isfinite(low)
    assert result.data["a"].iloc[-1] == high < math.inf


@on_every_engine
@pytest.mark.parametrize(
    "dtype", ["int64", "Int64", "uint8", "int16[pyarrow]", "object", "Sparse[int]"]
)
def test_a_cap_keeps_the_dtype(dtype):
    column = pd.Series([1, 2, 3, 4, 5, 60], dtype=dtype)
    capped = fixed({"a": column}, prep.iqr_bounds()).data["a"]
    assert (capped.tolist(), capped.dtype) == ([1, 2, 3, 4, 5, 8], column.dtype)


@on_every_engine
def test_a_cap_rounds_inward():
    column = pd.Series([0, 11, 12, 13, 14, 15], dtype="int64[pyarrow]")
    assert fixed({"a": column}, prep.iqr_bounds()).data["a"].iloc[0] == 8


@on_every_engine
@pytest.mark.parametrize("dtype", ["float32", "float16", "Float32", "float[pyarrow]"])
@pytest.mark.parametrize("rule", RULES)
def test_narrow_floats_are_capped_inside_the_exact_bounds(rule, dtype):
    column = (SKEWED - 1 / SKEWED).astype(dtype)
    low, high = fixed({"a": column.astype(float)}, rule()).plan.bounds["a"]
    result = fixed({"a": column}, rule())
    capped = result.data["a"].astype(float)
    assert result.data["a"].dtype == column.dtype
    assert result.plan.bounds["a"] == (capped.min(), capped.max())
    assert low <= capped.min() < capped.max() <= high


@on_every_engine
@pytest.mark.parametrize(
    ("dtype", "base"), [("int64", 2**60), ("Int64", -(2**62)), ("uint64", 2**63)]
)
def test_large_integers_stay_exact(dtype, base):
    column = pd.Series([base + step for step in (1, 2, 3, 4, 5, 60)], dtype=dtype)
    capped = fixed({"a": column}, prep.iqr_bounds()).data["a"]
    assert [value - base for value in capped.tolist()] == [1, 2, 3, 4, 5, 8]


@on_every_engine
@pytest.mark.parametrize(
    ("column", "rule"),
    [
        ([0] * 8 + [1, 900], prep.iqr_bounds),
        ([0] * 8 + [1, 900], prep.mad_bounds),
        ([7, 7, 7], prep.std_bounds),
        ([0.1] * 70, prep.std_bounds),
        ([7, 7, 7], prep.percentile_bounds),
    ],
)
def test_no_spread_is_skipped(column, rule):
    result = fixed({"a": column}, rule())
    assert result.data["a"].tolist() == column
    assert "skipped, no spread" in result.report.findings[0].message


@on_every_engine
def test_rows_go_by_position():
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]}, index=[0, 0, 1, 1, 2, 2])
    assert fixed(frame, prep.iqr_bounds(action="drop_rows")).data["a"].tolist() == [1, 2, 3, 4, 5]


@on_every_engine
def test_discrete_columns_are_judged_only_when_named():
    data = {"kids": [0, 1] * 20 + [8], "flag": [False] * 40 + [True]}
    assert set(statuses(data, prep.std_bounds()).values()) == {"skipped"}
    assert set(statuses(data, prep.std_bounds(columns=list(data))).values()) == {"failed"}


@on_every_engine
def test_a_named_column_that_is_skipped_gets_a_warning():
    with pytest.warns(prep.SkippedColumnWarning, match="name: skipped, not numeric"):
        findings({"name": ["a", "b"]}, prep.iqr_bounds(columns="name"))


@on_every_engine
def test_one_tail():
    data = {"a": [-60, 1, 2, 3, 4, 5, 6, 60, -np.inf]}
    result = fixed(data, prep.iqr_bounds(tail="upper"))
    assert result.plan.bounds["a"] == (-math.inf, 10.5)
    assert result.data["a"].tolist() == [-60, 1, 2, 3, 4, 5, 6, 10.5, -70]
    assert result.plan.apply(pd.DataFrame({"a": [-1e9]}))["a"].tolist() == [-1e9]
    assert fixed(data, prep.iqr_bounds(tail="lower")).plan.bounds["a"] == (-3.5, math.inf)


@on_every_engine
@pytest.mark.parametrize(
    ("dtype", "after"), [("float32", "float32"), ("Int8", "Int8"), ("int64", "Int64")]
)
def test_set_nan(dtype, after):
    column = pd.Series([1, 2, 3, 4, 5, 60], dtype=dtype)
    blanked = fixed({"a": column}, prep.iqr_bounds(action="set_nan")).data["a"]
    assert (blanked.isna().tolist(), blanked.dtype) == ([False] * 5 + [True], after)


@on_every_engine
def test_tolerated_outliers_stay_and_new_data_is_still_bounded():
    data = {"a": [*range(1, 10), 60]}
    result = fixed(data, prep.iqr_bounds(max_share=0.1))
    assert result.data["a"].tolist() == data["a"]
    assert result.plan.bounds["a"] == (-3, 70)
    assert statuses(data, prep.iqr_bounds(max_share=0.09)) == {"a": "failed"}


@on_every_engine
def test_the_report_shows_outliers_with_their_row_labels():
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]}, index=list("uvwxyz"))
    found = findings(frame, prep.iqr_bounds())["a"]
    assert (found.evidence["n_outliers"], found.evidence["examples"]) == (1, (("z", 60),))
    assert str(found).endswith("fix caps them (such as 60 in row z)")


@on_every_engine
def test_a_value_on_a_percentile_passes():
    bounds = fixed({"a": range(101)}, prep.percentile_bounds(0.07, 0.57)).plan.bounds
    assert bounds == {"a": (7, 57)}


@on_every_engine
def test_a_heavy_tail_warns_and_stays():
    data = {"a": [*range(90), *range(10_000, 10_010)], "b": [*range(99), 10_000]}
    with pytest.warns(UserWarning, match="heavy tail"):
        result = fixed(data, prep.iqr_bounds(3, heavy_tail=0.05))
    assert list(result.plan.bounds) == ["b"]
    assert result.data["a"].tolist() == data["a"]


@on_every_engine
def test_a_heavy_tail_does_not_let_infinity_through():
    tail = [*range(90), *range(10_000, 10_010)]
    result = fixed({"a": [*tail, np.inf]}, prep.iqr_bounds(3, heavy_tail=0.05))
    assert (result.report.passed, result.data["a"].tolist()) == (False, [*tail, 11_000])


@on_every_engine
def test_frozen_bounds_fail_new_outliers_and_text():
    schema = fixed({"a": [1, 2, 3, 4, 5, 60]}, prep.iqr_bounds()).schema
    assert prep.audit(pd.DataFrame({"a": [8, None]}), schema).passed
    assert not prep.audit(pd.DataFrame({"a": [9]}), schema).passed
    assert not prep.audit(pd.DataFrame({"a": ["1"]}), schema).passed


@on_every_engine
@pytest.mark.parametrize(
    ("rule", "last"),
    [
        (prep.iqr_bounds(3, heavy_tail=0.05), np.inf),
        (prep.iqr_bounds(tail="lower"), 50),
        (prep.iqr_bounds(max_share=0.2), 50),
        (prep.within_bounds(1), 50),
    ],
)
def test_the_largest_cell_is_in_no_output_for_sharing(rule, last, tmp_path, caplog):
    values = [*range(1, 91), *range(10_000, 10_009), 87_654.0, last]
    with caplog.at_level("INFO", "prepchecks"):
        result = fixed({"a": values}, rule)
    result.plan.save(tmp_path / "plan.json")
    shared = [(tmp_path / "plan.json").read_text(), result.report.to_html(), caplog.text]
    shared.append(result.schema.to_yaml())
    assert not any(digits in text for text in shared for digits in ("87654", "87,654", "87,7"))
    assert result.data["a"].tolist() == [*values[:-1], min(last, 90_000)]


@pytest.mark.parametrize(
    ("value", "start", "side", "expected"),
    [
        (87_654, 1, 1, 90_000),
        (60, -3, 1, 70),
        (3, 3, 1, 4),
        (-60.0, 10.5, -1, -70.0),
        (0.0123, 0, 1, 0.013),
        (0.0, 0, -1, -1.0),
        (2**64 - 1, 0, 1, 19 * 10**18),
        (1.75e308, -1.75e308, 1, np.finfo(float).max),
    ],
)
def test_rounding_past_an_extreme_value(value, start, side, expected):
    assert round_past(value, start, side) == expected
