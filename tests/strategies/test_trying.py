"""Rules without a recipe and the user's own checks, which are met and broken by trying."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest
from pandera.pandas import Check

import prepchecks as prep
from prepchecks.bridge.checks import RuleCheck
from prepchecks.drafting.breaking import NUMERIC_COLUMN, column_edit, rows_edit
from prepchecks.rules.recipes import break_with
from prepchecks.strategies import invalid_frames, valid_frames
from tests.strategies.sampling import drawn, failing


@dataclass(frozen=True)
class CountEqual(prep.Statistic):
    value: float

    def summarise(self, column):
        return int(np.count_nonzero(column.floats() == self.value))

    def merge(self, first, second):
        return first + second


@dataclass(frozen=True)
class MaxZeroShare(prep.Rule):
    name = "max_zero_share"
    limit: float = 0.5

    def judge(self, profile, scope):
        numeric = [column for column in scope.columns if profile.kind(column).numeric]
        for column, zeros in profile.measure(numeric, CountEqual(0)).items():
            yield self.verdict(column, zeros / profile.n_rows > self.limit, f"{zeros} zeros")


@dataclass(frozen=True)
class NoCode(prep.Rule):
    """As in the manual, it does not expect text."""

    name = "no_code"
    code: float = -999

    def judge(self, profile, scope):
        for column, count in profile.measure(scope.columns, CountEqual(self.code)).items():
            yield self.verdict(column, count > 0, f"{count} cells hold {self.code}")


def rule_from(fails):
    """A rule class that fails a table where `fails(frame)` is true."""

    @dataclass(frozen=True)
    class Homemade(prep.Rule):
        name = "homemade"

        def judge(self, profile, scope):
            frame = profile.table.gather(list(profile.table.columns), None).source.to_pandas()
            yield self.verdict(None, bool(fails(frame)), "it is not as wanted")

    return Homemade


def texts(frame):
    columns = [column.dropna() for _, column in frame.drop(columns="y").items()]
    return [c for c in columns if len(c) > 2 and pd.api.types.infer_dtype(c) == "string"]


def any_text(pattern):
    return lambda frame: any(column.str.fullmatch(pattern).all() for column in texts(frame))


def relabelled(frame):
    codes = [tuple(column.factorize()[0]) for _, column in frame.drop(columns="y").items()]
    grouping = [each for each in codes if 1 < len(set(each)) < len(each) / 2]
    return len(set(grouping)) < len(grouping)


def far_value(frame):
    numbers = frame.select_dtypes("float")
    spread = numbers.quantile(0.75) - numbers.quantile(0.25)
    return ((numbers.max() - numbers.median() > 100 * spread) & (spread > 0)).any()


FAULTS = {
    "codes": lambda frame: frame.isin([-999, -9999, 9999, 99999]).any(axis=None),
    "ids": lambda frame: any(len(c) > 9 and c.is_unique for c in texts(frame)),
    "numbers as text": any_text(r"[\d.]+"),
    "dates as text": any_text(r"\d{4}-\d\d-\d\d"),
    "blank text": lambda frame: any((c.str.strip() == "").mean() > 0.5 for c in texts(frame)),
    "relabelled copy": relabelled,
    "far value": far_value,
    "duplicate rows": lambda frame: frame.duplicated().any(),
    "small class": lambda frame: frame["y"].value_counts().min() < 5,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_common_faults_are_avoided_and_made(fault):
    fails = FAULTS[fault]
    schema = prep.build_schema(RuleCheck(rule_from(fails)()), prep.not_constant(), target="y")
    for frames, wanted in (
        (valid_frames(schema), False),
        (invalid_frames(schema, "homemade"), True),
    ):
        found = drawn(frames, 8)
        assert {bool(fails(frame)) for frame in found} == {wanted}
        assert len({frame.to_csv() for frame in found}) >= 5


def test_the_share_of_zeros():
    def most_zeros(frame):
        return (frame.select_dtypes(["number", "bool"]) == 0).sum().max() / len(frame)

    schema = prep.build_schema(RuleCheck(MaxZeroShare(0.3)), prep.not_constant())
    assert not any(most_zeros(frame) > 0.3 for frame in drawn(schema.strategy()))
    for frame in drawn(invalid_frames(schema, "max_zero_share")):
        assert most_zeros(frame) > 0.3
        assert failing(frame, schema) == {"max_zero_share"}


def test_a_code_is_taken_from_the_parameters_of_the_rule():
    schema = prep.build_schema(RuleCheck(NoCode(-12345)))
    assert len(schema.validate(schema.example(size=20, seed=0))) == 20
    for frame in drawn(invalid_frames(schema)):
        assert frame.isin([-12345]).any(axis=None)
        assert failing(frame, schema) == {"no_code"}


@pytest.mark.parametrize(
    "breaker",
    [
        column_edit(lambda column, attempt: column.mask(attempt.some_rows(), 4242), NUMERIC_COLUMN),
        rows_edit(lambda frame, attempt: frame.assign(x0=4242)),
    ],
)
def test_a_recipe_may_say_only_how_to_break_its_rule(breaker):
    rule = rule_from(lambda frame: frame.isin([4242]).any(axis=None))
    break_with(rule, breaker)
    frames = drawn(invalid_frames(prep.build_schema(RuleCheck(rule()))), 8)
    assert all(frame.isin([4242]).any(axis=None) for frame in frames)


@pytest.mark.parametrize("check", [prep.min_relevance(), prep.no_multivariate_outliers("lof")])
def test_built_in_rules_without_a_recipe(check):
    schema = prep.build_schema(check, target="y")
    assert not any(failing(frame, schema) for frame in drawn(valid_frames(schema, size=40), 5))
    frames = drawn(invalid_frames(schema, size=40), 5)
    assert all(failing(frame, schema) == {check.name} for frame in frames)


@pytest.mark.parametrize(
    ("dtype", "unique", "size"),
    [(float, False, 60), (int, True, 20), ("datetime64[ns]", False, 60)],
)
def test_every_row_meets_a_frame_level_check(dtype, unique, size):
    columns = {name: pa.Column(dtype, unique=unique) for name in ("start", "end")}
    schema = prep.build_schema(Check(lambda f: f["start"] <= f["end"]), columns=columns)
    frames = drawn(valid_frames(schema, size=size), 10)
    assert all((frame["start"] <= frame["end"]).all() for frame in frames)
    assert all(frame["start"].is_unique for frame in frames if unique)
    assert len({frame.to_csv() for frame in frames}) >= 8


def test_a_frame_level_check_still_holds_where_a_rule_is_broken():
    columns = {name: pa.Column(float) for name in ("start", "end")}
    ordered = Check(lambda frame: frame["start"] <= frame["end"])
    schema = prep.build_schema(ordered, prep.iqr_bounds(), columns=columns)
    frames = drawn(invalid_frames(schema, size=30), 8)
    assert all(failing(frame, schema) == {"iqr_bounds"} for frame in frames)


def test_checks_with_one_verdict_for_a_column_or_the_frame():
    columns = {"a": pa.Column(float, Check(lambda column: column.mean() > 0))}
    schema = prep.build_schema(Check(lambda frame: len(frame) > 3), columns=columns)
    assert all(len(f) > 3 and f["a"].mean() > 0 for f in drawn(valid_frames(schema), 8))


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (RuleCheck(rule_from(lambda frame: True)()), r"homemade fails \(it is not as wanted\)"),
        (RuleCheck(rule_from(lambda frame: 1 / 0)()), "homemade raises ZeroDivisionError"),
        (Check(lambda frame: frame["x0"].isin(["never"]), name="never"), "never fails"),
        (Check(lambda frame: frame["absent"] > 0, name="typo"), "typo fails .*absent"),
    ],
)
def test_a_refusal_names_the_rule_and_the_cause(check, reason):
    with pytest.raises(prep.PrepchecksError, match=reason):
        valid_frames(prep.build_schema(check), size=10)
