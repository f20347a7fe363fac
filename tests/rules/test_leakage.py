import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import prepchecks as prep
from tests.support.engines import ENGINES
from tests.support.helpers import findings, on_every_engine, statuses


def leaks(data):
    found = statuses(data, prep.no_target_leakage(), target="y")
    return [label for label, status in found.items() if status == "failed"]


def innocent(y):
    rng, n = np.random.default_rng(0), len(y)
    data = pd.DataFrame(rng.normal(size=(n, 30))).mask(rng.random((n, 30)) < 0.02)
    ids = {
        "counter": np.arange(n),
        "key": [f"k{at}" for at in range(n)],
        "code": rng.permutation(n),
    }
    return data.assign(**ids, constant=1, strong=y + rng.normal(0, np.std(y) * 2.5 + 0.4, n), y=y)


@on_every_engine
@pytest.mark.parametrize("sizes", [(30, 30), (990, 10), (198, 2), (5000, 3000, 50)])
@pytest.mark.parametrize("shuffled", [True, False])
def test_leaks_are_found_and_ids_are_not(sizes, shuffled):
    rng = np.random.default_rng(1)
    y = np.repeat(range(len(sizes)), sizes)
    y = rng.permutation(y) if shuffled else y
    data = innocent(y).assign(
        copy=y,
        recoded=np.array(["x", "z", "w"])[y],
        follow_up=np.where(y == 1, np.nan, rng.normal(size=len(y))),
        died_on=pd.Series(pd.date_range("2020", periods=len(y), freq="h")).where(y == 1),
    )
    assert leaks(data) == ["copy", "recoded", "follow_up", "died_on"]


@on_every_engine
def test_a_measurement_that_separates_the_classes():
    y = np.arange(500) % 2
    assert leaks(innocent(y).assign(score=y + np.random.default_rng(0).normal(0, 0.1, 500))) == [
        "score"
    ]


@on_every_engine
def test_a_numeric_target():
    y = np.random.default_rng(1).lognormal(size=5000)
    data = innocent(y).assign(log=np.log(y), band=pd.qcut(y, 20, labels=False).astype(str))
    assert leaks(data) == ["log", "band"]


@on_every_engine
def test_too_few_rows_are_skipped():
    assert statuses({"a": [0, 1], "y": [0, 1]}, prep.no_target_leakage(), target="y") == {
        "a": "skipped"
    }


@on_every_engine
def test_an_id_stays_innocent_once_shuffled_or_with_a_gap():
    data = pd.DataFrame({"id": np.arange(200.0), "y": np.repeat([0, 1], 100)})
    assert leaks(data.sample(frac=1, random_state=0)) == leaks(data.mask(data == 7)) == []


@on_every_engine
def test_a_sorted_numeric_target_in_other_units():
    y = np.random.default_rng(0).integers(1, 50, 300).cumsum()
    assert leaks({"cents": y * 100, "row": np.arange(300), "y": y}) == ["cents"]


@on_every_engine
def test_amounts_sorted_by_size_are_no_running_number():
    amount = np.sort(np.random.default_rng(0).choice(100_000, 500, replace=False))
    assert leaks({"amount": amount, "y": amount > np.median(amount)}) == ["amount"]


@pytest.mark.parametrize("convert", ENGINES.values(), ids=list(ENGINES))
def test_a_million_amounts_that_a_sample_shows_once_each(convert):
    """Dask is judged on another sample, so the engines' scores differ a little."""
    amount = np.random.default_rng(9).integers(0, 1_900_000, 1_000_000)
    data = convert(pd.DataFrame({"amount": amount, "y": amount > np.median(amount)}))
    (found,) = prep.audit(data, prep.build_schema(prep.no_target_leakage(), target="y")).findings
    assert (found.status, found.observed) == ("failed", pytest.approx(1, abs=0.005))


@on_every_engine
def test_amounts_that_fill_their_range_and_repeat():
    amount = np.random.default_rng(0).integers(0, 500, 1000)
    assert leaks({"amount": amount, "y": amount > np.median(amount)}) == ["amount"]


@on_every_engine
def test_the_ranks_of_the_target():
    y = pd.Series(np.random.default_rng(0).lognormal(size=500))
    assert leaks({"up": y.rank(), "down": y.rank(ascending=False), "y": y}) == ["up", "down"]


@on_every_engine
@pytest.mark.parametrize("ids", [np.arange(200), np.arange(200) * 10, np.r_[:150, 9000:9050]])
def test_a_running_number_that_follows_the_target_is_skipped(ids):
    data = {"id": ids, "y": np.repeat([0, 1], 100)}
    found = findings(data, prep.no_target_leakage(), target="y")["id"]
    assert (found.status, found.observed) == ("skipped", None)
    assert "running number" in found.message


@on_every_engine
def test_a_running_number_that_predicts_nothing_has_its_own_score():
    found = findings({"id": range(200), "y": [0, 1] * 100}, prep.no_target_leakage(), target="y")
    assert (found["id"].status, found["id"].observed) == ("passed", 0)


def test_lists_are_judged_by_their_gaps_only():
    data = pd.DataFrame({"a": [[1], [2]] * 20, "b": [[1], None] * 20, "y": [0, 1] * 20})
    report = prep.audit(data, prep.build_schema(prep.no_target_leakage(), target="y"))
    assert [finding.status for finding in report.findings] == ["skipped", "failed"]


def orders(shares, n_rows=3000):
    rng = np.random.default_rng(0)
    y = rng.choice(["kept", "lost", "returned"], n_rows, p=shares)
    returned, amount = y == "returned", rng.lognormal(size=n_rows)
    return pd.DataFrame({"refund": amount * returned, "y": y}), returned, amount


@on_every_engine
@pytest.mark.parametrize("shares", [(0.4, 0.3, 0.3), (0.7, 0.29, 0.01)])
def test_a_column_that_marks_one_of_three_classes(shares):
    data, returned, amount = orders(shares)
    data = data.assign(
        flag=returned,
        owed=amount * ~returned,
        stage=np.where(returned, "depot", np.where(amount > 1, "van", "door")),
        gappy=data["refund"].mask(np.arange(len(data)) % 10 == 0),
    )
    for frame in (data, data[["refund", "y"]]):
        for found in findings(frame, prep.no_target_leakage(), target="y").values():
            assert (found.status, found.observed) == ("failed", 1)
            assert "its values mark class returned" in found.message
            assert "depot" not in found.message


def test_the_marked_class_of_a_private_target_stays_off_the_page():
    schema = prep.build_schema(prep.no_target_leakage(target="y"), exclude=["y"])
    report = prep.audit(orders((0.4, 0.3, 0.3))[0], schema)
    assert "returned" in str(report)
    assert "returned" not in report.to_html()


@on_every_engine
def test_honest_predictors_of_one_class_are_no_leaks():
    assert leaks(load_iris(as_frame=True).frame.rename(columns={"target": "y"})) == []
    data, returned, amount = orders((0.7, 0.29, 0.01))
    shared = returned | (np.arange(len(data)) % 100 == 0)
    rate = np.where(returned, 6.66, amount.round(1))
    assert leaks({"shared": shared, "rate": rate, "y": data["y"]}) == []


@on_every_engine
@pytest.mark.parametrize("copies", [2, 10])
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("key", [False, True])
def test_copies_of_a_row_are_held_out_with_it(copies, numeric, key):
    rng = np.random.default_rng(0)
    y = rng.normal(size=300) if numeric else rng.integers(0, 2, 300)
    rows = pd.DataFrame({"noise": rng.normal(size=300), "code": rng.integers(0, 10**6, 300)})
    data = pd.concat([rows.assign(leak=y * 2, y=y)] * copies, ignore_index=True)
    assert leaks(data.assign(key=rng.permutation(len(data))) if key else data) == ["leak"]


@on_every_engine
def test_copies_change_no_score():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"noise": rng.normal(size=300), "y": rng.integers(0, 2, 300)})
    once, twice = (
        findings(data, prep.no_target_leakage(), target="y")["noise"].observed
        for data in (rows, pd.concat([rows, rows]))
    )
    assert once == twice < 0.6


@on_every_engine
def test_rows_that_agree_by_nature_are_no_copies():
    code = np.arange(1000) % 50
    assert leaks({"code": code.astype(str), "y": code % 2}) == ["code"]
    state = np.arange(100) // 2
    names = [f"n{at}" for at in range(100)]
    assert leaks({"name": names, "state": state.astype(str), "y": state % 2}) == ["state"]


@on_every_engine
def test_copies_are_told_by_the_columns_that_are_not_judged_too():
    pair = np.arange(200) // 2
    data = {"pair": pair.astype(str), "x": np.random.default_rng(0).random(200), "y": pair % 2}
    assert statuses(data, prep.no_target_leakage(columns="pair"), target="y") == {"pair": "failed"}


def test_a_class_whose_rows_all_hold_one_default_is_no_set_of_copies():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 900)
    table = pd.DataFrame({"fee": np.where(y, rng.uniform(1, 9, 900), 0.5), "y": y})
    (finding,) = prep.audit(table, prep.build_schema(prep.no_target_leakage(), target="y")).findings
    assert (finding.status, finding.observed) == ("failed", 1)
