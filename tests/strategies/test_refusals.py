import subprocess
import sys
from dataclasses import dataclass

import pandas as pd
import pandera.pandas as pa
import pandera.polars as pp
import pytest
from pandera.pandas import Check

import prepchecks as prep
from prepchecks.bridge.checks import RuleCheck
from prepchecks.strategies import invalid_frames, messy_frames, valid_frames
from tests.strategies.sampling import drawn


@dataclass(frozen=True)
class Homemade(prep.Rule):
    name = "homemade"

    def judge(self, profile, scope):
        return []


def column(*arguments, **options):
    return {"columns": {"a": pa.Column(*arguments, **options)}}


@pytest.mark.parametrize(
    ("checks", "options", "reason"),
    [
        ([], column(int, Check.in_range(0.1, 0.2)), r"column a: found no int64 value .* in_range"),
        ([], column(int, Check.str_length(1, 2)), "cannot be applied to int64"),
        ([], column(complex), "column a: values of its dtype cannot be made up"),
        ([], column(float, parsers=pa.Parser(abs)), "it has a Parser"),
        ([prep.not_constant()], column(int, Check.eq(3)), r"not_constant fails \(a: all 60 rows"),
        ([prep.within_bounds(0, 1)], column(int, Check.gt(5)), "column a: none of the values"),
        ([prep.forbidden_columns("a")], column(int), r"forbidden_columns fails \(a: forbidden"),
        ([prep.not_constant()], {"target": "y", "strict": True}, "y: not declared"),
    ],
)
def test_a_schema_that_cannot_be_generated_says_why(checks, options, reason):
    with pytest.raises(prep.PrepchecksError, match=f"cannot build frames that pass .*{reason}"):
        valid_frames(prep.build_schema(*checks, **options))


def test_a_rule_that_only_warns_is_no_obstacle():
    schema = prep.build_schema(prep.min_relevance(raise_warning=True), target="y")
    assert all("y" in frame for frame in drawn(schema.strategy(), 3))


@pytest.mark.parametrize(
    ("checks", "options", "reason"),
    [
        ([prep.not_constant(), prep.near_zero_variance()], {}, "near_zero_variance fails"),
        ([prep.nan_class_balance(), prep.max_nan_share(0.05)], {"target": "y"}, "max_nan_share f"),
        ([prep.max_nan_share(1)], {}, "no column could be taken past its limit"),
        ([prep.max_nan_share()], column(int, nullable=True), "whose dtype can hold missing values"),
        ([prep.max_correlation()], column(float), "two numeric columns"),
        ([prep.nan_class_balance(optional=True)], {}, "without a target"),
        ([prep.forbidden_columns("b")], {**column(int), "strict": True}, "admits no column"),
        ([RuleCheck(Homemade())], {}, "it passed all .* write such a frame by hand"),
    ],
)
def test_a_rule_that_cannot_be_broken_alone_says_why(checks, options, reason):
    name = checks[0].name
    with pytest.raises(prep.PrepchecksError, match=f"fail only {name}: .*{reason}"):
        invalid_frames(prep.build_schema(*checks, **options), name)


SCHEMA = prep.build_schema(prep.not_constant())
FLAG = pa.DataFrameSchema(**column(bool, unique=True), strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: invalid_frames(SCHEMA, "not_constnt"), "did you mean 'not_constant'"),
        (lambda: invalid_frames(FLAG), "no prepchecks rule that can fail"),
        (lambda: valid_frames(prep.not_constant()), "put the checks in build_schema"),
        (lambda: valid_frames(SCHEMA, size=1), "with 1 row, not_constant fails .* another size"),
        (lambda: valid_frames(SCHEMA, size=0), "size must be a whole number from 1 to 100,000"),
        (lambda: valid_frames(SCHEMA, n_columns=10**6), "n_columns must be"),
        (lambda: valid_frames(SCHEMA, size=10**5, n_columns=1000), "limit of 2,000,000 cells"),
        (lambda: valid_frames(FLAG, size=3), "values for only 2 rows"),
        (lambda: valid_frames(FLAG, n_columns=1), "room for 0 undeclared columns"),
        (lambda: messy_frames(size=2.5), "size must be"),
        (lambda: messy_frames(columns=[]), "the number of columns must be"),
        (lambda: messy_frames(target=pd.Series([1])), "take column labels"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(prep.PrepchecksError, match=message):
        call()


def test_a_polars_schema():
    schema = pp.DataFrameSchema()
    with pytest.raises(prep.PrepchecksError, match="pass a schema for pandas"):
        valid_frames(schema)


def test_without_hypothesis_the_error_names_the_extra():
    code = "import sys; sys.modules['hypothesis'] = None; import prepchecks as p; "
    run = subprocess.run(
        [sys.executable, "-c", code + "p.build_schema().example()"], capture_output=True, text=True
    )
    assert "needs the 'strategies' extra" in run.stderr
