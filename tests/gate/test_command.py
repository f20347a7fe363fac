"""The gate's options on the command line."""

import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from tests.gate.feeds import day, days, in_share


@pytest.fixture
def planned(run):
    pd.concat(days(14)).to_csv("past.csv", index=False)
    assert run("fix past.csv -o clean.csv --plan p.json --by placed:day").code == 0


def test_by_teaches_the_plan_its_batches(planned, run):
    day(14).to_csv("today.csv", index=False)
    assert run("check today.csv --plan p.json").code == 0
    day(14).head(20).to_csv("today.csv", index=False)
    outcome = run("check today.csv --plan p.json")
    assert (outcome.code, "past batches had 180 to 300" in outcome.out) == (1, True)
    assert run("check today.csv --plan p.json --skip rows").code == 0


def test_margins(planned, run):
    day(14).assign(weight=lambda b: in_share(b["weight"], 0.4, None)).to_csv("t.csv", index=False)
    codes = {"price=0.5": 1, "weight=0.5": 0, "weight:missing=0.5": 0, "0.5": 0, "x": 2, "x=1": 2}
    assert {m: run("apply p.json t.csv -o out.csv --margin", m).code for m in codes} == codes


@pytest.mark.parametrize("by", ["placed", "nowhere", "age:day"])
def test_a_bad_by_is_bad_usage(planned, run, by):
    assert run("fix past.csv -o clean.csv --by", by).code == 2


def test_a_schema_beside_a_plan_and_the_count_of_changes(run):
    past = pd.concat(days(7))[["age", "price"]]
    prep.fix(past, prep.build_schema(prep.iqr_bounds(columns="age"))).plan.save("p.json")
    prep.build_schema(columns={"age": pa.Column(int, pa.Check.le(120))}).to_yaml("s.yaml")
    day(7).assign(age=lambda b: in_share(b["age"], 0.005, 300)).to_csv("t.csv", index=False)
    assert "Changed 2 cells: 2 in age" in run("apply p.json t.csv -o out.csv").out
    assert run("apply p.json t.csv -o out.csv --json").json["changed_cells"] == 2
    for line in ("check t.csv --plan p.json", "apply p.json t.csv -o out.csv"):
        outcome = run(line, "--schema", "s.yaml")
        assert (outcome.code, "age: 2 values failed less_than" in outcome.out) == (1, True)
