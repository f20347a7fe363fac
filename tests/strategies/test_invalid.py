import numpy as np
import pandera.pandas as pa
import pytest

import prepchecks as prep
from benchmarks.workloads import five_rules
from prepchecks.strategies import invalid_frames, valid_frames
from tests.strategies.sampling import drawn, failing, rules_with, smallest

MANY = prep.build_schema(
    *five_rules("y").checks,
    prep.no_placeholders(),
    prep.labelled_rows(),
    prep.max_row_nan_share(0.5),
    prep.forbidden_columns(["*phone"]),
    prep.no_duplicate_columns(),
    prep.no_linear_combinations(),
    prep.top_features(4),
    prep.no_target_leakage(),
    target="y",
)
ALONE = [
    prep.not_constant(),
    prep.std_bounds(3),
    prep.mad_bounds(),
    prep.percentile_bounds(),
    prep.iqr_bounds(tail="lower", max_share=0.1),
    prep.within_bounds(0, 10),
    prep.max_correlation(0.5, "spearman"),
    prep.max_correlation(0.6, "kendall"),
    prep.nan_class_balance(alpha=0.05),
    prep.no_placeholders(["-999"]),
    prep.forbidden_columns(patterns=[r"ssn_\d"]),
]


@pytest.mark.parametrize("rule", [None, *(check.name for check in MANY.checks)])
def test_each_of_many_rules_breaks_alone(rule):
    frames = drawn(invalid_frames(MANY, rule) if rule else valid_frames(MANY), 10)
    assert all(failing(frame, MANY) == {rule} - {None} for frame in frames)
    assert len({frame.to_csv() for frame in frames}) >= 6


@pytest.mark.parametrize("check", ALONE, ids=lambda check: check.error)
def test_a_rule_passes_and_breaks(check):
    schema = prep.build_schema(check, target="y")
    assert not any(failing(frame, schema) for frame in drawn(valid_frames(schema), 10))
    frames = drawn(invalid_frames(schema, check.name), 10)
    assert all(failing(frame, schema) == {check.name} for frame in frames)


def test_declared_checks_still_pass():
    columns = {
        "share": pa.Column(float, pa.Check.in_range(0, 1), nullable=True),
        "age": pa.Column(int, pa.Check.in_range(0, 120)),
        "id": pa.Column(int, unique=True),
        "y": pa.Column(str),
    }
    schema = prep.build_schema(*five_rules("y").checks, target="y", columns=columns, strict=True)
    for check in schema.checks:
        frames = drawn(invalid_frames(schema, check.name), 6)
        assert all(failing(frame, schema) == {check.name} for frame in frames)


def test_without_a_name_any_one_rule_that_can_fail_alone_does():
    schema = prep.build_schema(prep.not_constant(), prep.near_zero_variance(), prep.max_nan_share())
    broken = {tuple(failing(frame, schema)) for frame in drawn(invalid_frames(schema), 40)}
    assert broken == {("near_zero_variance",), ("max_nan_share",)}


def test_some_frames_fail_by_one_gap_and_some_by_many():
    frames = drawn(invalid_frames(five_rules(), "max_nan_share", size=40), 25)
    worst = [frame.drop(columns="outcome").isna().sum().max() for frame in frames]
    assert min(worst) == 15
    assert max(worst) > 25


def test_a_value_can_be_the_next_one_past_a_bound():
    schema = prep.build_schema(prep.within_bounds(None, 10), columns={"a": pa.Column(float)})
    tops = [frame["a"].max() for frame in drawn(invalid_frames(schema))]
    assert min(tops) == np.nextafter(10, 11)
    assert max(tops) > 11


def test_a_rule_that_only_warns_gives_its_warning():
    schema = prep.recommended_schema("y")
    for frame in drawn(invalid_frames(schema, "no_target_leakage"), 5):
        assert "no_target_leakage" in rules_with("warned", frame, schema)
        assert failing(frame, schema) == set()


def test_an_optional_forbidden_column_appears_only_to_break_the_rule():
    columns = {"a": pa.Column(int), "ssn": pa.Column(str, required=False)}
    schema = prep.build_schema(prep.forbidden_columns("ssn"), columns=columns, strict=True)
    assert {tuple(frame) for frame in drawn(valid_frames(schema), 8)} == {("a",)}
    assert {tuple(frame) for frame in drawn(invalid_frames(schema), 8)} == {("a", "ssn")}


def test_a_failure_shrinks_to_a_small_frame():
    assert smallest(invalid_frames(five_rules(), "iqr_bounds"), lambda _: True).shape == (4, 2)
