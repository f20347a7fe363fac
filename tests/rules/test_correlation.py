from itertools import permutations

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from prepchecks.rules.correlation import rules as correlation
from tests.support.helpers import findings, fixed, on_every_engine, statuses

A, C = np.array([1, 1, -1, -1] * 10), np.array([1, -1, 1, -1] * 10)
CHAIN = {"a": A, "b": A + C, "c": C}
METHODS = ["pearson", "spearman", "kendall"]


@on_every_engine
@pytest.mark.parametrize("method", METHODS)
def test_constants_have_no_correlation(method):
    data = {"a": [0.1] * 40, "b": [0.7] * 40}
    assert set(statuses(data, prep.max_correlation(method=method)).values()) == {"skipped"}


@on_every_engine
@pytest.mark.parametrize("order", list(permutations("abc")))
@pytest.mark.parametrize("names", ["abc", "zax"])
def test_only_the_middle_of_a_chain_goes(order, names):
    frame = pd.DataFrame(CHAIN)[list(order)].rename(columns=dict(zip("abc", names, strict=True)))
    assert list(fixed(frame, prep.max_correlation(0.6)).plan.dropped) == [names[1]]


@on_every_engine
@pytest.mark.parametrize(
    ("prefer", "dropped"), [("first", ["a", "c"]), (["b"], ["a", "c"]), (["c", "b"], ["b"])]
)
def test_prefer(prefer, dropped):
    frame = pd.DataFrame(CHAIN)[["b", "a", "c"]]
    assert list(fixed(frame, prep.max_correlation(0.6, prefer=prefer)).plan.dropped) == dropped


@on_every_engine
def test_ties_go_to_fewer_gaps_and_the_partner_is_named():
    found = findings({"gappy": [None, *A[1:]], "full": -A}, prep.max_correlation())
    assert found["full"].status == "passed"
    assert (found["gappy"].evidence["partner"], found["gappy"].evidence["r"]) == ("full", -1)


@on_every_engine
@pytest.mark.parametrize("method", METHODS)
def test_a_correlation_on_the_limit_passes(method):
    data = pd.DataFrame({"a": A, "b": np.where(np.arange(40) < 8, -A, A)}) * [0.1, 0.3]
    assert data.corr(method).loc["a", "b"] == pytest.approx(0.6)
    assert fixed(data, prep.max_correlation(0.6, method)).plan.dropped == {}


@on_every_engine
def test_a_limit_of_one_is_refused_with_advice_that_works():
    with pytest.raises(prep.PrepchecksError, match=r"could never fail.*write 0\.999999"):
        prep.max_correlation(1.0)
    data = {"a": A * 0.1, "b": A * 0.3, "c": A + C / 100}
    assert list(fixed(data, prep.max_correlation(0.999999)).plan.dropped) == ["b"]


@on_every_engine
@pytest.mark.parametrize(("huge", "unit"), [(1e200, 1), (-1e280, 1e-60), (1, 1e-200)])
def test_a_huge_value_in_a_row_that_the_partner_lacks(huge, unit):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 12)) * unit).add_prefix("x")
    data["twin"] = data["x0"] / unit
    data.loc[0, ["x0", "twin"]] = huge, np.nan
    failed = [f for f in findings(data, prep.max_correlation()).values() if f.status == "failed"]
    assert [(f.column, f.observed) for f in failed] == [("twin", 1)]


@on_every_engine
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_others", [1, 12])
def test_a_column_with_no_correlation_to_measure_is_skipped(method, n_others):
    others = pd.DataFrame(np.random.default_rng(0).normal(size=(100, n_others))).add_prefix("x")
    data = others[:90].reindex(range(100)).assign(flag=np.arange(100) >= 95)
    assert data.corr(method)["flag"].drop("flag").isna().all()
    found = statuses(data, prep.max_correlation(method=method))
    assert (found["flag"], found["x0"]) == ("skipped", "passed" if n_others > 1 else "skipped")


@on_every_engine
def test_the_only_numeric_column_is_skipped():
    assert statuses({"a": A, "b": C.astype(str)}, prep.max_correlation())["a"] == "skipped"


@on_every_engine
def test_tiny_overlaps_are_left_out_and_counted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 200))).mask(rng.random((2000, 200)) > 0.035)
    result = fixed(frame, prep.max_correlation())
    assert result.plan.dropped == {}
    assert result.report.findings[-1].evidence["pairs_left_out"] == 200 * 199 // 2


@on_every_engine
def test_small_frames_are_judged_from_three_rows():
    assert statuses({"a": [1, 2, 3], "b": [2, 4, 6]}, prep.max_correlation())["b"] == "failed"
    assert statuses({"a": [1, 2], "b": [2, 4]}, prep.max_correlation())["b"] == "skipped"


@on_every_engine
def test_booleans_count_and_text_is_skipped():
    found = statuses({"a": A, "b": A > 0, "c": A.astype(str)}, prep.max_correlation())
    assert found == {"a": "passed", "b": "failed", "c": "skipped"}


@on_every_engine
def test_a_cap_that_raises_a_correlation():
    data = {"a": range(1, 10), "b": [1, 2, 3, 4, 100, 6, 7, 8, 9]}
    assert statuses(data, prep.max_correlation(0.6))["b"] == "passed"
    assert list(fixed(data, prep.max_correlation(0.6), prep.iqr_bounds()).plan.dropped) == ["b"]


def test_on_a_column_it_compares_with_all_others_and_drops_only_that_one():
    schema = pa.DataFrameSchema({"a": pa.Column(int, prep.max_correlation(0.6))})
    assert prep.fix(pd.DataFrame(CHAIN), schema).plan.dropped == {"a": "max_correlation"}
    both = pa.DataFrameSchema({name: pa.Column(int, prep.max_correlation()) for name in "ab"})
    result = prep.fix(pd.DataFrame({"a": A, "b": A}), both)
    with pytest.warns(prep.SkippedColumnWarning, match="no other numeric column"):
        assert list(result.schema.validate(result.data)) == ["a"]


@on_every_engine
def test_too_many_columns_are_refused(monkeypatch):
    monkeypatch.setattr(correlation, "MAX_COLUMNS", 2)
    with pytest.raises(prep.PrepchecksError, match="over the limit of 2"):
        findings(CHAIN, prep.max_correlation())
