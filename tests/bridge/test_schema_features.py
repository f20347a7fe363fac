"""Pandera's features beside our rules: each means to us what it means to Pandera."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pp
import polars as pl
import pytest
from pandera.config import ValidationDepth, config_context
from pandera.dtypes import immutable
from pandera.engines import pandas_engine
from pandera.errors import SchemaError, SchemaErrors, SchemaWarning
from polars.testing import assert_frame_equal

import prepchecks as prep
from tests.support.engines import ENGINES, cells, in_partitions

on_every_engine = pytest.mark.parametrize("on", ENGINES.values(), ids=ENGINES)
GAPPY = pd.DataFrame({"a": [1, np.nan, np.nan, np.nan], "b": [1.0, 2, 3, 4]})


def reloaded(plan, tmp_path, **options):
    plan.save(tmp_path / "plan.json")
    return prep.Plan.load(tmp_path / "plan.json", **options)


@pandas_engine.Engine.register_dtype
@immutable
class YesOrNo(pandas_engine.BOOL):
    def coerce(self, series):
        return series.replace({"yes": "1", "no": ""}).map(bool).astype("boolean")


@on_every_engine
@pytest.mark.parametrize(
    ("dtype", "given", "wanted"),
    [
        (
            pandas_engine.Date(to_datetime_kwargs={"dayfirst": True}),
            ["01/02/2020", "03/04/2020"],
            [datetime.date(2020, 2, 1), datetime.date(2020, 4, 3)],
        ),
        (pandas_engine.Decimal(4, 1, "ROUND_DOWN"), ["1.29", "2"], [Decimal("1.2"), Decimal(2)]),
        (YesOrNo(), ["yes", "no"], [True, False]),
    ],
)
def test_a_dtype_keeps_its_options_in_plans_and_schema_files(on, dtype, given, wanted, tmp_path):
    data = on(pd.DataFrame({"a": given}))
    schema = prep.build_schema(columns={"a": pa.Column(dtype, coerce=True)})
    schema.to_yaml(tmp_path / "schema.yaml")
    for each in (schema, prep.load_schema(tmp_path / "schema.yaml")):
        result = prep.fix(data, each)
        for made in (each.validate(data), result.data, reloaded(result.plan, tmp_path).apply(data)):
            assert cells(made) == {"a": wanted}


def test_a_polars_pattern_matches_whole_names():
    data = pl.DataFrame({"x1": [1.0, 2, 3], "x1_share": [0.1, 0.5, 0.9]})
    column = pp.Column(pl.Int64, prep.not_constant(), regex=True, coerce=True)
    result = prep.fix(data, pp.DataFrameSchema({r"x\d": column}))
    assert_frame_equal(result.data, data.cast({"x1": pl.Int64}))


def test_coercion_to_a_polars_list(tmp_path):
    data = pl.DataFrame({"a": [[1], [2, 3]], "b": [1, 2]})
    columns = {"a": pp.Column(pl.List(pl.Float64), coerce=True)}
    plan = prep.fix(data, pp.DataFrameSchema(columns, checks=prep.not_constant())).plan
    assert reloaded(plan, tmp_path).apply(data).schema["a"] == pl.List(pl.Float64)


@on_every_engine
def test_a_rule_on_a_parsed_column_is_judged(on):
    derived = pa.ParsedColumn(
        float, parser=lambda b: b * 0.0, source="b", checks=prep.not_constant()
    )
    schema = pa.DataFrameSchema({"b": pa.Column(), "zero": derived})
    assert [f.column for f in prep.audit(on(GAPPY), schema).findings if f.status == "failed"] == [
        "zero"
    ]
    assert prep.fix(on(GAPPY), schema).plan.dropped == {"zero": "not_constant"}


@on_every_engine
def test_added_columns_are_judged_and_replayed(on, tmp_path):
    columns = {
        "empty": pa.Column(float, prep.max_nan_share(0.5), nullable=True),
        "b": pa.Column(),
        "filled": pa.Column(int, prep.max_nan_share(0.5), default=3),
    }
    schema, data = prep.build_schema(columns=columns, add_missing_columns=True), on(GAPPY[["b"]])
    with pytest.raises(SchemaError, match="100% missing"):
        schema.validate(data)
    assert [f.column for f in prep.audit(data, schema).findings if f.status == "failed"] == [
        "empty"
    ]
    result = prep.fix(data, schema)
    plan = reloaded(result.plan, tmp_path)
    assert cells(result.data) == cells(plan.apply(data)) == {"b": [1, 2, 3, 4], "filled": [3] * 4}
    plan.batch_schema().to_yaml(tmp_path / "gate.yaml")
    assert prep.audit(data, prep.load_schema(tmp_path / "gate.yaml")).passed


def test_a_replay_never_makes_up_the_target():
    columns = {"y": pa.Column(float, nullable=True)}
    schema = prep.build_schema(target="y", columns=columns, add_missing_columns=True)
    assert list(prep.fix(GAPPY.assign(y=1.0), schema).plan.apply(GAPPY)) == ["a", "b"]


@pytest.mark.parametrize("on", [ENGINES["numpy"], lambda frame: in_partitions(frame, [5, 11])])
def test_a_rule_on_the_index_judges_the_whole_index(on):
    data = on(pd.DataFrame({"a": range(12)}, index=[*map(float, range(11)), 900.0]))
    schema = prep.build_schema(index=pa.Index(float, prep.iqr_bounds()))
    with pytest.raises(SchemaError, match="index: 1 "):
        schema.validate(data, head=3)
    assert not prep.audit(data, schema).passed
    with pytest.raises(SchemaErrors, match="iqr_bounds"):
        prep.fix(data, schema)


@pytest.mark.parametrize("engine", ["numpy", "dask"])
def test_fix_converts_the_index(engine, tmp_path):
    data = ENGINES[engine](GAPPY.set_axis(["10", "2", "3", "4"]))
    result = prep.fix(data, prep.build_schema(index=pa.Index(int, coerce=True)))
    for made in (result.data, reloaded(result.plan, tmp_path).apply(data)):
        assert list(made.index) == [10, 2, 3, 4]


def test_a_default_leaves_the_other_polars_columns_alone():
    data = pl.DataFrame(
        {
            "a": [1.0, None],
            "level": pl.Series(["x", None], dtype=pl.Enum(["y", "x"])),
            "kind": pl.Series(["x", "y"], dtype=pl.Enum(["y", "x"])),
            "price": pl.Series([Decimal("1.5"), None], dtype=pl.Decimal(20, 4)),
            "ratio": [float("nan"), None],
            "ids": [[2**62 + 1, None], None],
        }
    )
    columns = {"a": pa.Column(float, default=0.0), "level": pa.Column(default="y")}
    schema = prep.build_schema(prep.max_nan_share(1), columns=columns)
    wanted = data.with_columns(pl.col("a").fill_null(0), pl.col("level").fill_null("y"))
    assert_frame_equal(schema.validate(data), wanted)
    assert_frame_equal(prep.fix(data, schema).data, wanted)


@on_every_engine
def test_a_default_is_filled_in_last_and_never_capped(on):
    data = on(pd.DataFrame({"a": [10.0, 11, 12, 13, 14, 90, None]}))
    schema = prep.build_schema(prep.iqr_bounds(), columns={"a": pa.Column(default=-1)})
    result = prep.fix(data, schema)
    assert cells(result.data)["a"][-2:] == cells(result.plan.apply(data))["a"][-2:] == [17.5, -1]
    assert prep.audit(result.data, result.schema).passed
    assert "missing values get the default" in result.plan.explain("a")


@on_every_engine
def test_depth_and_subsets_hold_on_every_engine(on):
    data = on(GAPPY)
    schema = prep.build_schema(columns={"b": pa.Column(checks=pa.Check.lt(4))})
    with config_context(validation_depth=ValidationDepth.SCHEMA_ONLY):
        assert cells(schema.validate(data)) == cells(GAPPY)
    assert cells(schema.validate(data, head=3)) == cells(GAPPY)
    for seed in range(4):
        passes = GAPPY.sample(2, random_state=seed)["b"].max() < 4
        try:
            schema.validate(data, sample=2, random_state=seed)
        except SchemaError:
            assert not passes
        else:
            assert passes
    with pytest.raises(SchemaError):
        schema.validate(data, tail=1)


def test_rules_follow_renamed_and_removed_columns():
    data = pd.DataFrame({"a": [1, 2, 30], "b": [1, 2, 30], "id": 7, "y": 0})
    schema = prep.build_schema(
        prep.not_constant(),
        prep.max_correlation(0.9, prefer=["b"], min_overlap=3),
        prep.within_bounds(by_column=[("b", 0, 5)]),
        target="y",
        exclude="id",
        columns={"id": pa.Column(), "y": pa.Column()},
    )
    names = {"y": "label", "b": "best"}
    result = prep.fix(data.rename(columns=names), schema.rename_columns(names))
    assert (result.plan.target, result.plan.bounds) == ("label", {"best": (0, 5)})
    assert list(result.data) == ["best", "id", "label"]
    for smaller in (schema.remove_columns(["id"]), schema.select_columns(["y"])):
        assert prep.fix(data.drop(columns="id"), smaller).plan.protected == ("y",)
    assert prep.fix(data, schema).plan.protected == ("y", "id")


@pytest.mark.parametrize(("api", "on"), [(pa, ENGINES["numpy"]), (pp, ENGINES["polars"])])
def test_a_field_can_switch_a_rule_off_or_make_it_warn(api, on):
    class Model(api.DataFrameModel):
        a: float = api.Field(nullable=True, max_nan_share={"limit": 0.2, "raise_warning": True})
        b: float = api.Field(not_constant=False)

    data = on(GAPPY.assign(b=1.0))
    assert [(f.rule, f.status) for f in prep.audit(data, Model).findings] == [
        ("max_nan_share", "warned")
    ]
    with pytest.warns(SchemaWarning, match="max_nan_share"):
        Model.validate(data)


def test_a_file_of_pandera_polars_loads(tmp_path):
    column = pp.Column(pl.Float64, [pp.Check.ge(0), prep.max_nan_share(0.5)], nullable=True)
    pp.DataFrameSchema({"a": column}).to_yaml(tmp_path / "schema.yaml")
    schema = prep.load_schema(tmp_path / "schema.yaml")
    assert prep.fix(ENGINES["polars"](GAPPY), schema).plan.dropped == {"a": "max_nan_share"}
    with pytest.raises(SchemaErrors, match="75% missing"):
        schema.validate(ENGINES["lazy"](GAPPY), lazy=True)
    with pytest.raises(SchemaErrors, match="greater_than_or_equal_to"):
        schema.validate(pl.DataFrame({"a": [-1.0]}), lazy=True)


class Doubled(pa.DataFrameModel):
    b: float = pa.Field(within_bounds={"high": 7})

    @pa.parser("b")
    def double(cls, column):
        return column * 2


@on_every_engine
def test_fix_runs_a_parser_first_and_a_saved_plan_asks_for_it(on, tmp_path):
    data = on(GAPPY[["b"]]) if on not in (ENGINES["nullable"], ENGINES["arrow"]) else GAPPY[["b"]]
    result = prep.fix(data, Doubled)
    replays = result.plan, reloaded(result.plan, tmp_path, schema=Doubled)
    for made in (
        result.data,
        result.schema.validate(result.data),
        *(p.apply(data) for p in replays),
    ):
        assert cells(made) == {"b": [2, 4, 6, 7]}
    with pytest.raises(prep.PrepchecksError, match=r"made with a parser.*schema=schema"):
        reloaded(result.plan, tmp_path).apply(data)
    with pytest.raises(prep.PrepchecksError, match="this schema has no such code"):
        reloaded(result.plan, tmp_path, schema=prep.build_schema())


def test_a_gate_sees_a_batch_through_the_parser_and_returns_it_raw():
    train = pd.DataFrame({"b": np.linspace(100, 101, 200)})
    gate = prep.fix(train, Doubled).plan.batch_schema()
    pd.testing.assert_frame_equal(gate.validate(train), train)
    with pytest.raises(prep.PrepchecksError, match="made with a parser"):
        gate.to_yaml()


def test_the_transformer_takes_derived_and_added_columns_but_no_frame_parser():
    columns = {
        "b": pa.Column(float),
        "half": pa.ParsedColumn(float, parser=lambda b: b / 2, source="b"),
        "flag": pa.Column(int, default=0),
    }
    schema = prep.build_schema(prep.max_nan_share(), columns=columns, add_missing_columns=True)
    step = prep.sklearn.PrepTransformer(schema).fit(GAPPY, [0, 1, 0, 1])
    assert list(step.get_feature_names_out()) == list(step.transform(GAPPY)) == [*columns]
    sorting = prep.build_schema(parsers=pa.Parser(lambda frame: frame.sort_values("b")))
    with pytest.raises(ValueError, match="keep X in line with y"):
        prep.sklearn.PrepTransformer(sorting).fit(GAPPY)


def test_pandera_without_us_cannot_pass_a_saved_rule_unseen(tmp_path):
    column = pa.Column(float, [pa.Check.ge(0), prep.max_nan_share(0.5)], nullable=True)
    schema = prep.build_schema(columns={"a": column})
    schema.to_yaml(path := tmp_path / "schema.yaml")
    code = "import sys, pandera.pandas as pa; pa.DataFrameSchema.from_yaml(sys.argv[1])"
    run = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert run.returncode
    assert "max_nan_share" in run.stderr
    assert prep.load_schema(path).columns["a"].checks == schema.columns["a"].checks


def test_a_warning_points_at_the_users_line():
    with pytest.warns(SchemaWarning) as caught:
        prep.build_schema(prep.max_nan_share(raise_warning=True)).validate(GAPPY)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("default", [pd.Timestamp("2000-01-01"), Decimal("1.50"), 3])
def test_a_default_survives_a_schema_file(default, tmp_path):
    prep.build_schema(columns={"a": pa.Column(default=default)}).to_json(tmp_path / "schema.json")
    assert prep.load_schema(tmp_path / "schema.json").columns["a"].default == default
