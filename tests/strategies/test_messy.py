import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from prepchecks.strategies import messy_frames
from tests.strategies.sampling import drawn, smallest


@pytest.fixture(scope="module")
def frames():
    return drawn(messy_frames(), 200)


def test_the_columns_are_awkward(frames):
    columns = [column for frame in frames for _, column in frame.items() if len(frame) > 4]
    floats = [column for column in columns if column.dtype == float]
    assert len({str(column.dtype) for column in columns}) >= 15
    assert any(np.isinf(column).any() for column in floats)
    assert any(column.abs().min() > 1e7 for column in floats)
    assert any(column.isna().all() for column in columns)
    assert any(0 < column.isna().mean() < 1 for column in columns)
    assert any(column.astype(object).isin(["?", "n/a"]).any() for column in columns)
    assert any(c.dtype == object and {type(None), float} <= set(map(type, c)) for c in columns)
    assert 0 < np.mean([column.nunique() <= 1 for column in columns]) < 0.25


def test_the_labels_and_indexes_are_awkward(frames):
    assert {type(label) for frame in frames for label in frame} == {str, int, float, tuple}
    assert all(frame.columns.is_unique for frame in frames)
    assert any(not frame.index.is_unique for frame in frames)
    assert any(isinstance(frame.index, pd.MultiIndex) for frame in frames)
    assert {1, 120} <= set(map(len, frames))


def test_options():
    for frame in drawn(messy_frames(target="a", numeric_only=True, size=9), 40):
        assert (len(frame), frame.columns[-1], frame.columns.is_unique) == (9, "a", True)
        assert frame["a"].isin([0, 1, 2]).all()
        kinds = {pd.api.types.infer_dtype(column.dropna()) for _, column in frame.items()}
        assert kinds <= {"floating", "integer", "empty"}
    assert all(list(frame) == ["p", 7] for frame in drawn(messy_frames(columns=["p", 7])))


def test_a_failure_shrinks_to_one_cell():
    assert smallest(messy_frames(), lambda frame: frame.isna().any(axis=None)).shape == (1, 1)


def test_it_needs_no_pyarrow():
    code = (
        "from importlib.machinery import PathFinder as P; find = P.find_spec\n"
        "P.find_spec = lambda name, *a: None if name == 'pyarrow' else find(name, *a)\n"
        "from prepchecks.strategies import messy_frames, sampling\n"
        "import sys\n"
        "print(len(sampling.examples(messy_frames(), 30, seed=0)), 'pyarrow' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "30 False\n", run.stderr
