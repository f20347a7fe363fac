"""The exact value of each capped cell, against bounds that are worked out in fractions."""

import math
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import prepchecks as prep
from tests.support.engines import ENGINES, cells, to_pandas


def iqr(values):
    q1, _, q3 = statistics.quantiles(values, n=4, method="inclusive")
    return q1 - (q3 - q1) * 3 / 4, q3 + (q3 - q1) * 3 / 4


def percentiles(values):
    eighths = statistics.quantiles(values, n=8, method="inclusive")
    return eighths[0], eighths[-1]


def std(values):
    mean, reach = statistics.mean(values), Fraction(math.sqrt(statistics.variance(values)))
    return mean - reach, mean + reach


def mad(values):
    median = statistics.median(values)
    reach = Fraction("1.4826") * statistics.median(abs(value - median) for value in values)
    return median - reach, median + reach


def fixed(_):
    return Fraction(-10.3), Fraction(20.7)


# Each rule, its bounds, and the rounding error allowed where a root or 1.4826 enters them.
RULES = {
    "iqr": (prep.iqr_bounds(0.75, columns="a"), iqr, 0),
    "percentile": (prep.percentile_bounds(0.125, 0.875, columns="a"), percentiles, 0),
    "within": (prep.within_bounds(-10.3, 20.7), fixed, 0),
    "std": (prep.std_bounds(1, columns="a"), std, 1e-12),
    "mad": (prep.mad_bounds(1, columns="a"), mad, 1e-12),
}


def at_most(bound, dtype):
    """The largest value of the dtype that is not above the bound."""
    if dtype.kind == "i":
        return math.floor(bound)
    nearest = dtype.type(bound)
    above = Fraction(float(nearest)) > bound
    return float(np.nextafter(nearest, dtype.type(-np.inf)) if above else nearest)


@st.composite
def columns(draw):
    dtype = np.dtype(draw(st.sampled_from(["float64", "float32", "int64", "int16"])))
    values = draw(st.lists(st.integers(-100, 100), min_size=5, max_size=30, unique=True))
    values += draw(st.lists(st.sampled_from(values), max_size=3))
    if dtype.kind == "f":
        values = [value / 4 for value in values]
        values += draw(st.lists(st.sampled_from([math.nan, math.inf, -math.inf]), max_size=3))
    return np.array(draw(st.permutations(values)), dtype)


@pytest.mark.parametrize("name", RULES)
@settings(max_examples=settings().max_examples // 3)
@given(column=columns())
def test_a_capped_cell_lands_on_the_nearest_value_within_the_bounds(name, column):
    rule, bounds_of, error = RULES[name]
    low, high = bounds_of([Fraction(value) for value in column[np.isfinite(column)].tolist()])
    low, high = -at_most(-low, column.dtype), at_most(high, column.dtype)
    assume(low < high)
    expected = [min(max(value, low), high) for value in column.tolist()]
    for engine, convert in ENGINES.items():
        data = convert(pd.DataFrame({"a": column}))
        output = prep.fix(data, prep.build_schema(rule)).data
        found = [math.nan if cell is None else cell for cell in cells(output)["a"]]
        assert found == pytest.approx(expected, rel=0, abs=error, nan_ok=True), engine
        assert to_pandas(output).dtypes.equals(to_pandas(data).dtypes), engine
