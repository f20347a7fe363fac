import numpy as np
import pytest

import prepchecks as prep
from tests.support.helpers import findings, on_every_engine, statuses


@on_every_engine
@pytest.mark.parametrize(
    ("column", "status"),
    [
        ([7, 7, 7], "failed"),
        ([None, None], "failed"),
        (["a", "a"], "failed"),
        ([0.0, -0.0], "failed"),
        ([7, 7, None], "passed"),
        ([2**60, 2**60 + 1], "passed"),
        ([0] * 500 + [1], "passed"),
        ([[1], [1]], "skipped"),
    ],
)
def test_not_constant(column, status):
    assert statuses({"a": column}, prep.not_constant()) == {"a": status}


@on_every_engine
@pytest.mark.parametrize(
    ("column", "options", "status"),
    [
        ([0] * 95 + [1] * 5, {}, "passed"),  # exactly 19
        ([0] * 96 + [1] * 5, {}, "failed"),
        ([0] * 91 + list(range(1, 10)), {}, "failed"),  # exactly 10% distinct
        ([0] * 90 + list(range(1, 11)), {}, "passed"),
        (["a"] * 99 + ["b"], {}, "failed"),
        ([1, None, 1, None], {}, "failed"),
        ([1, None, 1, None], {"count_nan": True}, "passed"),
        ([None] * 98 + [1, 2], {}, "passed"),
        ([None] * 98 + [1, 2], {"count_nan": True}, "failed"),
        ([0] * 30 + [1] * 5, {"freq_cut": 5}, "failed"),
        ([0] * 80 + list(range(1, 21)), {"unique_cut": 30}, "failed"),
    ],
)
def test_near_zero_variance(column, options, status):
    assert statuses({"a": column}, prep.near_zero_variance(**options)) == {"a": status}


@on_every_engine
def test_variety_in_the_first_rows_does_not_hide_a_dominant_value():
    column = np.concatenate([np.arange(1, 1000), np.zeros(9001)])
    found = findings({"a": column}, prep.near_zero_variance())["a"]
    assert (found.status, found.observed, found.evidence["n_distinct"]) == ("failed", 9001, 1000)
