import datetime
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import ks_2samp
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from prepchecks.strategies import invalid_frames
from tests.report.pages import card_of
from tests.strategies.sampling import drawn
from tests.support.command import run  # noqa: F401
from tests.support.engines import ENGINES, cells, in_partitions

every_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)
both_rules = pytest.mark.parametrize("rule", [prep.max_nan_share, prep.nan_class_balance])
both_actions = pytest.mark.parametrize("action", ["flag", "fill"])

SIZE = 800
RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=SIZE)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(3000, size=SIZE), "D")
COMPLETE = pd.DataFrame(
    {
        "measured": RNG.lognormal(size=SIZE),
        "rounded": RNG.normal(50, 10, SIZE).round(1),
        "single": RNG.normal(50, 10, SIZE).round(2).astype("float32"),
        "often_zero": RNG.exponential(100, SIZE) * RNG.integers(2, size=SIZE),
        "hundreds": pd.array(RNG.integers(10, 2000, SIZE) * 100, dtype="Int64"),
        "rating": RNG.choice([1.0, 2, 5], SIZE, p=[0.7, 0.2, 0.1]),
        "flag": pd.array(RNG.random(SIZE) < 0.3, dtype="boolean"),
        "text": RNG.choice(["north", "south", "east"], SIZE, p=[0.6, 0.3, 0.1]),
        "category": pd.Categorical(RNG.choice(["low", "high"], SIZE)),
        "day": DAYS,
        "zoned": (DAYS + pd.to_timedelta(RNG.integers(1440, size=SIZE), "min")).tz_localize("UTC"),
        "date": DAYS.date,
        "wait": pd.to_timedelta(RNG.integers(10_000, size=SIZE), "s"),
        "price": [Decimal(int(cents)).scaleb(-2) for cents in RNG.integers(10**5, size=SIZE)],
    }
)
GAPPY = COMPLETE[Y == 0].reindex(range(SIZE)).assign(y=Y)
FILL = prep.build_schema(prep.nan_class_balance(action="fill"), target="y")


@pytest.fixture(scope="module")
def filled():
    return prep.fix(GAPPY, FILL)


@every_engine
@both_rules
def test_flag_adds_a_column_and_changes_none(engine, rule):
    table = GAPPY[["rounded", "text", "y"]]
    result = prep.fix(engine(table), prep.build_schema(rule(action="flag"), target="y"))
    expected = table.assign(rounded_missing=Y == 1, text_missing=Y == 1)
    assert list(cells(result.data)) == ["rounded", "rounded_missing", "text", "text_missing", "y"]
    assert cells(result.schema.validate(result.data)) == cells(expected)
    assert cells(result.plan.apply(engine(table[:9]))) == cells(expected[:9])


def test_fill_keeps_dtypes_and_observed_values(filled):
    assert filled.data.notna().all(axis=None)
    assert_frame_equal(filled.data[Y == 0], GAPPY[Y == 0])
    assert set(map(type, filled.data["date"])) == {datetime.date}


def test_draws_are_rounded_as_the_column_is(filled):
    new = filled.data[Y == 1]
    assert new["rounded"].equals(new["rounded"].round(1))
    assert not (new["hundreds"] % 100).any()
    assert set(new["rating"]) == {1, 2, 5}
    assert new["day"].equals(new["day"].dt.floor("D"))
    assert new["zoned"].equals(new["zoned"].dt.floor("min"))
    assert {price.as_tuple().exponent for price in new["price"]} == {-2}


def as_numbers(column):
    return pd.factorize(column, sort=True)[0]


@pytest.mark.parametrize("name", COMPLETE)
def test_draws_follow_the_columns_distribution(filled, name):
    ranks = as_numbers(filled.data[name])
    assert ks_2samp(ranks[Y == 0], ranks[Y == 1], method="asymp").pvalue > 0.001


@pytest.mark.parametrize("name", ["measured", "rounded", "often_zero", "rating", "text", "day"])
def test_trees_cannot_recover_the_class(filled, name):
    def score(table):
        trees = RandomForestClassifier(10, random_state=0)
        return cross_val_score(trees, as_numbers(table[name])[:, None], Y, scoring="roc_auc").mean()

    assert score(GAPPY) > 0.99
    assert abs(score(filled.data) - 0.5) < 0.1


@every_engine
def test_every_engine_learns_and_draws_the_same(filled, engine, tmp_path):
    filled.plan.save(tmp_path / "plan.json")
    replayed = prep.Plan.load(tmp_path / "plan.json").apply(engine(GAPPY.drop(columns="y")))
    assert cells(replayed) == cells(filled.data.drop(columns="y"))
    assert cells(prep.fix(engine(GAPPY), FILL).data) == cells(filled.data)


def test_a_slice_gets_the_same_values(filled):
    rows = RNG.permutation(SIZE)[:50]
    assert_frame_equal(filled.plan.apply(GAPPY.iloc[rows]), filled.data.iloc[rows])
    partition = filled.plan.apply(dd.from_pandas(GAPPY, 4)).partitions[2]
    assert cells(partition) == cells(filled.data[400:600])


def test_repeated_labels_get_the_values_of_their_positions(filled):
    table = GAPPY.set_axis(np.arange(SIZE) % 200)
    for data in table, in_partitions(table, [200, 400, 600]):
        assert cells(filled.plan.apply(data)) == cells(filled.data)


def test_the_plan_shows_no_extreme_and_no_rare_text(tmp_path):
    table = pd.DataFrame(
        {
            "pay": [123_456, *range(200_000, 300_000, 5000), 987_654, *[None] * 22],
            "town": ["Ely"] * 20 + ["Tiny"] * 2 + [None] * 22,
        }
    )
    result = prep.fix(table, prep.build_schema(prep.max_nan_share(action="fill")))
    result.plan.save(tmp_path / "plan.json")
    saved = (tmp_path / "plan.json").read_text()
    assert [text for text in ("123456", "987654", "Tiny", "Ely") if text in saved] == ["Ely"]
    assert result.data["pay"][22:].between(200_000, 295_000).all()


def test_periods_are_filled():
    months = pd.Series(pd.period_range("2020", periods=3, freq="M").repeat(4)).reindex(range(30))
    schema = prep.build_schema(prep.max_nan_share(action="fill"))
    fixed = prep.fix(months.to_frame("month"), schema).data["month"]
    assert (fixed.dtype, set(fixed)) == (months.dtype, set(months.dropna()))


def test_a_column_that_cannot_be_filled_unnoticed_is_dropped():
    names = [f"name {at}" if at % 2 else None for at in range(20)]
    table = pd.DataFrame({"names": names, "empty": np.nan, "fine": range(20)})
    result = prep.fix(table, prep.build_schema(prep.max_nan_share(action="fill")))
    assert list(result.data) == ["fine"]
    assert "too few or too varied to fill it unnoticed" in result.plan.explain("names")


@both_actions
@both_rules
def test_a_schema_file_the_command_and_the_transformer(rule, action, run):  # noqa: F811
    table = GAPPY[["rounded", "text", "y"]]
    schema = prep.build_schema(rule(action=action), target="y")
    result = prep.fix(table, schema)
    schema.to_yaml("schema.yaml")
    table.to_csv("data.csv", index=False)
    dd.from_pandas(table, 3).to_parquet("folder", write_index=False)
    for source in "data.csv", "folder":
        assert run(f"fix --schema schema.yaml -o {source}.parquet", source).code == 0
        assert cells(pd.read_parquet(f"{source}.parquet")) == cells(result.data)
    features = PrepTransformer(schema).fit_transform(table.drop(columns="y"), Y)
    assert_frame_equal(features, result.data.drop(columns="y"))
    card = "".join(card_of(result.report, "rounded").itertext())
    assert {"flag": "added rounded_missing", "fill": "was drawn at random"}[action] in card


@both_actions
@both_rules
def test_generated_frames_are_repaired(rule, action):
    schema = prep.build_schema(rule(action=action), target="y")
    for frame in drawn(invalid_frames(schema), 5):
        result = prep.fix(frame.assign(spare=range(len(frame))), schema)
        assert result.plan.steps
        result.schema.validate(result.data)
