import io
import unittest
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pandera.pandas as pa
import polars as pl
import pytest
from pandera.config import config_context
from pandera.errors import SchemaWarning

import prepchecks as prep
from prepchecks.testing import assert_valid, each_rule
from tests.support.engines import ENGINES

TABLE = pd.DataFrame(
    {
        "dose": [1, 2, 3, 4, 5, 60],
        "note": [None, None, None, None, 1, 1],
        "age": [30, 41, 35, 52, 47, 38],
        "y": [0, 1] * 3,
    }
)
SCHEMA = prep.build_schema(prep.max_nan_share(0.5), prep.iqr_bounds(1.5), target="y")
KNOWN = {"max_nan_share": ["note"], "iqr_bounds": "dose"}


def failure(call, *args, **options):
    with pytest.raises(AssertionError) as caught:
        call(*args, **options)
    return str(caught.value).splitlines()


def cells(line):
    return [cell.strip() for cell in line.split("  ") if cell]


class TestAssertValid:
    def test_the_failure_is_a_table(self):
        total, header, gaps, outliers = failure(assert_valid, TABLE, SCHEMA)
        assert total == "2 failures in a table of 6 rows, 4 columns"
        assert cells(header) == ["column", "rule", "measured", "limit", "remedy", "detail"]
        assert cells(gaps)[:5] == ["note", "max_nan_share", "0.6667", "0.5", "fix drops the column"]
        assert cells(outliers)[4:] == [
            "fix caps them",
            "1 of 6 values (16.7%) outside [-1, 8]",
        ]
        assert header.index("limit") == gaps.index("0.5 ")

    def test_a_near_miss_is_not_rounded_onto_its_limit(self):
        schema = prep.build_schema(prep.max_nan_share(0.66666))
        assert cells(failure(assert_valid, TABLE, schema)[2])[2:4] == ["0.66667", "0.66666"]

    def test_the_table_stays_short_and_shows_every_rule(self):
        wide = pd.DataFrame(np.nan, index=TABLE.index, columns=range(500)).join(TABLE)
        lines = failure(assert_valid, wide, SCHEMA)
        assert len(lines) == 14
        assert lines[-2].startswith("dose")
        assert lines[-1] == "and 491 more under max_nan_share"

    def test_labels_stay_text(self):
        table = TABLE.rename(columns={"note": "a; b\n\x1b[2J"})
        row = failure(assert_valid, table, SCHEMA)[2]
        assert cells(row)[0::4] == [r"'a; b\n\x1b[2J'", "fix drops the column"]

    def test_panderas_own_checks_count(self):
        class Model(pa.DataFrameModel):
            dose: int = pa.Field(lt=10)
            weight: float

        lines = failure(assert_valid, TABLE, Model)
        assert {tuple(cells(line)[:3]) for line in lines[2:]} == {
            ("weight", "column_in_dataframe", "-"),
            ("dose", "less_than", "1"),
        }
        assert_valid(TABLE, Model, allow={"less_than": "dose", "column_in_dataframe": "weight"})

    def test_it_checks_where_pandera_is_switched_off(self):
        with config_context(validation_enabled=False):
            assert failure(assert_valid, TABLE, SCHEMA)[0].startswith("2 failures")

    def test_warnings_warn_unless_allowed(self):
        schema = prep.build_schema(prep.max_nan_share(0.5, raise_warning=True))
        with pytest.warns(SchemaWarning, match="note: 66.7% missing"):
            assert_valid(TABLE, schema)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert_valid(TABLE, schema, allow=["note"])

    def test_unittest_shows_none_of_our_frames(self):
        case = unittest.FunctionTestCase(lambda: assert_valid(TABLE, SCHEMA))
        ((_, text),) = unittest.TextTestRunner(io.StringIO()).run(case).failures
        assert "2 failures" in text
        assert "testing/assertions.py" not in text


@pytest.mark.parametrize(
    "frame",
    [pl.from_pandas(TABLE), pl.from_pandas(TABLE).lazy(), dd.from_pandas(TABLE, npartitions=3)],
    ids=["polars", "lazy", "dask"],
)
def test_other_engines_give_the_same_failures(frame):
    schema = prep.build_schema(*SCHEMA.checks, columns={"age": pa.Column(int, pa.Check.lt(50))})
    assert failure(assert_valid, frame, schema) == failure(assert_valid, TABLE, schema)
    assert outcomes(frame, schema) == outcomes(TABLE, schema)
    assert_valid(frame, SCHEMA, allow=KNOWN)


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
def test_the_cell_on_which_a_check_raised_is_left_out(engine):
    frame = ENGINES[engine](pd.DataFrame({"ssn": ["123-45-6789"]}))

    def schema(**options):
        check = pa.Check(lambda cell: int(cell) > 0, element_wise=True, name="whole", **options)
        return pa.DataFrameSchema({"ssn": pa.Column(checks=check)})

    (item,) = each_rule(schema())
    with pytest.warns(SchemaWarning) as caught:
        assert_valid(frame, schema(raise_warning=True))
    for lines in (
        failure(assert_valid, frame, schema()),
        failure(item.values[0].assert_valid, frame),
        [str(warning.message) for warning in caught],
    ):
        assert "whole could not run" in lines[-1]
        assert "6789" not in "".join(lines)


class TestAllow:
    @pytest.mark.parametrize("allow", [KNOWN, ["note", "dose"], {"dose", "note"}])
    def test_known_exceptions_pass(self, allow):
        assert assert_valid(TABLE, SCHEMA, allow=allow) is None

    def test_an_exception_covers_only_its_own_rule_and_column(self):
        schema = prep.build_schema(prep.max_nan_share(0.5), prep.near_zero_variance())
        table = TABLE.assign(other=TABLE["note"])
        lines = failure(assert_valid, table, schema, allow={"max_nan_share": "note"})
        assert [cells(line)[:2] for line in lines[2:]] == [
            ["other", "max_nan_share"],
            ["note", "near_zero_variance"],
            ["other", "near_zero_variance"],
        ]

    @pytest.mark.parametrize(
        ("allow", "reason"),
        [
            ({"max_nan_share": "age"}, "age under max_nan_share: passes now, 0% missing (0 of 6)"),
            ({"iqr_bounds": "note"}, "note under iqr_bounds: skipped, no spread"),
            (["age"], "age: fails no rule now"),
            (["y"], "y: no such failure"),
            (["notes"], "did you mean 'note'?"),
            ({"max_nan_shar": "note"}, "did you mean 'max_nan_share'?"),
            ({"note": "max_nan_share"}, "allow takes {rule: columns}"),
            ([("max_nan_share", "note")], "allow takes {rule: columns}"),
        ],
    )
    def test_a_needless_exception_fails_with_the_reason(self, allow, reason):
        *_, total, line = failure(assert_valid, TABLE, SCHEMA, allow=allow)
        assert total == "1 needless exception, to remove from allow"
        assert reason in line

    def test_a_needless_exception_fails_a_clean_table(self):
        lines = failure(assert_valid, TABLE.assign(note=TABLE["age"]), SCHEMA, allow=KNOWN)
        assert len(lines) == 2

    @pytest.mark.parametrize("label", [0, ("lab", "note")])
    def test_any_label(self, label):
        table = pd.DataFrame({label: [None, None, 1]})
        schema = prep.build_schema(prep.max_nan_share(0.5))
        assert_valid(table, schema, allow=[label])
        assert_valid(table, schema, allow={"max_nan_share": [label]})
        assert failure(assert_valid, table, schema)[2].startswith(str(label))

    def test_a_failure_of_the_whole_table(self):
        schema = prep.build_schema(pa.Check(lambda table: len(table) > 9, name="enough_rows"))
        assert failure(assert_valid, TABLE, schema)[2].startswith("(table)")
        assert_valid(TABLE, schema, allow={"enough_rows": None})

    @pytest.mark.parametrize("allow", [{1: "note"}, [{"note"}], {"max_nan_share": [{}]}])
    def test_other_forms_are_refused(self, allow):
        with pytest.raises(prep.PrepchecksError, match="allow takes"):
            assert_valid(TABLE, SCHEMA, allow=allow)


def outcomes(table, schema, **options):
    found = {}
    for item in each_rule(schema, **options):
        try:
            item.values[0].assert_valid(table)
            found[item.id] = "passed"
        except AssertionError as error:
            found[item.id] = [cells(line)[0] for line in str(error).splitlines()[2:]]
        except pytest.skip.Exception:
            found[item.id] = "skipped"
    return found


class TestEachRule:
    def test_each_item_has_its_own_failures(self):
        schema = prep.build_schema(
            prep.max_nan_share(0.5),
            prep.not_constant(),
            prep.iqr_bounds(),
            columns={"age": pa.Column(int, pa.Check.lt(50))},
        )
        assert outcomes(TABLE, schema) == {
            "max_nan_share": ["note"],
            "not_constant": "passed",
            "iqr_bounds": ["dose"],
            "pandera": ["age"],
        }

    def test_namesakes_are_told_apart_and_equal_rules_share_an_item(self):
        class Model(pa.DataFrameModel):
            dose: int = pa.Field(max_nan_share=0.1)
            age: int = pa.Field(max_nan_share=0.1)
            note: float = pa.Field(max_nan_share=0.6, nullable=True)

        assert outcomes(TABLE, Model) == {
            "max_nan_share(limit=0.1)": "passed",
            "max_nan_share(limit=0.6)": ["note"],
            "pandera": "passed",
        }

    def test_a_rule_sees_coerced_columns_and_another_rules_target(self):
        schema = pa.DataFrameSchema(
            {"dose": pa.Column(float, coerce=True)},
            checks=[prep.iqr_bounds(), prep.not_constant(target="y")],
        )
        table = TABLE.assign(dose=TABLE["dose"].astype(str), y=TABLE["dose"])
        assert outcomes(table, schema)["iqr_bounds"] == ["dose"]

    def test_exceptions_are_shared_and_checked_once(self):
        assert set(outcomes(TABLE, SCHEMA, allow=KNOWN).values()) == {"passed"}
        found = outcomes(TABLE, SCHEMA, allow=["note", "dose", "age"])
        assert [name for name, outcome in found.items() if outcome != "passed"] == ["allow"]

    def test_a_rule_that_judged_nothing_is_skipped(self):
        assert outcomes(TABLE.astype(str), SCHEMA)["iqr_bounds"] == "skipped"

    def test_an_empty_schema_is_refused(self):
        with pytest.raises(prep.PrepchecksError, match="no checks"):
            each_rule(prep.build_schema())
