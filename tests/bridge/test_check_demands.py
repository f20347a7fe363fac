"""The parts of Pandera's checks that the strategies read, and that Pandera does not document."""

import pandas as pd
import pytest
from pandera.pandas import Check

from prepchecks.bridge.check_demands import Demands, End, TextDemands, demands_of, passing_rows


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (Check.eq(1), Demands(lists=[[1]])),
        (Check.isin([1]), Demands(lists=[[1]])),
        (Check.unique_values_eq([1]), Demands(lists=[[1]], needs_every_value=True)),
        (Check.ne(1), Demands(excluded=[1])),
        (Check.notin([1]), Demands(excluded=[1])),
        (Check.gt(1), Demands(ends=[End(1, upper=False, strict=True)])),
        (Check.ge(1), Demands(ends=[End(1, upper=False, strict=False)])),
        (Check.lt(1), Demands(ends=[End(1, upper=True, strict=True)])),
        (Check.le(1, name="renamed"), Demands(ends=[End(1, upper=True, strict=False)])),
        (
            Check.in_range(1, 2, include_max=False),
            Demands(ends=[End(1, upper=False, strict=False), End(2, upper=True, strict=True)]),
        ),
        (Check.str_matches("a"), Demands(text=TextDemands(patterns=["a"]))),
        (Check.str_contains("a"), Demands(text=TextDemands(patterns=["a"]))),
        (Check.str_startswith("a"), Demands(text=TextDemands(prefixes=["a"]))),
        (Check.str_endswith("a"), Demands(text=TextDemands(suffixes=["a"]))),
        (Check.str_length(1, 2), Demands(text=TextDemands(min_lengths=[1], max_lengths=[2]))),
        (Check(lambda column: column > 0), Demands(has_user_code=True)),
    ],
)
def test_the_statistics_of_built_in_checks_keep_their_keys(check, expected):
    assert demands_of([check]) == expected


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (lambda frame: frame["a"] <= frame["b"], [True, False]),
        (lambda frame: frame > 1, [False, True]),
        (lambda frame: False, [True, True]),
    ],
)
def test_check_output_gives_the_verdict_on_each_row(verdict, expected):
    frame = pd.DataFrame({"a": [1, 5], "b": [2, 3]})
    assert passing_rows(Check(verdict), frame).tolist() == expected
