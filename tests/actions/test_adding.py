"""A user's action that adds a column, through every interface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pandera.polars as pa_polars
import polars as pl
import pytest

import prepchecks as prep
from prepchecks.sklearn import PrepTransformer
from tests.support.engines import ENGINES, cells
from tests.support.own_actions import MarkMissing, complete

TABLE = pd.DataFrame({"a": [1, None, 3, None, 5, 6], "b": [6.0, 5, 4, 3, 1, 2]})
MARKS = [False, True, False, True, False, False]
every_engine = pytest.mark.parametrize("on", ENGINES.values(), ids=ENGINES)


def saved(plan, tmp_path):
    plan.save(tmp_path / "plan.json")
    return prep.Plan.load(tmp_path / "plan.json")


@every_engine
def test_it_follows_its_source_in_the_fix_and_in_a_saved_plan(on, tmp_path):
    result = prep.fix(on(TABLE), prep.build_schema(complete()))
    expected = [("a", [1, None, 3, None, 5, 6]), ("a_missing", MARKS), ("b", [6, 5, 4, 3, 1, 2])]
    assert list(cells(result.data).items()) == expected
    plan = saved(result.plan, tmp_path)
    assert plan == result.plan
    assert list(cells(plan.apply(on(TABLE))).items()) == expected
    assert str(result.report).endswith("After the fix: 6 rows, 3 columns")
    assert plan.explain("a_missing") == (
        "a_missing is added by complete.\n  complete: a: 2 missing; fix marks them"
    )


@every_engine
def test_the_rule_is_settled_for_that_column_only(on):
    result = prep.fix(on(TABLE), prep.build_schema(complete()))
    assert prep.audit(result.data, result.schema).passed
    other = TABLE.assign(a_missing=MARKS, b=np.nan)
    failed = [f.column for f in prep.audit(other, result.schema).findings if f.status == "failed"]
    assert failed == ["b"]


@every_engine
def test_no_rule_judges_it(on):
    # It would be an outlier in every marked row, and a copy of the other mark.
    table = TABLE.assign(c=TABLE["a"] ** 2)
    rules = complete(), prep.within_bounds(1, 99), prep.no_duplicate_columns()
    result = prep.fix(on(table), prep.build_schema(*rules))
    assert cells(result.data)["a_missing"] == cells(result.data)["c_missing"] == MARKS
    assert {finding.column for finding in result.report.findings} == {"a", "b", "c"}
    assert prep.audit(result.data, result.schema).passed


@every_engine
def test_it_outlives_its_source_which_new_data_must_still_have(on, tmp_path):
    result = prep.fix(on(TABLE), prep.build_schema(complete(), prep.max_nan_share(0.1)))
    plan = saved(result.plan, tmp_path)
    assert list(cells(result.data)) == ["a_missing", "b"]
    assert cells(plan.apply(on(TABLE))) == cells(result.data)
    assert "because a_missing depends on it" in plan.explain("a")
    assert prep.audit(on(TABLE), plan.batch_schema()).passed
    assert not prep.audit(on(TABLE[["b"]]), plan.batch_schema()).passed
    with pytest.raises(prep.PrepchecksError, match="column 'a' is not in the table"):
        plan.apply(on(TABLE[["b"]]))


def test_a_replay_cleans_a_dropped_source_before_it_reads_it():
    table = TABLE.assign(a=["x", "?", "y", "?", "x", "y"])
    schema = prep.build_schema(prep.no_placeholders(), complete(), prep.max_nan_share(0.1))
    assert prep.fix(table, schema).plan.apply(table)["a_missing"].tolist() == MARKS


@pytest.mark.parametrize(
    "schema",
    [
        pa.DataFrameSchema(
            {"a": pa.Column(float, complete(), nullable=True), "b": pa.Column(float)},
            strict=True,
            ordered=True,
        ),
        pa.DataFrameSchema(
            {".": pa.Column(float, complete(), nullable=True, regex=True)},
            strict=True,
            ordered=True,
        ),
        pa.DataFrameSchema(
            {"a": pa.Column(nullable=True), "b": pa.Column()}, complete(), strict="filter"
        ),
        pa.DataFrameSchema(checks=complete(), dtype=float, coerce=True),
    ],
    ids=["strict", "pattern", "filter", "one dtype"],
)
def test_the_result_passes_its_schema_unchanged(schema):
    result = prep.fix(TABLE, schema)
    assert result.data["a_missing"].dtype == bool
    pd.testing.assert_frame_equal(result.schema.validate(result.data), result.data)
    assert not prep.audit(TABLE.assign(b=1.0), pa.DataFrameSchema(result.schema.columns)).passed


def test_a_strict_polars_schema_declares_it():
    columns = {"^.*$": pa_polars.Column(float, complete(), nullable=True, regex=True)}
    result = prep.fix(pl.from_pandas(TABLE), pa_polars.DataFrameSchema(columns, strict=True))
    assert result.schema.validate(result.data)["a_missing"].to_list() == MARKS


@pytest.mark.parametrize("stage", prep.Stage)
def test_two_rules_at_any_stage_add_it_once(stage):
    @dataclass(frozen=True)
    class Later(prep.Rule):
        name = "marks_later"
        actions = ("mark",)

        def judge(self, profile, scope):
            yield self.verdict("a", True, "always", repair=MarkMissing("a", "a_missing"))

    Later.stage, Later.name = stage, f"marks_at_{stage.name.lower()}"
    result = prep.fix(TABLE, prep.build_schema(complete(), prep.register(Later)(columns="a")))
    assert list(result.data) == ["a", "a_missing", "b"]
    assert len(result.plan.steps) == 1


@every_engine
def test_a_name_that_is_taken_is_refused(on):
    taken = on(TABLE.assign(a_missing=0))
    plan = prep.fix(TABLE, prep.build_schema(complete())).plan
    for call in (
        lambda: prep.fix(taken, prep.build_schema(complete())),
        lambda: prep.fix(taken, prep.build_schema(prep.not_constant(), complete())),
        lambda: plan.apply(taken),
    ):
        with pytest.raises(prep.PrepchecksError, match=r"a_missing: .* the table has one already"):
            call()


def test_a_series_cannot_take_it():
    with pytest.raises(prep.PrepchecksError, match="pass a frame"):
        prep.fix(TABLE["a"], pa.SeriesSchema(checks=complete(), nullable=True))


@pytest.mark.parametrize("on", [pd.DataFrame, pl.from_pandas, pd.DataFrame.to_numpy])
def test_the_transformer_names_it(on):
    step = PrepTransformer(prep.build_schema(complete())).fit(on(TABLE), [0, 1] * 3)
    names = ["x0", "0_missing", "x1"] if on is pd.DataFrame.to_numpy else ["a", "a_missing", "b"]
    assert step.get_feature_names_out().tolist() == names
    assert np.asarray(step.transform(on(TABLE)))[:, 1].tolist() == MARKS


def test_an_action_of_no_known_kind_is_an_error():
    @dataclass(frozen=True)
    class Vague(prep.Action):
        name = "vague"
        remedy = "does something"

    @dataclass(frozen=True)
    class Objects(prep.Rule):
        name = "objects_vaguely"

        def judge(self, profile, scope):
            yield self.verdict("a", True, "always", repair=Vague("a"))

    with pytest.raises(prep.PrepchecksError, match="Vague does not say what it does"):
        prep.fix(TABLE, prep.build_schema(prep.register(Objects)()))


def test_the_page_counts_added_columns_apart_from_dropped_and_changed_ones():
    schema = prep.build_schema(prep.not_constant(), complete())
    page = prep.fix(TABLE.assign(c=1), schema).report.to_html()
    assert "1 of 3 columns dropped; 1 column added.</h1>" in page
