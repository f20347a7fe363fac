import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import prepchecks as prep
from prepchecks.strategies import messy_frames
from tests.support.helpers import findings, on_every_engine, statuses


@on_every_engine
@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ([1, 2, 0], [1.0, 2.0, -0.0], "failed"),
        (pd.array([1, None], dtype="Int8"), [1, np.nan], "failed"),
        (["x", None, "z"], pd.Categorical(["x", None, "z"], categories=["z", "x"]), "failed"),
        ([None, None], [np.nan, np.nan], "failed"),
        (["x", "z"], ["z", "x"], "passed"),
        (["1", "2"], [1, 2], "passed"),
        ([np.inf, 1], [np.nan, 1], "passed"),
        ([2**60, 1], [2**60 + 1, 1], "passed"),
        ([0] * 5000, [0] * 2501 + [1] + [0] * 2498, "passed"),
    ],
)
def test_duplicates(first, second, status):
    found = statuses({"a": first, "b": second}, prep.no_duplicate_columns())
    assert found == {"a": "passed", "b": status}


@given(messy_frames(target="y"))
def test_duplicates_agree_with_comparing_the_cells(frame):
    frame = pd.concat([frame, frame.iloc[:, :1]], axis=1, ignore_index=True)
    cells = [[None if pd.isna(v) else v for v in column.tolist()] for _, column in frame.items()]
    found = findings(frame, prep.no_duplicate_columns())
    expected = {
        at: cells.index(column) for at, column in enumerate(cells) if cells.index(column) < at
    }
    assert {c: f.evidence["partner"] for c, f in found.items() if f.status == "failed"} == expected


@on_every_engine
@pytest.mark.parametrize("n_rows", [30, 20_000])
def test_linear_combinations_agree_with_the_rank(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 12)) * 10.0 ** rng.integers(-3, 4, 12))
    frame[3], frame[7], frame[8] = frame[0] - 2 * frame[2], 0.0, frame[1] * 1e6
    frame[10] = frame[9] + 1  # there is no intercept
    frame.iloc[::7, 5] = np.nan
    found = findings(frame, prep.no_linear_combinations())
    failed = {c: f.evidence["partners"] for c, f in found.items() if f.status == "failed"}
    assert failed == {3: [0, 2], 7: [], 8: [1]}
    assert np.linalg.matrix_rank(frame.dropna()) == 9


@on_every_engine
def test_too_few_complete_rows_are_not_judged():
    data = {"a": [1, 2, None], "b": [2, 4, 6], "c": [1, 5, 2]}
    assert set(statuses(data, prep.no_linear_combinations()).values()) == {"skipped"}


@on_every_engine
def test_a_flag_that_is_zero_only_in_the_complete_rows_stays():
    data = {"a": [1, 2, 5, None], "flag": [0, 0, 0, 1]}
    assert statuses(data, prep.no_linear_combinations())["flag"] == "passed"
