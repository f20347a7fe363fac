"""A plan holds later batches to its schema: in the gate, and in `apply`."""

import logging

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pap
import polars as pl
import pytest

import prepchecks as prep
from tests.gate.feeds import found, in_share
from tests.support.engines import ENGINES, to_pandas

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
BELOW_ZERO = {("greater_than_or_equal_to", "age")}


def people(seed, n_rows=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"age": rng.integers(30, 60, n_rows), "pay": rng.normal(50, 5, n_rows)})


def with_age(age, seed=1):
    return people(seed).assign(age=lambda batch: in_share(batch["age"], 0.005, age))


def schema(*checks, age=(), **options):
    columns = {
        "age": pa.Column(int, [pa.Check.ge(0), *age]),
        "pay": pa.Column(float, required=False),
    }
    return prep.build_schema(prep.iqr_bounds(), *checks, columns=columns, **options)


@pytest.fixture(params=["in memory", "from a file"])
def plan_of(request, tmp_path):
    def make(given, train=None):
        plan = prep.fix(people(0) if train is None else train, given).plan
        if request.param == "in memory":
            return plan
        plan.save(tmp_path / "plan.json")
        return prep.Plan.load(tmp_path / "plan.json")

    return make


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_the_schemas_checks_run_before_any_cap(plan_of, engine):
    plan, convert = plan_of(schema()), ENGINES[engine]
    assert found(convert(people(1)), plan.batch_schema()) == set()
    assert found(convert(with_age(-5)), plan.batch_schema()) == BELOW_ZERO
    assert found(convert(with_age(-5)), plan.batch_schema(skip="age:schema")) == set()


def test_they_see_cells_as_the_plan_reads_them(plan_of):
    columns = {"age": pa.Column(float, pa.Check.ge(0), coerce=True, nullable=True)}
    given = prep.build_schema(prep.no_placeholders(), columns=columns)
    gate = plan_of(given, people(0).astype({"age": str})).batch_schema()
    texts = people(1).astype({"age": str})
    assert found(texts.assign(age=in_share(texts["age"], 0.01, "?")), gate) == set()
    assert found(texts.assign(age=in_share(texts["age"], 0.005, "-5")), gate) == BELOW_ZERO
    assert found(texts.assign(age="x"), gate) == {("batch_column", "age")}


def test_checks_of_every_kind_and_of_a_polars_schema(plan_of):
    def table(seed):
        return pl.from_pandas(people(seed).assign(key=range(200), shop=["a", "b"] * 100))

    columns = {
        "age": pap.Column(int, pap.Check.in_range(0, 120)),
        "key": pap.Column(int, unique=True),
        "shop": pap.Column(str, pap.Check.isin({"a", "b"})),
        "^pa.*$": pap.Column(float, regex=True),
    }
    gate = plan_of(pap.DataFrameSchema(columns), table(0)).batch_schema()
    assert found(table(1), gate) == set()
    row = pl.DataFrame([[130, None, 0, "c"]], schema=table(1).schema, orient="row")
    assert {rule for rule, _ in found(table(1).vstack(row), gate)} == {
        *("in_range", "not_nullable", "field_uniqueness", "isin")
    }


def test_fix_says_when_a_cap_hid_a_failure():
    with pytest.warns(pa.errors.SchemaWarning, match=r"age: 1 value failed .* iqr_bounds hides"):
        result = prep.fix(with_age(-5), schema())
    assert "hides that" in result.plan.explain("age")
    assert "hides" not in str(prep.fix(with_age(500), schema()).report)


def test_a_check_that_is_code_is_named_until_its_schema_is_supplied(tmp_path):
    given = schema(age=[pa.Check(lambda age: age != 1, name="not_one")])
    plan = prep.fix(people(0), given).plan
    assert found(with_age(1), plan.batch_schema()) == {("not_one", "age")}
    plan.save(tmp_path / "plan.json")
    plan.batch_schema().to_yaml(tmp_path / "gate.yaml")
    for gate in (
        prep.Plan.load(tmp_path / "plan.json").batch_schema(),
        prep.load_schema(tmp_path / "gate.yaml"),
    ):
        assert ("not_one", "age") in found(with_age(1), gate, "skipped")
        assert "Not checked: not_one" in str(prep.audit(with_age(1), gate))
        assert found(with_age(-5), gate) == BELOW_ZERO
    gate = prep.Plan.load(tmp_path / "plan.json", given).batch_schema()
    assert found(with_age(1), gate) == {("not_one", "age")}


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_forbidden_column_that_first_appears_later(plan_of, engine):
    batch = ENGINES[engine](people(1).assign(SSN="123", note="x"))
    plan = plan_of(schema(prep.forbidden_columns("ssn")))
    assert found(batch, plan.batch_schema()) == {("forbidden_columns", "SSN")}
    assert list(to_pandas(plan.apply(batch))) == ["age", "pay", "note"]
    with pytest.raises(prep.PrepchecksError, match="SSN: forbidden"):
        plan_of(schema(prep.forbidden_columns("ssn", action=None))).apply(batch)


def test_refreshing_a_plans_gate_learns_nothing_of_a_forbidden_column(plan_of):
    gate = plan_of(schema(prep.forbidden_columns("ssn"))).batch_schema()
    gate = prep.batch_schema([gate, people(1).assign(ssn="Secret")])
    assert "Secret" not in gate.to_json()
    assert found(with_age(-5, seed=2).assign(ssn=1), gate) == {
        ("forbidden_columns", "ssn"),
        *BELOW_ZERO,
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_merged_gate_keeps_the_contract(plan_of, order):
    plain = prep.batch_schema([people(seed).assign(ssn="Secret") for seed in range(2, 6)])
    of_plan = plan_of(schema(prep.forbidden_columns("ssn"))).batch_schema()
    gate = prep.batch_schema([plain, of_plan][::order])
    assert ("Secret" in plain.to_json(), "Secret" in gate.to_json()) == (True, False)
    assert found(people(1), gate) == set()
    assert found(with_age(-5).assign(ssn=1), gate) == {("forbidden_columns", "ssn"), *BELOW_ZERO}


def test_gates_of_other_contracts_are_not_merged(plan_of):
    gate, alike = (plan_of(schema(), people(seed)).batch_schema() for seed in (2, 3))
    assert found(with_age(-5), prep.batch_schema([gate, alike])) == BELOW_ZERO
    with pytest.raises(prep.PrepchecksError, match="keep one of them"):
        prep.batch_schema([gate, plan_of(schema(strict=True)).batch_schema()])


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_a_key_that_repeats_far_apart_fails(plan_of, engine):
    def keyed(seed):
        return people(seed).assign(key=range(200), day=np.arange(200) // 8, seat=[*"abcdefgh"] * 25)

    columns = {"key": pa.Column(int, unique=True), "day": pa.Column(int), "seat": pa.Column(str)}
    given = pa.DataFrameSchema(columns, unique=["day", "seat"])
    gate, batch = plan_of(given, keyed(0)).batch_schema(), keyed(1)
    assert found(ENGINES[engine](batch), gate) == set()
    without_day = plan_of(given, keyed(0)).batch_schema(skip="day")
    assert found(ENGINES[engine](batch), without_day) == set()
    assert ("multiple_fields_uniqueness", None) in found(batch, without_day, "skipped")
    batch.loc[199, ["key", "day"]] = 0
    failures = [
        f for f in prep.audit(ENGINES[engine](batch), gate).findings if f.status == "failed"
    ]
    assert {(f.rule, f.column) for f in failures} == {
        ("field_uniqueness", "key"),
        ("multiple_fields_uniqueness", None),
    }
    assert [f.observed for f in failures if f.column == "key"] == [2]


def test_strict_holds_for_later_columns(plan_of):
    batch = people(1).assign(note="x")
    plan = plan_of(schema(strict=True))
    assert found(batch, plan.batch_schema()) == {("strict", "note")}
    with pytest.raises(prep.PrepchecksError, match="note: not declared"):
        plan.apply(batch)
    plan = plan_of(schema(strict="filter"))
    assert found(batch, plan.batch_schema()) == set()
    assert list(plan.apply(batch)) == ["age", "pay"]


def test_an_optional_column_stays_optional(plan_of):
    plan, without = plan_of(schema(strict=True)), people(1).drop(columns="pay")
    assert found(without, plan.batch_schema()) == set()
    assert list(plan.apply(without)) == ["age"]
    later = plan_of(schema(strict=True), people(0).drop(columns="pay"))
    assert list(later.apply(people(1))) == ["age", "pay"]
    assert found(people(1).assign(pay=np.nan), later.batch_schema()) == {("not_nullable", "pay")}


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_changed_cells_are_counted(engine):
    train = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60], "b": list("12345?"), "c": [1.0] * 6})
    columns = {"c": pa.Column(float, default=0.0)}
    rules = prep.no_placeholders(), prep.iqr_bounds(exclude="c")
    plan = prep.fix(train, prep.build_schema(*rules, columns=columns)).plan
    batch = pd.DataFrame({"a": [3, 100, -100], "b": ["1", "?", "900"], "c": [1.0, None, 2.0]})
    assert plan.changed_cells(ENGINES[engine](batch)) == {"a": 2, "b": 2, "c": 1}


def test_apply_logs_their_number(caplog):
    plan = prep.fix(people(0), schema()).plan
    with caplog.at_level(logging.INFO, "prepchecks"):
        plan.apply(with_age(500).assign(pay=50.0))
    assert caplog.messages[-1].endswith("changed 1 cell")
