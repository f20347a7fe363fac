"""Every route through the pair search gives the pairs that pandas' `corr` puts above the limit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prepchecks import parallel
from prepchecks.engines import open_table
from prepchecks.profile import Profile
from prepchecks.stats import pair_sums, unrelated_pairs
from prepchecks.strategies import messy_frames
from tests.support.engines import in_partitions

METHODS = ["pearson", "spearman", "kendall"]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:(pandas|scipy)")


def assert_agrees(frame, method, limit, overlap=3, table=None, focus=None):
    profile = Profile(table or open_table(frame))
    labels = [label for label, moments in profile.moments(list(frame)).items() if moments.norm]
    if not labels:
        return
    focus = focus or len(labels)
    values = pd.DataFrame({at: frame[c].astype(float).to_numpy() for at, c in enumerate(labels)})
    values = values.replace([np.inf, -np.inf], np.nan)
    expected = (values - values.median()).corr(method, min_periods=overlap).to_numpy().copy()
    np.fill_diagonal(expected, np.nan)
    expected[focus:, focus:] = np.nan
    search = profile.pairs(labels, focus, method, limit, overlap)
    places = np.arange(len(labels))
    assert (search.conflicts(places) == (np.abs(expected) > limit + 1e-12)).all()
    pairs = [tuple(pair) for pair in np.argwhere(np.abs(expected) > limit)[:50].tolist()]
    assert search.correlations(pairs) == pytest.approx([expected[p] for p in pairs], abs=1e-9)
    few = values.notna().astype(int).pipe(lambda m: m.T @ m).to_numpy() < overlap
    np.fill_diagonal(few, False)
    assert search.left_out(places)[:focus].tolist() == few.sum(axis=1)[:focus].tolist()


def related(n_rows, n_columns, gaps=0.2, seed=0):
    """Columns whose correlations cover the whole range, with gaps that depend on the values."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(n_rows, 5))[:, rng.integers(0, 5, n_columns)]
    values = factors * rng.choice([-1, 1], n_columns)
    values += rng.normal(size=values.shape) * rng.uniform(0.05, 0.8, n_columns)
    values[rng.random(values.shape) < rng.uniform(0, gaps, n_columns)] = np.nan
    values[:, 0] = np.where(np.abs(values[:, 0]) > 0.7, np.nan, values[:, 0])
    values[:, 1] = np.nan_to_num(values[:, 1]).round()
    return pd.DataFrame(values)


@given(
    messy_frames(target="y", numeric_only=True),
    st.sampled_from(METHODS),
    st.sampled_from([0.2, 0.8]),
)
def test_messy_frames(frame, method, limit):
    frame = frame.loc[:, [column.notna().any() for _, column in frame.items()]]
    assert_agrees(frame.set_axis(range(frame.shape[1]), axis=1), method, limit)


@pytest.mark.parametrize("limit", [0.1, 0.7, 0.9, 0.99])
@pytest.mark.parametrize("gaps", [0, 0.3, 0.99])
def test_pearson_screens(limit, gaps):
    assert_agrees(related(9000, 60, gaps), "pearson", limit, overlap=30)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize(("limit", "gaps"), [(0.3, 0.3), (0.8, 0), (0.8, 0.2), (0.9, 0.95)])
def test_rank_screens(method, limit, gaps):
    assert_agrees(related(600, 24, gaps), method, limit, overlap=30)


@pytest.mark.parametrize(
    "distort",
    [
        lambda frame: frame + 1e8,
        lambda frame: frame * 1e-30,
        lambda frame: np.exp(frame * 4),
        lambda frame: frame.mask(np.eye(*frame.shape, dtype=bool), 1e25),
        lambda frame: frame.sort_values(2),
        lambda frame: (frame > 2.5).astype(float).mask(frame.isna()),
    ],
    ids=["offset", "tiny", "heavy", "sentinel", "sorted", "flags"],
)
def test_pearson_on_awkward_numbers(distort):
    assert_agrees(distort(related(9000, 40)), "pearson", 0.85)


def test_a_correlation_carried_by_rows_that_the_screen_skips():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9000, 40)))
    for first in range(0, 40, 2):
        frame.iloc[200 * first + 1, first : first + 2] = 1000
    search = Profile(open_table(frame)).pairs(list(frame), 40, "pearson", 0.9, 3)
    assert search.conflicts(np.arange(40))[::2, 1::2].diagonal().all()


@pytest.mark.parametrize("same", [True, False])
def test_the_bounds_on_the_sums_hold_where_gaps_follow_the_values(same):
    values = related(3000, 12, gaps=0.1).to_numpy().T
    values = np.where(np.roll(values, 1, axis=0) > 1.3, np.nan, values).astype(np.float32)
    left = unrelated_pairs._Sample(np.nan_to_num(values), ~np.isnan(values))
    right = left if same else unrelated_pairs._Sample(left.values[::-1], left.valid[::-1])
    found = unrelated_pairs._bounded_sums(left, right, 2500)
    x, has_x, y, has_y = (matrix[:, :2500].astype(float) for matrix in (*left, *right))
    assert (found.n <= has_x @ has_y.T).all()
    assert (found.x >= np.abs(x @ has_y.T)).all()
    assert (found.y >= np.abs(has_x @ y.T)).all()
    expected = [x**2 @ has_y.T, has_x @ (y**2).T, -np.abs(x @ y.T)]
    np.testing.assert_allclose([found.xx, found.yy, found.xy], expected, rtol=1e-4, atol=1e-3)


def of_every_fill(n_rows=6001, n_columns=120):
    """Skewed columns from complete to nearly empty, some correlated on either side of 0.9."""
    rng = np.random.default_rng(3)
    values = rng.lognormal(0, 0.7, (n_rows, n_columns))
    for at in range(0, n_columns // 2, 2):
        values[:, at] = -values[:, n_columns - 1 - at] + rng.normal(0, 0.3 + at / 150, n_rows)
    gaps = rng.permutation(np.linspace(-0.3, 0.999, n_columns))
    return pd.DataFrame(values).mask(rng.random(values.shape) < gaps)


@pytest.mark.parametrize("focus", [None, 1, 50])
@pytest.mark.parametrize("margins", [(0, 3), (8, 30)])
def test_columns_of_every_fill_in_many_groups(monkeypatch, focus, margins):
    monkeypatch.setattr(unrelated_pairs, "_LEAST_GROUP", 4)
    monkeypatch.setattr(unrelated_pairs, "_LARGEST_GROUP", 16)
    monkeypatch.setattr(unrelated_pairs, "_BLOCK_ROWS", 500)
    monkeypatch.setattr(unrelated_pairs, "_RETRIED_SHARE", 1)
    monkeypatch.setattr(parallel, "_THREADED_PRODUCTS", 0)
    monkeypatch.setattr(unrelated_pairs, "_MARGINS", margins)
    assert_agrees(of_every_fill(), "pearson", 0.9, overlap=30, focus=focus)


def test_nearly_empty_columns_do_not_send_the_others_to_all_rows(monkeypatch):
    rng = np.random.default_rng(0)
    gaps = np.repeat([0.1, 0.92], [160, 40])
    frame = pd.DataFrame(rng.normal(size=(8000, 200))).mask(rng.random((8000, 200)) < gaps)
    gather, read = pair_sums._gather, set()

    def watched(part, columns, *rest):
        read.update(column.label for column in columns)
        return gather(part, columns, *rest)

    monkeypatch.setattr(pair_sums, "_gather", watched)
    assert_agrees(frame, "pearson", 0.9, overlap=30)
    assert read == set(range(160, 200))


@pytest.mark.parametrize("focus", [None, 2, 20])
def test_tiles_and_partitions(monkeypatch, focus):
    monkeypatch.setattr(pair_sums, "TILE_COLUMNS", 16)
    monkeypatch.setattr(pair_sums, "_BLOCK_CELLS", 50_000)
    frame = related(9000, 45, 0.5).sort_values(3)
    table = open_table(in_partitions(frame, [0, 1, 4000, 4000, 8000]))
    assert_agrees(frame, "pearson", 0.8, table=table, focus=focus)
