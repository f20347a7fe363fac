"""Which rule gets the blame, and the figures behind that."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import RepeatedKFold

import prepchecks as prep
from tests.impact.tables import effect_of, patients, schema_of, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


def measured(table, *checks):
    return prep.impact(table, schema_of(*checks), model=LogisticRegression())


def test_the_rule_that_drops_a_telling_column_is_named_first():
    table = with_gaps(patients(), "shoe", "lactate").assign(site=1)
    schema = schema_of(prep.not_constant(), prep.max_nan_share(0.3), prep.no_duplicate_columns())
    result = prep.impact(table, schema)
    assert [(e.rule, e.verdict) for e in result.effects] == [
        ("max_nan_share", "harms"),
        ("not_constant", "no clear effect"),
    ]
    assert result.harmful == ["max_nan_share"]
    assert result.effects[0].columns == ["lactate", "shoe"]
    assert result.idle == ("no_duplicate_columns",)
    assert "Dropped: lactate, shoe. Relax the rule, or leave the columns that" in str(result)
    frame = result.to_frame()
    assert frame["rule"].unique().tolist() == ["(schema)", "max_nan_share", "not_constant"]
    assert frame["model"].tolist() == ["trees", "linear"] * 3
    assert (frame["change"] + frame["noise"] < 0).tolist() == [True] * 4 + [False] * 2


def test_dropping_noise_is_no_harm():
    result = measured(with_gaps(patients(), "shoe"), prep.max_nan_share(0.3))
    assert (result.overall.verdict, result.harmful) == ("no clear effect", [])


def slipped_decimals():
    table = patients().assign(y=lambda t: t["lactate"] + t["pulse"] / 2 + t["shoe"] ** 3 / 9)
    table.loc[::25, "lactate"] *= 30
    return table.assign(site=1)


@pytest.mark.parametrize(
    "schema",
    [
        schema_of(prep.iqr_bounds(), prep.not_constant()),
        schema_of(prep.iqr_bounds(action="drop_rows")),
        prep.recommended_schema(target="y"),
    ],
    ids=["caps", "drops rows", "preset"],
)
def test_figures_equal_those_of_fix_and_apply_in_each_fold(schema):
    def score(train, test):
        x, x_test = (t.drop(columns="y") for t in (train, test))
        gappy = x.columns[x.isna().any()]
        x, x_test = (
            t.fillna(x.median()).join(t[gappy].isna().add_suffix("?")) for t in (x, x_test)
        )
        return max(r2_score(test["y"], LinearRegression().fit(x, train["y"]).predict(x_test)), 0)

    table, pairs = slipped_decimals(), []
    for a, b in RepeatedKFold(n_splits=5, n_repeats=2, random_state=3).split(table):
        train, test = table.iloc[a], table.iloc[b]
        fixed = prep.fix(train, schema)
        pairs.append((score(train, test), score(fixed.data, fixed.plan.apply(test))))
    before, after = np.transpose(pairs)
    noise = stats.t.ppf(0.975, 9) * np.std(after - before, ddof=1) * (1 / 10 + 80 / 320) ** 0.5
    result = prep.impact(table, schema, model=LinearRegression(), seed=3)
    assert result.before["LinearRegression"] == pytest.approx(before.mean(), abs=1e-4)
    assert result.after["LinearRegression"] == pytest.approx(after.mean(), abs=1e-4)
    assert result.overall.change["LinearRegression"].noise == pytest.approx(noise, abs=1e-4)


def test_a_cap_helps_the_linear_model():
    result = prep.impact(slipped_decimals(), schema_of(prep.iqr_bounds()))
    effect = effect_of(result, "iqr_bounds")
    assert (result.metric, effect.verdict, effect.columns[0]) == ("R²", "helps", "lactate")
    assert effect.change["linear"].change > 0.2


def test_rules_that_mask_each_other_are_both_named():
    table = patients(1000)
    gaps = np.random.default_rng(2).random(1000) < np.where(table["y"], 0.55, 0.25)
    table["lactate"] = table["lactate"].mask(gaps)
    result = measured(table, prep.max_nan_share(0.3), prep.nan_class_balance())
    assert sorted(result.harmful) == ["max_nan_share", "nan_class_balance"]
    for name, other in (result.harmful, result.harmful[::-1]):
        effect = effect_of(result, name)
        assert effect.change["LogisticRegression"] == (0, 0)
        assert effect.alone == result.overall.change
        assert effect.overlaps == (other,)
    assert "With no other rule, it changes the score by -0." in " ".join(str(result).split())


def test_a_class_whose_training_rows_all_go_is_still_scored():
    table = patients()
    table.loc[:19, ["y", "shoe"]] = 2, 1000
    result = measured(table, prep.iqr_bounds(10, action="drop_rows"))
    assert (result.n_rows, result.harmful) == (400, ["iqr_bounds"])
    assert "Rows dropped: shoe." in str(result)


def test_a_dropped_leak_is_no_harm_and_hides_no_other_harm():
    table = with_gaps(patients(), "lactate").assign(ward=lambda t: t["y"].map({0: "a", 1: "b"}))
    result = measured(table, prep.no_target_leakage(), prep.max_nan_share(0.3))
    assert [(e.rule, e.verdict, e.columns) for e in result.effects] == [
        ("max_nan_share", "harms", ["lactate"]),
        ("no_target_leakage", "removes a leak", ["ward"]),
    ]
    honest = measured(table.drop(columns="ward"), prep.max_nan_share(0.3))
    assert (result.before, result.after) == (honest.before, honest.after)
    (leaked,) = result.effects[1].change.values()
    assert leaked.change == pytest.approx(honest.before["LogisticRegression"] - 1)


def test_a_leak_is_known_as_one_whichever_rule_drops_it():
    table = patients().assign(autopsy=lambda t: t["shoe"].where(t["y"] == 1))
    result = measured(table, prep.max_nan_share(0.3))
    assert (result.harmful, effect_of(result, "max_nan_share").verdict) == ([], "removes a leak")
    assert "That loss is no harm" in str(result)


@pytest.mark.parametrize(("column", "harmful"), [("shoe", []), ("lactate", ["nan_class_balance"])])
def test_gaps_that_mark_a_class_are_a_leak_but_the_values_still_count(column, harmful):
    table = patients(1500)
    gaps = np.random.default_rng(2).random(1500) < np.where(table["y"], 0.65, 0.05)
    table[column] = table[column].mask(gaps)
    result = measured(table, prep.nan_class_balance())
    assert result.harmful == harmful
    assert [e.columns for e in result.effects if e.verdict == "removes a leak"] == [[column]]


def test_filling_gaps_that_leak_is_no_harm():
    table = patients(1000)
    gaps = np.random.default_rng(2).random(1000) < np.where(table["y"], 0.75, 0.05)
    table["lactate"] = table["lactate"].mask(gaps)
    result = measured(table, prep.nan_class_balance(action="fill"))
    assert (result.harmful, result.effects[0].verdict) == ([], "removes a leak")


def test_a_leak_that_stays_is_pointed_out():
    result = measured(patients().assign(ward=lambda t: t["y"] * 5), prep.not_constant())
    assert result.notes[0].startswith("The schema keeps ward")


def test_a_model_without_skill_is_pointed_out():
    table = patients().assign(y=np.random.default_rng(5).normal(size=400))
    result = prep.impact(table, schema_of(), repeats=1)
    assert "No model does much better than chance" in str(result)


def test_titanic_loses_nothing_beyond_noise(data_dir):
    schema = prep.build_schema(
        prep.max_nan_share(0.35),
        prep.nan_class_balance(alpha=0.05, min_share=0, min_gap=0.05),
        target="Survived",
    )
    result = prep.impact(pd.read_csv(data_dir / "titanic.csv"), schema)
    assert result.harmful == []
    assert effect_of(result, "nan_class_balance").columns == ["Age"]
