"""Property tests for preparation code: run this file with pytest, or with python."""

import numpy as np
import pandera.pandas as pa
import pytest
from hypothesis import find, given, settings

import prepchecks as prep
from prepchecks.strategies import invalid_frames, messy_frames, valid_frames

FEATURES = ["age", "lactate"]
SCHEMA = prep.build_schema(
    prep.max_nan_share(0.2),
    prep.not_constant(),
    columns={
        "age": pa.Column(int, pa.Check.in_range(18, 110)),
        "lactate": pa.Column(float, pa.Check.in_range(0.1, 30), nullable=True),
        "died": pa.Column(bool),
    },
    target="died",
)


def first_standardise(frame):
    features = frame[FEATURES]
    return ((features - features.mean()) / features.std()).to_numpy()


def standardise(frame):
    features = SCHEMA.validate(frame)[FEATURES]
    return ((features - features.mean()) / features.std()).fillna(0).to_numpy()


@settings(deadline=None)
@given(valid_frames(SCHEMA))
def test_whatever_the_schema_admits_can_be_standardised(frame):
    assert np.isfinite(standardise(frame)).all()


@settings(deadline=None)
@given(invalid_frames(SCHEMA, rule="max_nan_share"))
def test_too_many_missing_values_are_refused(frame):
    with pytest.raises(pa.errors.SchemaError, match="missing"):
        standardise(frame)


@settings(deadline=None)
@given(messy_frames(target="died"))
def test_a_cap_keeps_every_row_and_dtype(frame):
    repaired = prep.fix(frame, prep.build_schema(prep.iqr_bounds(), target="died")).data
    assert repaired.index.equals(frame.index)
    assert repaired.dtypes.tolist() == frame.dtypes.tolist()


if __name__ == "__main__":
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
            print(name, "passed")
    frame = find(valid_frames(SCHEMA), lambda f: not np.isfinite(first_standardise(f)).all())
    print(f"This frame is valid, and the first version of standardise fails on it:\n{frame}")
