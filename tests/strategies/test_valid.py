import copy
import pickle

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prepchecks as prep
from benchmarks.workloads import five_rules
from prepchecks.strategies import valid_frames, verdicts
from tests.strategies.sampling import drawn, failing, rules_with, smallest


def numbers(frame, without="outcome"):
    return frame.drop(columns=without, errors="ignore").select_dtypes("number").astype(float)


def floats(count):
    return {f"c{at}": pa.Column(float, nullable=True) for at in range(count)}


@pytest.fixture(scope="module")
def five():
    return drawn(valid_frames(five_rules()), 100)


def test_frames_pass_the_five_rules(five):
    assert len(five) == 100
    assert [frame for frame in five if failing(frame, five_rules())] == []


def test_pandas_agrees_that_they_pass(five):
    for frame in five:
        features = frame.drop(columns="outcome")
        assert features.isna().mean().max() <= 0.35
        assert features.nunique().min() > 1
        r = numbers(frame).corr(min_periods=max(3, min(30, len(frame) // 2))).abs().to_numpy()
        assert not (np.triu(r, 1) > 0.9).any()


def test_frames_vary(five):
    assert len({frame.to_csv() for frame in five}) >= 85
    assert len({frame.shape for frame in five}) >= 15
    assert len({str(dtype) for frame in five for dtype in frame.dtypes}) >= 6


def test_frames_reach_the_limits(five):
    def on_a_fence(table):
        q1, q3 = table.quantile(0.25), table.quantile(0.75)
        return (np.isclose(table.max(), q3 + 1.5 * (q3 - q1), rtol=1e-12) & (q3 > q1)).any()

    def top_ratios(frame):
        counts = [frame[label].value_counts() for label in frame.columns.drop("outcome")]
        return [count.iloc[0] / count.iloc[1] for count in counts]

    assert any((20 * frame.isna().sum() == 7 * len(frame)).any() for frame in five)
    assert any(on_a_fence(numbers(frame)) for frame in five)
    assert any(19 in top_ratios(frame) for frame in five)
    assert any(numbers(frame).corr().abs().stack().between(0.897, 0.9).any() for frame in five)


def test_gaps_reach_the_edge_of_the_balance_band():
    schema = prep.build_schema(
        prep.nan_class_balance(), target="y", columns={**floats(3), "y": pa.Column(bool)}
    )
    ratios = []
    for frame in drawn(valid_frames(schema, size=200), 30):
        sizes = frame["y"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        gaps = frame.drop(columns="y").isna()
        rates = gaps.loc[:, gaps.mean() > 0.15].groupby(frame["y"]).mean().reindex(sizes.index)
        ratios += (rates.iloc[0] / rates.iloc[1]).tolist()
    assert all(0.7 - 1e-12 <= ratio <= 1.3 + 1e-12 for ratio in ratios)
    assert max(ratios) > 1.25 or min(ratios) < 0.73


def test_frames_are_built_and_not_searched_for(monkeypatch):
    strategy, judge, calls = valid_frames(five_rules()), verdicts.judge, []
    monkeypatch.setattr(verdicts, "judge", lambda *a, **k: calls.append(1) or judge(*a, **k))
    assert len(drawn(strategy, 40)) == 40
    assert len(calls) <= 50


def test_a_wide_schema_with_a_tight_gap_limit():
    frames = drawn(prep.build_schema(prep.max_nan_share(0.05), columns=floats(28)).strategy(), 40)
    assert all(list(frame) == list(floats(28)) for frame in frames)
    assert max(frame.isna().mean().max() for frame in frames) == 0.05
    assert np.mean([frame.nunique() <= 1 for frame in frames if len(frame) > 1]) < 0.05


@pytest.mark.parametrize("target", [None, "y"])
def test_the_recommended_schema_warns_at_most_of_small_classes(target):
    schema = prep.recommended_schema(target, exclude=["id"])
    for frame in drawn(schema.strategy(), 25):
        assert "id" in frame
        assert failing(frame, schema) == set()
        assert rules_with("warned", frame, schema) <= {"min_class_size"}  # the frames are short


def test_the_schema_of_a_fix():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": rng.normal(50, 5, 99), "age": rng.integers(18, 90, 99), "k": 1})
    result = prep.fix(table.assign(outcome=np.arange(99) % 2), five_rules())
    frames = drawn(result.schema.strategy(), 30)
    assert all(list(frame) == ["dose", "age", "outcome"] for frame in frames)
    assert not any(failing(frame, result.schema) for frame in frames)
    values = pd.concat([frame["dose"].astype(float) for frame in frames])
    assert (values.min(), values.max()) == result.plan.bounds["dose"]


def test_tolerated_outliers_are_used_up():
    schema = prep.build_schema(prep.within_bounds(0, 10, max_share=0.1), columns=floats(2))
    frames = drawn(valid_frames(schema, size=30))
    assert max((((f < 0) | (f > 10)).sum() / f.count()).max() for f in frames) == 0.1


def test_a_low_correlation_limit_on_many_columns():
    schema = prep.build_schema(prep.max_correlation(0.2), prep.not_constant(), columns=floats(10))
    for frame in drawn(valid_frames(schema, size=60), 8):
        assert not (np.triu(frame.corr(min_periods=30).abs(), 1) > 0.2).any()


def test_rules_in_the_columns_of_a_model():
    class Visits(pa.DataFrameModel):
        dose: float = pa.Field(ge=0, nullable=True, max_nan_share=0.2, iqr_bounds={"k": 3})
        weight: int = pa.Field(in_range={"min_value": 30, "max_value": 200}, max_correlation=0.5)
        ward: str = pa.Field(isin=["a", "b", "?"], not_constant=True, no_placeholders=True)

    frames = drawn(valid_frames(Visits))
    assert not any(failing(frame, Visits) for frame in frames)
    assert set(pd.concat(frames)["ward"]) == {"a", "b"}


def test_a_series_schema():
    schema = pa.SeriesSchema(float, [prep.max_nan_share(0.25)], nullable=True, name="dose")
    found = drawn(valid_frames(schema), 25)
    assert max(schema.validate(series).isna().mean() for series in found) == 0.25


def test_made_up_columns_obey_the_rules_on_names_and_numbers():
    schema = prep.build_schema(prep.forbidden_columns("x0"), prep.top_features(2), target="y")
    assert {tuple(frame) for frame in drawn(valid_frames(schema))} == {
        ("x1", "y"),
        ("x1", "x2", "y"),
    }


def test_size_and_n_columns():
    frames = drawn(valid_frames(five_rules(), size=7, n_columns=3))
    assert {frame.shape for frame in frames} == {(7, 4)}


def test_a_failure_shrinks_to_a_small_frame():
    frame = smallest(valid_frames(five_rules()), lambda frame: frame["x0"].hasnans)
    assert list(frame) == ["x0", "outcome"]
    assert len(frame) <= 7  # at 7 rows one gap is too few for the balance rule to judge
    assert frame["x0"].dropna().isin(range(7)).all()


def test_a_failure_prints_as_a_whole_table():
    @settings(phases=["generate"])
    @given(valid_frames(prep.build_schema(columns=floats(28)), size=2))
    def fails(frame):
        raise KeyError

    with pytest.raises(KeyError) as caught:
        fails()
    lines = "\n".join(getattr(caught.value, "__notes__", [])).splitlines()
    top = next(at for at, line in enumerate(lines) if line.split() == list(floats(28)))
    assert len(lines[top]) == len(lines[top + 1]) == len(lines[top + 2])
    assert "'c27': float64" in lines[top + 3]


def test_examples_are_plain_frames(five):
    frame = five[-1]
    assert type(frame) is pd.DataFrame
    for twin in (pickle.loads(pickle.dumps(frame)), copy.deepcopy(frame)):
        pd.testing.assert_frame_equal(twin, frame)


def test_example():
    schema = five_rules()
    frame = schema.example(size=12, seed=3)
    assert len(schema.validate(frame)) == 12
    pd.testing.assert_frame_equal(schema.example(size=12, seed=3), frame)
    assert not schema.example(size=12).equals(frame)


@settings(max_examples=3)
@given(st.data())
def test_a_strategy_can_be_made_inside_a_test(data):
    schema = prep.build_schema(columns={"a": pa.Column(str, pa.Check.str_matches("^in[0-9]$"))})
    assert data.draw(schema.strategy())["a"].str.fullmatch("in[0-9]").all()
