"""Each rule of cases.py, on each engine, through each interface.

Where an interface does not take an engine or a rule, the test expects the documented refusal.
"""

import pickle
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import pandera.pandas as pa
import pandera.polars as pa_polars
import pandera.pyarrow as pa_arrow
import pytest
from pandas.testing import assert_frame_equal
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrors
from pandera.typing import DataFrame

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from prepchecks.strategies import invalid_frames, valid_frames
from prepchecks.testing import assert_valid, each_rule
from tests.report.pages import card_of, why
from tests.rules.cases import CASES, every_rule, make
from tests.strategies.sampling import drawn
from tests.support.command import run  # noqa: F401
from tests.support.engines import ENGINES, cells

APIS = {"polars": pa_polars, "lazy": pa_polars, "batches": pa_arrow}


def ours(name):
    return prep.build_schema(make(name), target="y")


def in_schema(name, api=pa):
    return api.DataFrameSchema(checks=make(name, target="y"))


def in_column(name, api=pa):
    return api.DataFrameSchema({"a": api.Column(None, make(name), nullable=True, required=False)})


def in_field(name, api=pa):
    class Model(api.DataFrameModel):
        a: (
            Any if api is pa else float
        ) | None = api.Field(nullable=True, **{name: CASES[name].options})

    # A Polars model has to name a dtype, and a case may hold text.
    return Model if api is pa else Model.to_schema().update_column("a", dtype=None)


def in_config(name, api=pa):
    config = type("Config", (), {name: CASES[name].options | {"target": "y"}})
    return type("Model", (api.DataFrameModel,), {"Config": config})


def good(name, engine="numpy"):
    return ENGINES[engine](CASES[name].good)


def bad(name, engine="numpy"):
    return ENGINES[engine](CASES[name].bad)


@cache
def fixed(name, engine):
    return prep.fix(bad(name, engine), ours(name))


def assert_enforced(schema, name, engine="numpy"):
    schema.validate(good(name, engine))
    with pytest.raises(SchemaErrors) as caught:
        schema.validate(bad(name, engine), lazy=True)
    failures = cells(caught.value.failure_cases)
    assert [check.partition("(")[0] for check in failures["check"]] == [name]
    if isinstance(caught.value.failure_cases, pd.DataFrame):  # pandera.polars names its schema
        assert failures["column"] == [CASES[name].subject]


def assert_found(report, name):
    failed = [(f.rule, f.column) for f in report.findings if f.status == "failed"]
    assert failed == [(name, CASES[name].subject)]


def assert_repaired(data, name, without=()):
    expected = CASES[name].repaired.drop(columns=list(without))
    assert_frame_equal(pd.DataFrame(cells(data)), expected, check_dtype=False, rtol=1e-12, atol=0)


def test_every_exported_rule_has_a_case():
    assert set(CASES) == set(prep.__all__) & set(pa.Check.REGISTERED_CUSTOM_CHECKS)


@pytest.mark.parametrize("engine", ENGINES)
@every_rule
class TestOnEveryEngine:
    def test_validate(self, name, engine):
        assert_enforced(ours(name), name, engine)

    @pytest.mark.parametrize("place", [in_schema, in_column, in_field, in_config])
    def test_a_plain_schema_or_model(self, name, engine, place):
        schema = place(name, APIS.get(engine, pa))
        if engine == "batches":  # Pandera takes only a table
            schema.validate(good(name, engine).to_table())
            with pytest.raises(SchemaErrors, match=name):
                schema.validate(bad(name, engine).to_table(), lazy=True)
        elif engine == "dask":
            with pytest.raises(SchemaError, match="partition"):
                schema.validate(bad(name, engine)).compute()
        else:  # Pandera runs no check on a lazy frame unless it is told to
            with config_context(validation_depth=ValidationDepth.SCHEMA_AND_DATA):
                assert_enforced(schema, name, engine)
        assert_repaired(prep.fix(bad(name, engine), schema).data, name)

    def test_a_schema_file(self, name, engine, tmp_path):
        ours(name).to_yaml(tmp_path / "schema.yaml")
        assert_enforced(prep.load_schema(tmp_path / "schema.yaml"), name, engine)

    def test_audit(self, name, engine):
        assert prep.audit(good(name, engine), ours(name)).passed
        assert_found(prep.audit(bad(name, engine), ours(name)), name)

    def test_fix(self, name, engine):
        result = fixed(name, engine)
        assert type(result.data) is type(bad(name, engine))
        assert_found(result.report, name)
        assert_repaired(result.schema.validate(result.data), name)

    def test_a_saved_plan(self, name, engine, tmp_path):
        fixed(name, engine).plan.save(tmp_path / "plan.json")
        plan = prep.Plan.load(tmp_path / "plan.json")
        for other in {engine, "numpy"}:
            assert_repaired(plan.apply(bad(name, other), drop_rows=True), name)

    def test_the_reports_card(self, name, engine):
        card, on_pandas = (
            card_of(fixed(name, one).report, CASES[name].subject) for one in (engine, "numpy")
        )
        assert [reason.get("data-rule") for reason in card.findall("div")] == [name]
        assert why(card) == why(on_pandas) != ""

    def test_assert_valid_and_each_rule(self, name, engine):
        (item,) = each_rule(ours(name))
        assert item.id == name
        for check in (item.values[0].assert_valid, lambda data: assert_valid(data, ours(name))):
            check(good(name, engine))
            with pytest.raises(AssertionError, match=rf"(?s)1 failure .* {name} "):
                check(bad(name, engine))

    def test_the_transformer(self, name, engine):
        table, step = CASES[name].bad, PrepTransformer(ours(name))
        features = ENGINES[engine](table.drop(columns="y"))
        if engine in ("lazy", "dask", "batches") or CASES[name].subject is None:
            with pytest.raises(prep.PrepchecksError, match=r"in memory|drop_rows|rows"):
                step.fit(features, table["y"])
        else:
            assert_repaired(step.fit(features, table["y"]).transform(features), name, ["y"])

    def test_the_strategies(self, name, engine):
        schema, frames = generated(name)
        for frame, failing in frames:
            findings = prep.audit(ENGINES[engine](frame), schema).findings
            assert {f.rule for f in findings if f.status == "failed"} == failing


@cache
def generated(name):
    """A schema, and a few frames for it, each with the rules that it has to fail."""
    schema = ours(name)
    frames = [(frame, set()) for frame in drawn(valid_frames(schema), 2)]
    frames += [(frame, {name}) for frame in drawn(invalid_frames(schema, rule=name), 2)]
    return schema, frames


def as_csv(table):
    table.to_csv("data.csv", index=False)
    return "data.csv"


def as_parquet(table):
    table.to_parquet("data.parquet", index=False)
    return "data.parquet"


def as_folder(table):
    Path("data").mkdir()
    for at, rows in enumerate((table[:70], table[70:])):
        rows.to_parquet(f"data/{at}.parquet", index=False)
    return "data"


@pytest.mark.parametrize("write", [as_csv, as_parquet, as_folder])
@every_rule
def test_the_command(name, write, run):  # noqa: F811
    """The command reads a file into pandas, and a folder through Dask."""
    if write is as_csv and not CASES[name].in_csv:
        pytest.skip("no CSV file breaks this rule")
    ours(name).to_yaml("schema.yaml")
    source = write(CASES[name].bad)
    checked = run("check --schema schema.yaml --json", source)
    failed = [(f["rule"], f["column"]) for f in checked.json["findings"] if f["status"] == "failed"]
    assert (checked.code, failed) == (1, [(name, CASES[name].subject)])
    assert run("fix --schema schema.yaml -o out.parquet", source).code == 0
    assert_repaired(pd.read_parquet("out.parquet"), name)


@pytest.mark.parametrize("place", [ours, in_column])
@every_rule
def test_panderas_files_and_pickle(name, place, tmp_path):
    schema = place(name)
    schema.to_yaml(tmp_path / "schema.yaml")
    schema.to_json(tmp_path / "schema.json")
    for loaded in (
        pa.DataFrameSchema.from_yaml(tmp_path / "schema.yaml"),
        pa.DataFrameSchema.from_json(tmp_path / "schema.json"),
        prep.load_schema(tmp_path / "schema.yaml"),
        prep.load_schema(tmp_path / "schema.json"),
        pickle.loads(pickle.dumps(schema)),
    ):
        assert loaded.checks == schema.checks
        assert_enforced(loaded, name)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.in_series])
def test_a_series(name):
    schema = pa.SeriesSchema(None, make(name), nullable=True)
    schema.validate(good(name)["a"])
    with pytest.raises(SchemaError, match=name):
        schema.validate(bad(name)["a"])
    assert not prep.audit(bad(name)["a"], schema).passed


@every_rule
def test_panderas_decorators(name):
    schema, model = ours(name), in_field(name)

    @pa.check_types
    def typed(data: DataFrame[model]):
        return data

    for function in (
        pa.check_input(schema)(lambda data: data),
        pa.check_output(schema)(lambda data: data),
        typed,
    ):
        function(good(name))
        with pytest.raises(SchemaError, match=name):
            function(bad(name))
