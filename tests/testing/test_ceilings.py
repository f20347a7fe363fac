"""A known exception with a ceiling cannot grow unseen."""

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from prepchecks.testing import assert_valid, each_rule

GAPS = prep.build_schema(prep.max_nan_share(0.2))


def gappy(n_missing):
    return pd.DataFrame({"note": [np.nan] * n_missing + [1.0] * (10 - n_missing)})


def test_a_share_may_reach_its_ceiling_and_no_more():
    allow = {"max_nan_share": {"note": 0.6}}
    assert_valid(gappy(6), GAPS, allow=allow)
    with pytest.raises(AssertionError, match=r"note +max_nan_share +0.7 +0.6 +worse than allow"):
        assert_valid(gappy(7), GAPS, allow=allow)
    with pytest.raises(AssertionError, match="1 needless exception"):
        assert_valid(gappy(1), GAPS, allow=allow)
    assert_valid(gappy(10), GAPS, allow={"max_nan_share": {"note": None}})


def test_it_fails_the_rules_own_item():
    rule, needed = (p.values[0] for p in each_rule(GAPS, allow={"max_nan_share": {"note": 0.6}}))
    rule.assert_valid(gappy(6))
    needed.assert_valid(gappy(7))
    with pytest.raises(AssertionError, match="worse than allow"):
        rule.assert_valid(gappy(7))


def classes(smallest):
    return pd.DataFrame({"x": range(40), "y": [0] * (40 - smallest) + [1] * smallest})


def infinite(count):
    return pd.DataFrame({"x": [np.inf] * count + [*np.linspace(1, 2, 1000)]})


def column(values):
    return pd.DataFrame({"x": values})


@pytest.mark.parametrize(
    ("schema", "allow", "accepted", "worse"),
    [
        (
            pa.DataFrameSchema({"x": pa.Column(int, pa.Check.lt(5))}),
            {"less_than": {"x": 2}},
            column([1, 7, 8]),
            column([6, 7, 8]),
        ),
        (
            prep.build_schema(prep.no_duplicate_rows()),
            {"no_duplicate_rows": {None: 1}},
            column([1, 1, 2]),
            column([1, 1, 1]),
        ),
        (
            prep.build_schema(prep.max_nan_share(0.2, raise_warning=True)),
            {"max_nan_share": {"note": 0.6}},
            gappy(6),
            gappy(7),
        ),
        (
            prep.build_schema(prep.min_class_size(10), target="y"),
            {"min_class_size": {None: 4}},
            classes(5),
            classes(3),
        ),
        (
            prep.build_schema(prep.no_gross_errors()),
            {"no_gross_errors": {"x": 2}},
            infinite(2),
            infinite(3),
        ),
    ],
    ids=["Pandera's check", "whole table", "warning", "lower is worse", "count beside a fence"],
)
def test_each_kind_of_measure(schema, allow, accepted, worse):
    assert_valid(accepted, schema, allow=allow)
    with pytest.raises(AssertionError, match="worse than allow accepts"):
        assert_valid(worse, schema, allow=allow)


def test_a_failure_without_a_measure_is_not_accepted():
    with pytest.raises(AssertionError, match="nothing was measured"):
        assert_valid(
            gappy(0), pa.DataFrameSchema({"note": pa.Column(int)}), allow={"dtype": {"note": 1}}
        )


@pytest.mark.parametrize("ceiling", ["60%", True, np.nan])
def test_a_ceiling_is_a_number(ceiling):
    with pytest.raises(prep.PrepchecksError, match="ceiling of note under max_nan_share must be"):
        assert_valid(gappy(6), GAPS, allow={"max_nan_share": {"note": ceiling}})
