import pickle

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.errors import SchemaErrors
from scipy.stats import fisher_exact

import prepchecks as prep
from examples.quickstart import lab_table
from tests.support.datasets import adult

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")


@pytest.fixture(scope="module")
def plan():
    return prep.fix(lab_table(), prep.recommended_schema("outcome", "patient_id")).plan


@pytest.fixture
def batch():
    return lab_table(300, seed=1).drop(columns=["outcome", "patient_id", "ferritin"])


def failures(batch, gate):
    return {(f.rule, f.column) for f in prep.audit(batch, gate).findings if f.status == "failed"}


def test_a_healthy_raw_batch_passes_without_target_or_dropped_columns(plan, batch):
    assert plan.batch_schema().validate(batch).equals(batch)
    swapped = batch.astype({"age": float, "ward": "category"})
    assert failures(swapped, plan.batch_schema()) == set()


@pytest.mark.parametrize(
    ("spoil", "rule", "column"),
    [
        (lambda b: b.drop(columns="sodium"), "batch_column", "sodium"),
        (lambda b: b.astype({"age": str}), "batch_column", "age"),
        (lambda b: b.assign(ward=1), "batch_column", "ward"),
        (lambda b: b.assign(sodium=None), "batch_missing", "sodium"),
        (lambda b: b.assign(weight_kg=b["weight_kg"] * 2.2), "batch_range", "weight_kg"),
        (lambda b: b.assign(age=50), "batch_commonest", "age"),
        (lambda b: b.assign(ward="new"), "batch_commonest", "ward"),
    ],
)
def test_each_fault_is_named(plan, batch, spoil, rule, column):
    assert failures(spoil(batch), plan.batch_schema()) == {(rule, column)}


def test_a_column_can_be_left_to_drift(plan, batch):
    assert failures(batch.assign(age=500), plan.batch_schema(exclude="age")) == set()
    with pytest.raises(prep.PrepchecksError, match="did you mean 'age'"):
        plan.batch_schema(exclude="agee")


@pytest.mark.parametrize("values", [(0, 1), ("no", "yes")])
def test_a_flag_that_is_inverted_or_stuck_at_its_rare_value(values):
    flags = np.random.default_rng(0).random(5000) < 0.015
    gate = prep.fix(
        pd.DataFrame({"a": np.take(values, flags)}), prep.build_schema()
    ).plan.batch_schema()
    assert failures(pd.DataFrame({"a": [values[1]]}), gate) == set()
    for wrong in (~flags, np.ones(50, dtype=bool)):
        assert failures(pd.DataFrame({"a": np.take(values, wrong)}), gate) == {
            ("batch_commonest", "a")
        }


def test_the_p_value_is_fishers(plan, batch):
    found = prep.audit(batch, plan.batch_schema()).to_frame().set_index(["rule", "column"])
    table = [
        [gaps.sum(), (~gaps).sum()]
        for gaps in (batch["sodium"].isna(), lab_table()["sodium"].isna())
    ]
    expected = fisher_exact(table, alternative="greater").pvalue
    assert found["p_value"].to_dict()["batch_missing", "sodium"] == pytest.approx(expected)


def test_a_rise_within_the_margin_passes_however_large_the_batch():
    train = pd.DataFrame({"a": np.random.default_rng(0).normal(size=50_000)})
    plan, batch = prep.fix(train, prep.recommended_schema()).plan, train.mask(train > 2.3)
    assert failures(batch, plan.batch_schema()) == set()
    assert failures(batch, plan.batch_schema(margin=0)) == {("batch_missing", "a")}


def test_a_small_training_sample_does_not_cause_alarms():
    rng = np.random.default_rng(0)

    def draw(size):
        return pd.DataFrame(rng.normal(size=(size, 4)).round(1)).mask(rng.random((size, 4)) < 0.1)

    gates = (prep.fix(draw(30), prep.build_schema()).plan.batch_schema(0.05) for _ in range(100))
    assert sum(bool(failures(draw(3000), gate)) for gate in gates) <= 5


def test_the_gate_reads_raw_cells_as_the_plan_does():
    raw = pd.DataFrame({"a": np.arange(100).astype(str)})
    gate = prep.fix(
        raw, pa.DataFrameSchema({"a": pa.Column(float, coerce=True)})
    ).plan.batch_schema()
    assert failures(raw, gate) == set()
    assert failures(raw.assign(a="x"), gate) == {("batch_column", "a")}


def test_the_gate_survives_files_and_pickle(plan, batch, tmp_path):
    plan.save(tmp_path / "plan.json")
    plan.batch_schema().to_yaml(tmp_path / "gate.yaml")
    for gate in (
        prep.Plan.load(tmp_path / "plan.json").batch_schema(),
        prep.load_schema(tmp_path / "gate.yaml"),
        pickle.loads(pickle.dumps(plan.batch_schema())),
    ):
        gate.validate(batch)
        with pytest.raises(SchemaErrors, match="age: 100% are one value"):
            gate.validate(batch.assign(age=50), lazy=True)
    assert "cardiology" not in (tmp_path / "plan.json").read_text()


def test_a_bad_rate_is_refused(plan):
    with pytest.raises(prep.PrepchecksError, match="false_alarm must be"):
        plan.batch_schema(5)


@pytest.fixture(scope="module")
def census(data_dir):
    plan = prep.fix(adult(data_dir), prep.recommended_schema("income")).plan
    test, rng = adult(data_dir, "test").drop(columns="income"), np.random.default_rng(0)

    def alarm_rate(size, spoil=lambda batch: batch):
        batches = (spoil(test.sample(size, random_state=rng)) for _ in range(100))
        rate = np.mean([not prep.audit(batch, plan.batch_schema()).passed for batch in batches])
        print(f"{size} rows: {rate:.0%}")
        return rate

    plan.batch_schema().validate(test)
    return alarm_rate


@pytest.mark.parametrize("size", [1, 20, 200, 2000])
def test_healthy_census_batches_pass(census, size):
    assert census(size) <= 0.02


@pytest.mark.parametrize(
    "spoil",
    [
        lambda batch: batch.assign(hours=batch["hours"] * 60),
        lambda batch: batch.assign(occupation=batch["occupation"].mask(np.arange(200) < 64)),
        lambda batch: batch.assign(capital_gain=0),
    ],
    ids=["minutes", "gaps", "stuck"],
)
def test_broken_census_batches_are_caught(census, spoil):
    assert census(200, spoil) >= 0.95
