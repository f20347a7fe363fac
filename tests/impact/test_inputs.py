"""The tables, schemas and models that `impact` takes, and those that it refuses."""

import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pa_polars
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import prepchecks as prep
from tests.impact.tables import effect_of, patients, schema_of, with_gaps
from tests.support.engines import ENGINES

SPARSE = schema_of(prep.max_nan_share(0.3))


def quick(table, schema=SPARSE, **options):
    return prep.impact(table, schema, **{"model": LogisticRegression(), "repeats": 1, **options})


def recording(shapes):
    """A model that notes the shape of each matrix that it gets."""
    note = FunctionTransformer(lambda x: shapes.append(x.shape) or x)
    return make_pipeline(note, LogisticRegression())


def test_every_engine_gives_the_same_sample_and_figures(engine):
    table = with_gaps(patients(600), "lactate").assign(
        ward=["a", "b", None] * 200, day=pd.date_range("2020", periods=600), count=range(600)
    )
    table.loc[3, "pulse"] = 99
    schema = schema_of(prep.max_nan_share(0.36), prep.iqr_bounds())
    result = quick(ENGINES[engine](table), schema, max_rows=300)
    assert str(result) == str(quick(table, schema, max_rows=300))
    assert "a sample of 300 of the 600 rows" in str(result)


def steps(values):
    return (values * 2).round().astype(int)


@pytest.mark.parametrize(
    "stored",
    [
        lambda x: steps(x).astype(str).radd("level "),
        lambda x: steps(x).astype("category"),
        lambda x: pd.Timestamp("2020", tz="Asia/Tokyo") + pd.to_timedelta(x, "D"),
        lambda x: (pd.Timestamp("2020") + pd.to_timedelta(x * 99, "D")).dt.date,
        lambda x: pd.to_timedelta(x, "h"),
        lambda x: x.map(lambda value: Decimal(f"{value:.3f}")),
        lambda x: (x > 0).astype("boolean"),
        lambda x: steps(x).astype("Int64"),
        lambda x: (x * 1e30).mask(x > 2.5, np.inf),
    ],
    ids=["text", "category", "time", "date", "duration", "decimal", "flag", "integer", "huge"],
)
def test_both_models_learn_from_any_kind_of_column(stored):
    table = patients()[["lactate", "y"]]
    table["lactate"] = stored(table["lactate"]).mask(table.index % 20 == 0)
    assert min(prep.impact(table, schema_of(), repeats=1).before.values()) > 0.8


def test_lists_are_left_out_and_labels_may_be_of_any_type():
    table = patients().assign(tags=[[1]] * 400).set_axis([0, ("a", 1), 2.5, "y", "tags"], axis=1)
    result = quick(table.set_axis([7] * 400))
    assert result.before == quick(patients()).before
    assert result.notes == ("No model saw the lists or records in tags.",)


def test_no_model_sees_an_excluded_column():
    table = patients().assign(outcome=lambda t: t["y"])
    result = quick(table, schema_of(prep.not_constant(), exclude="outcome"))
    assert (result.before, result.notes) == (quick(patients()).before, ())


def test_a_model_class_and_a_polars_schema_name_the_target_in_a_rule():
    class Patients(pa.DataFrameModel):
        lactate: float = pa.Field(nullable=True, max_nan_share={"limit": 0.3, "target": "y"})

    table = with_gaps(patients(), "lactate")
    on_polars = pa_polars.DataFrameSchema(checks=[prep.max_nan_share(0.3, target="y")])
    assert str(quick(table, Patients)) == str(quick(table))
    assert str(quick(pl.from_pandas(table), on_polars)) == str(quick(table))


def test_labels_are_cleaned_for_every_score():
    table = patients().assign(y=lambda t: t["y"].map({0: "no", 1: "yes"}).mask(t.index < 40, "?"))
    result = quick(table, schema_of(prep.no_placeholders()))
    assert (result.n_rows, result.notes) == (360, ("Not scored: 40 rows with no label.",))


def test_tiny_classes_are_left_out():
    table = patients()
    table.loc[:2, "y"] = 2
    result = quick(table)
    assert result.n_rows == 397
    assert result.notes[0].startswith("Not scored: 3 rows in 1 of the 3 classes.")


def test_a_sample_has_enough_of_a_rare_class():
    table = patients(20_000).assign(y=lambda t: (t["lactate"] > 3).astype(int))
    assert quick(table, max_rows=200).before["LogisticRegression"] > 0.95


def test_a_rule_that_changes_nothing_costs_no_fit():
    shapes, rules = [], [prep.max_nan_share(0.3), prep.not_constant(), prep.iqr_bounds(50)]
    quick(with_gaps(patients(), "lactate"), schema_of(*rules), model=recording(shapes))
    assert [columns for rows, columns in shapes if rows == 320] == [4, 2] * 5


def test_a_model_sees_the_best_columns_of_a_wide_table():
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(400, 150)))
    shapes = []
    result = quick(noise.join(with_gaps(patients(), "lactate")), model=recording(shapes))
    assert max(columns for _, columns in shapes) == 101  # one is the flag for lactate's gaps
    assert effect_of(result, "max_nan_share").alone["Pipeline"].change < -0.1


def test_the_seed_decides_everything():
    table, model = with_gaps(patients(), "lactate"), make_pipeline(ExtraTreesClassifier(3))
    first, again, other = (quick(table, model=model, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert model[0].random_state is None


def test_the_model_may_give_margins_or_take_small_whole_numbers_as_numbers():
    assert quick(patients(), model=RidgeClassifier()).before["RidgeClassifier"] > 0.9
    assert quick(patients(), model=Ridge()).metric == "R²"


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"schema": prep.build_schema(prep.not_constant())}, "needs a target"),
        ({}, {"schema": prep.build_schema(target="Y")}, "did you mean 'y'"),
        ({}, {"schema": schema_of(exclude=["shoe", "lactate", "pulse"])}, "needs a feature"),
        ({"y": [0, 1] * 20 + [None] * 360}, {}, "at least 50 labelled rows .* has 40"),
        ({"y": 1}, {}, "only one value"),
        ({"y": [0] * 396 + [1] * 4}, {}, "two largest classes of the target y have 396 and 4"),
        ({"y": pd.date_range("2020", periods=400)}, {}, "holds times"),
        ({"y": [[1]] * 400}, {}, "lists or records"),
        ({"y": np.linspace(0, 1, 400)}, {}, "must be a regressor"),
        ({"y": ["a", "b"] * 200}, {"model": Ridge()}, "must be a classifier"),
        ({}, {"model": StandardScaler()}, "must be a scikit-learn"),
        ({}, {"model": Ridge}, "must be a scikit-learn"),
        ({}, {"repeats": 0}, "repeats must be a whole number"),
        ({}, {"max_rows": 10}, "max_rows must be a whole number from 50"),
        ({}, {"seed": None}, "seed must be a whole number"),
    ],
)
def test_errors_name_the_cause(change, options, message):
    with pytest.raises(prep.PrepchecksError, match=message):
        quick(patients().assign(**change), **options)


def test_a_plan_that_cannot_be_replayed_says_so():
    table = patients().assign(dose=["?", "trace", *map(str, range(397)), "?"])
    result = quick(table, schema_of(prep.no_placeholders()))
    assert result.notes[0].startswith("In some folds the repair of dose did not suit the held-out")


def test_it_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ImportError, match="impact needs the 'sklearn' extra"):
        prep.impact(patients(), SPARSE)
